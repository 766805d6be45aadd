#include "daemon/engine/decisions/plans.hpp"

#include <utility>

#include "backtest/names.hpp"

namespace lockstep::engine {

std::string Plans::exit_tag(int pair) const {
  const int tag = pairs_[pair].plan.exit_tag;
  if (tag == closeout_tag) return margin_closeout;
  if (tag == operators_tag) return operators_exit;
  return std::string(tag_name(*settings_.strategy.module, tag));
}

void Plans::set(int pair, const Plan& plan) {
  if (std::exchange(pairs_[pair].plan, plan) == plan) return;
  outbox_.record(PlanChanged{pair, plan});
}

void Plans::leave_whole(int pair, int exit_tag) {
  Plan plan = pairs_[pair].plan;
  plan.leave_whole(exit_tag);
  set(pair, plan);
}

void Plans::withdraw_entry(int pair) {
  Plan plan = pairs_[pair].plan;
  if (plan.entry.placed) plan.drop_entry();
  set(pair, plan);
}

void Plans::note_stopped_entry(int pair, const DenialReason& reason) {
  const Entry& entry = pairs_[pair].plan.entry;
  if (entry.placed)
    outbox_.record(EntryStopped{pair, entry.signal_time, reason.cause, reason.text});
}

void Plans::note_unmet(int pair, const Unmet& unmet, double stop) {
  const Unmet before = std::exchange(unmet_[pair], unmet);
  const std::string& name = settings_.pairs[pair];
  if (unmet.both_sides && !before.both_sides) {
    outbox_.note(
        "entry_skipped",
        name + ": the strategy has asked to go long and short at once, so it does neither");
  }
  if (unmet.part_too_small && !before.part_too_small) {
    outbox_.note("exit_skipped",
                 name + ": a partial exit is skipped, because it is under the venue's minimum");
  }
  if (unmet.stop_kept && !before.stop_kept) {
    outbox_.note(
        "stop",
        fmt::format(
            "{}: the strategy has asked for a stop that is no price, so the stop stays at {}", name,
            stop),
        true);
  }
}

void Plans::on_position_closed(int pair) {
  Plan plan = pairs_[pair].plan;
  plan.position_closed();
  set(pair, plan);
  unmet_[pair] = {};
}

}  // namespace lockstep::engine
