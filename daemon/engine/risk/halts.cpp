#include "daemon/engine/risk/halts.hpp"

#include <string>
#include <utility>

namespace lockstep::engine {

void Halts::withdraw_entry(int pair, const DenialReason& reason) {
  plans_.note_stopped_entry(pair, reason);
  plans_.withdraw_entry(pair);
  converger_.converge(pair);
}

void Halts::set_controls(const Controls& controls) {
  if (controls == controls_.get()) return;
  const Controls before = controls_.get();
  controls_.set(controls);
  for (int pair = 0; pair < markets_.count(); ++pair) {
    if (controls_.allows(pair) || !before.allows(markets_.name(pair))) continue;
    withdraw_entry(pair, controls_.is_blocked(pair)
                             ? DenialReason{Cause::operator_action, "the pair is blocked"}
                             : gate_.blame_blocks({}));
  }
}

void Halts::review_equity(Millis now) {
  if (!risk_.follows_equity(controls_.get())) return;
  Controls controls = controls_.get();
  std::string broken = risk_.review(controls, now, portfolio_.equity_now());
  if (!broken.empty()) outbox_.note("risk", std::move(broken), true);
  set_controls(controls);
}

void Halts::on_other_daemon(const OtherDaemon& other) {
  if (!controls_.get().other_daemon.empty()) return;
  Controls controls = controls_.get();
  controls.other_daemon = other.client_id;
  set_controls(controls);
  outbox_.note("difference", "entries are blocked, because " + gate_.describe_other_daemon(), true);
}

void Halts::on_journal_room(bool has_room) {
  controls_.set_journal_room(has_room);
  outbox_.note("journal",
               has_room ? "the journal has room again"
                        : fmt::format("entries are blocked, because {}", journal_is_full),
               !has_room);
  for (int pair = 0; pair < markets_.count(); ++pair) {
    if (has_room) {
      refusals_.allow_retry(pair);
    } else {
      plans_.withdraw_entry(pair);
    }
    converger_.converge(pair);
  }
}

void Halts::withdraw_entries_without_strategy() {
  if (strategy_.is_sound()) return;
  for (int pair = 0; pair < markets_.count(); ++pair) {
    if (plans_[pair].entry.placed) withdraw_entry(pair, {Cause::downtime, strategy_.fault()});
  }
}

void Halts::drain(bool comes_back) {
  controls_.set_draining(comes_back ? Draining::to_come_back : Draining::for_good);
  if (comes_back) return;
  for (int pair = 0; pair < markets_.count(); ++pair) {
    const Order* const entry = orders_.working(pair, OrderRole::entry);
    if (entry != nullptr && entry->ticket.is_limit)
      withdraw_entry(pair, {Cause::downtime, "the daemon was stopping"});
  }
}

}  // namespace lockstep::engine
