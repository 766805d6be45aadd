// The part of the engine that says what holds entries back, and what an operator should look into.
#include "daemon/engine/engine.hpp"
#include "exchange/pair.hpp"

namespace lockstep {

/// Those that an entry does not wait out.
std::vector<std::string> Engine::lasting_blocks() const {
  std::vector<std::string> blocks = differences_;
  if (!strategies_) blocks.push_back(strategy_fault_);
  const Controls& controls = state_.controls;
  if (!controls.paused.empty()) blocks.push_back("the daemon is paused: " + controls.paused);
  if (controls.day_halted) blocks.emplace_back("today's loss has reached risk.max_daily_loss");
  if (!journal_has_room_) blocks.emplace_back(short_of_room);
  return blocks;
}

std::vector<std::string> Engine::entry_blocks() const {
  std::vector<std::string> blocks = lasting_blocks();
  if (!trouble_.empty()) {
    blocks.push_back(trouble_);
  } else if (!reconciled_) {
    blocks.emplace_back("the account has not been reconciled yet");
  }
  return blocks;
}

std::vector<std::string> Engine::alerts() const {
  std::vector<std::string> alerts;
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
  if (!strategies_) faults.push_back(strategy_fault_);
  for (int pair = 0; pair < pair_count(); ++pair) {
    if (protection(pair) == Protection::bare)
      faults.push_back(settings_.pairs[pair] + ": no stop rests at the venue");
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
  }
  if (!sold_by_hand(pair).is_zero()) {
    alerts.emplace_back("a sale by hand is booked once its stop and target are cancelled");
  } else if (plan.exit && plan.exit_tag == operators_tag) {
    alerts.emplace_back("an operator has asked to close the position, and it is still open");
  }
  return alerts;
}

}  // namespace lockstep
