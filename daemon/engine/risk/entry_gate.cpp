#include "daemon/engine/risk/entry_gate.hpp"

#include <utility>

namespace lockstep::engine {

std::optional<DenialReason> EntryGate::denial(const ExecutableQuote& quote, double price) const {
  const int pair = quote.pair;
  if (plans_[pair].entry.side < 0 && markets_.account().long_only)
    return {{Cause::risk_block, "the account is long only"}};
  if (!lasting_blocks().empty()) return blame_blocks({});
  if (controls_.is_blocked(pair)) return {{Cause::operator_action, "the pair is blocked"}};
  if (!markets_[pair].listing.trades()) return {{Cause::rejection, "the pair is not trading"}};
  if (markets_[pair].listing.delisting_at != 0)
    return {{Cause::rejection, markets_.describe_delisting(pair)}};
  if (is_late(quote.delay, markets_.timeframe())) return blame_blocks("no quote came in time");
  if (risk_.requires_stop() && lacks_stop(pair, price)) {
    return {{Cause::risk_block,
             "the strategy gives it no stop; give it one, or set require_stop = false under [risk]",
             true}};
  }
  std::string broken =
      risk_.check_entry(quote.time + quote.delay, quote.delay, price, portfolio_.last_close(pair));
  if (broken.empty()) return std::nullopt;
  return {{Cause::risk_block, std::move(broken)}};
}

bool EntryGate::lacks_stop(int pair, double price) const {
  const Plan& plan = plans_[pair];
  if (plan.entry.adds) return plan.levels.stop == 0;
  return markets_.rules(pair).first_levels(plan.entry, price).stop == 0;
}

/// These blocks are not expected to pass by the next quote, so an entry is skipped and does not
/// wait.
std::vector<std::string> EntryGate::lasting_blocks() const {
  std::vector<std::string> blocks = reconciler_.differences();
  if (!strategy_.is_sound()) blocks.push_back(strategy_.fault());
  const Controls& controls = controls_.get();
  if (!controls.other_daemon.empty()) blocks.push_back(describe_other_daemon());
  if (!controls.paused.empty()) blocks.push_back("the daemon is paused: " + controls.paused);
  if (controls.day_halted) blocks.emplace_back("today's loss has reached risk.max_daily_loss");
  if (!controls_.journal_has_room()) blocks.emplace_back(journal_is_full);
  return blocks;
}

std::vector<std::string> EntryGate::blocks() const {
  std::vector<std::string> all = lasting_blocks();
  if (!sync_.trouble().empty()) {
    all.push_back(sync_.trouble());
  } else if (!sync_.is_reconciled()) {
    all.emplace_back("the account has not been reconciled yet");
  }
  return all;
}

DenialReason EntryGate::blame_blocks(std::string otherwise) const {
  const std::vector<std::string> all = blocks();
  if (all.empty() && orders_.has_unknown_orders()) return {Cause::downtime, "an order is in doubt"};
  if (all.empty()) return {sync_.cause_of_delay(), std::move(otherwise)};
  if (lasting_blocks().empty()) return {Cause::downtime, all.front()};
  const Controls& controls = controls_.get();
  const bool by_operator = reconciler_.differences().empty() && !controls.paused.empty() &&
                           !controls.by_drawdown && !controls.by_guard &&
                           controls.other_daemon.empty();
  return {by_operator ? Cause::operator_action : Cause::risk_block, all.front()};
}

std::string EntryGate::describe_other_daemon() const {
  const std::string& client_id = controls_.get().other_daemon;
  if (!mark_.is_on(client_id)) {
    return fmt::format(
        "the order {} is an older Lockstep's, and may be the stop of this bot's own position; "
        "close that with its own state folder, and run `lockstep resume`",
        excerpt(client_id));
  }
  return fmt::format(
      "the order {} bears this daemon's mark, and it did not send it; stop the other daemon that "
      "runs on a copy of this folder or configuration, leave the stops at the venue, and run "
      "`lockstep resume`",
      excerpt(client_id));
}

}  // namespace lockstep::engine
