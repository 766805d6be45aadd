// The part of the engine that says what holds entries back, and what an operator should look into.
#include "daemon/engine/engine.hpp"
#include "data/pair.hpp"

namespace lockstep {

std::string Engine::describe_other_daemon() const {
  if (!mark_.is_on(state_.controls.other_daemon)) {
    return fmt::format(
        "the order {} is an older Lockstep's, and may be the stop of this bot's own position; "
        "close "
        "that with its own state folder, and run `lockstep resume`",
        excerpt(state_.controls.other_daemon));
  }
  return fmt::format(
      "the order {} bears this daemon's mark, and it did not send it; stop the other daemon that "
      "runs "
      "on a copy of this folder or configuration, leave the stops at the venue, and run `lockstep "
      "resume`",
      excerpt(state_.controls.other_daemon));
}

/// Those that an entry does not wait out.
std::vector<std::string> Engine::lasting_blocks() const {
  std::vector<std::string> blocks = differences_;
  if (!strategies_) blocks.push_back(strategy_fault_);
  const Controls& controls = state_.controls;
  if (!controls.other_daemon.empty()) blocks.push_back(describe_other_daemon());
  if (!controls.paused.empty()) blocks.push_back("the daemon is paused: " + controls.paused);
  if (controls.day_halted) blocks.emplace_back("today's loss has reached risk.max_daily_loss");
  if (!journal_has_room_) blocks.emplace_back(short_of_room);
  return blocks;
}

std::vector<std::string> Engine::entry_blocks() const {
  std::vector<std::string> blocks = lasting_blocks();
  if (!trouble_.empty()) {
    blocks.push_back(trouble_);
  } else if (!reconciled_ || !is_caught_up()) {
    blocks.emplace_back("the account has not been reconciled yet");
  }
  return blocks;
}

std::vector<std::string> Engine::alerts() const {
  std::vector<std::string> alerts;
  if (!state_.controls.other_daemon.empty()) alerts.push_back(describe_other_daemon());
  if (!journal_has_room_) alerts.emplace_back(short_of_room);
  if (!strategies_) alerts.push_back(strategy_fault_);
  for (int pair = 0; pair < pair_count(); ++pair) {
    const PairState& own = state_.pairs[pair];
    const std::string& name = settings_.pairs[pair];
    if (!working_[pair].listing.trades()) alerts.push_back(describe_closed(pair));
    if (own.holding) {
      for (const std::string& alert : alerts_of_position(pair)) {
        alerts.push_back(fmt::format("{}: {}", name, alert));
      }
    } else if (!own.dust.is_zero() &&
               own.dust.to_double() >= settings_.instruments[pair].lot.size()) {
      alerts.push_back(fmt::format(
          "{}: {} {}, worth {:.8g}, is left under the venue's minimum, and has no stop", name,
          own.dust.text(), base_asset(name), own.dust.to_double() * own.last_close));
    }
  }
  return alerts;
}

std::vector<std::string> Engine::faults() const {
  std::vector<std::string> faults;
  if (!journal_has_room_) faults.emplace_back(short_of_room);
  if (!strategies_) faults.push_back(strategy_fault_);
  for (int pair = 0; pair < pair_count(); ++pair) {
    const std::string why = working_[pair].is_unprotected ? why_unprotected(pair) : "";
    if (!why.empty())
      faults.push_back(fmt::format("{} is unprotected: {}", settings_.pairs[pair], why));
  }
  return faults;
}

std::vector<std::string> Engine::alerts_of_position(int pair) const {
  const Working& working = working_[pair];
  const Plan& plan = state_.pairs[pair].plan;
  std::vector<std::string> alerts;
  if (!working.setbacks.reason.empty()) {
    alerts.push_back("an order that closes or protects the position failed: " +
                     working.setbacks.reason);
  }
  const Protection guard = protection(pair);
  if (guard == Protection::too_small) {
    alerts.emplace_back("the position is too small for the venue to take a stop for it");
  } else if (guard == Protection::bare) {
    alerts.emplace_back("no stop rests at the venue, and the daemon cannot sell just now");
  } else if (guard == Protection::unknown &&
             working[OrderRole::stop]->state == OrderState::unknown) {
    alerts.emplace_back("the venue has not said whether it has the stop");
  } else if (guard == Protection::no_stop && is_live()) {
    alerts.emplace_back("the strategy has set no stop, so nothing guards the position");
  } else if (working.is_unprotected && guard == Protection::watched) {
    alerts.push_back(why_unprotected(pair) + ", so the daemon watches the price itself");
  }
  if (working.unmet.stop_kept) {
    alerts.push_back(fmt::format("the strategy asks for a stop that is no price, so it stays at {}",
                                 plan.levels.stop));
  }
  if (const Order* const stop = working[OrderRole::stop];
      stop != nullptr && is_resting(stop->state) && !stop->ticket.at_market()) {
    const double wanted = levels_on_tick(pair).stop;
    const bool is_stuck = wanted > 0 && (working.setbacks.stop.bars(wanted) ||
                                         !can_replace_stop(pair, wanted, stop->remaining()));
    if (is_stuck && stop->ticket.price != Decimal::from(wanted)) {
      alerts.push_back(fmt::format("the venue does not take a stop at {}, so the one at {} stays",
                                   wanted, stop->ticket.price.text()));
    } else if ((is_stuck && plan.exit && plan.keep > 0) || would_strand_rest(pair)) {
      alerts.emplace_back(
          "a partial exit waits, because the venue would take no stop for the rest");
    }
  }
  if (!sold_by_hand(pair).is_zero()) {
    alerts.emplace_back("a sale by hand is booked once its stop and target are cancelled");
  } else if (plan.exit && plan.exit_tag == operators_tag) {
    alerts.emplace_back("an operator has asked to close the position, and it is still open");
  }
  return alerts;
}

}  // namespace lockstep
