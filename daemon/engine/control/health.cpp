#include "daemon/engine/control/health.hpp"

#include "data/pair.hpp"

namespace lockstep::engine {

std::vector<std::string> Health::alerts() const {
  std::vector<std::string> alerts;
  if (!controls_.get().other_daemon.empty()) alerts.push_back(gate_.describe_other_daemon());
  if (!controls_.journal_has_room()) alerts.emplace_back(journal_is_full);
  if (!strategy_.is_sound()) alerts.push_back(strategy_.fault());
  for (int pair = 0; pair < markets_.count(); ++pair) {
    const std::string& name = markets_.name(pair);
    const bool is_held = portfolio_.position(pair).has_value();
    const Decimal& dust = portfolio_.dust(pair);
    if (!markets_[pair].listing.trades()) {
      alerts.push_back(markets_.describe_not_trading(pair, is_held));
    } else if (markets_[pair].listing.delisting_at != 0) {
      alerts.push_back(markets_.describe_delisting(pair));
    }
    if (is_held) {
      for (const std::string& alert : alerts_of_position(pair)) {
        alerts.push_back(fmt::format("{}: {}", name, alert));
      }
    } else if (!markets_.whole_lots(pair, dust).is_zero()) {
      alerts.push_back(fmt::format(
          "{}: {} {}, worth {:.8g}, is left under the venue's minimum, and has no stop", name,
          dust.text(), base_asset(name), dust.to_double() * portfolio_.last_close(pair)));
    }
  }
  return alerts;
}

std::vector<std::string> Health::alerts_of_position(int pair) const {
  const Plan& plan = plans_[pair];
  std::vector<std::string> alerts;
  if (const std::string& reason = refusals_[pair].reason; !reason.empty())
    alerts.push_back("an order that closes or protects the position failed: " + reason);
  alerts.push_back(alert_of_protection(pair));
  if (plans_.unmet(pair).stop_kept) {
    alerts.push_back(fmt::format("the strategy asks for a stop that is no price, so it stays at {}",
                                 plan.levels.stop));
  }
  alerts.push_back(alert_of_stuck_stop(pair));
  alerts.push_back(monitor_.alert_of_liquidation(pair));
  if (!controls_.sold_by_hand(pair).is_zero()) {
    alerts.emplace_back("a sale by hand is booked once its stop and target are cancelled");
  } else if (plan.exit && plan.exit_tag == operators_tag) {
    alerts.emplace_back("an operator has asked to close the position, and it is still open");
  }
  std::erase(alerts, "");
  return alerts;
}

std::string Health::alert_of_protection(int pair) const {
  const Protection guard = monitor_.protection(pair);
  if (guard == Protection::too_small)
    return "the position is too small for the venue to take a stop for it";
  if (guard == Protection::bare)
    return "no stop rests at the venue, and the daemon cannot sell just now";
  if (guard == Protection::unknown &&
      orders_.working(pair, OrderRole::stop)->state == OrderState::unknown) {
    return "the venue has not said whether it has the stop";
  }
  if (guard == Protection::no_stop && broker_.keeps_account)
    return "the strategy has set no stop, so nothing guards the position";
  if (guard == Protection::watched && monitor_.is_alerted(pair))
    return monitor_.why_unprotected(pair) + ", so the daemon watches the price itself";
  return "";
}

std::string Health::alert_of_stuck_stop(int pair) const {
  const Order* const stop = orders_.working(pair, OrderRole::stop);
  if (stop == nullptr || !is_resting(stop->state) || stop->ticket.at_market()) return "";
  const double wanted = filters_.levels_on_tick(pair).stop;
  const bool is_stuck = wanted > 0 && stops_.is_stop_barred(pair, wanted, stop->remaining());
  if (is_stuck && stop->ticket.price != Decimal::from(wanted)) {
    return fmt::format("the venue does not take a stop at {}, so the one at {} stays", wanted,
                       stop->ticket.price.text());
  }
  const Plan& plan = plans_[pair];
  if ((is_stuck && plan.exit && plan.keep > 0) || stops_.would_strand_rest(pair))
    return "a partial exit waits, because the venue would take no stop for the rest";
  return "";
}

std::vector<std::string> Health::faults() const {
  std::vector<std::string> faults;
  if (!controls_.journal_has_room()) faults.emplace_back(journal_is_full);
  if (!strategy_.is_sound()) faults.push_back(strategy_.fault());
  for (int pair = 0; pair < markets_.count(); ++pair) {
    const std::string why = monitor_.is_alerted(pair) ? monitor_.why_unprotected(pair) : "";
    if (!why.empty())
      faults.push_back(fmt::format("{} is unprotected: {}", markets_.name(pair), why));
  }
  return faults;
}

std::vector<std::string> Health::loose_ends() const {
  std::vector<std::string> ends;
  for (int pair = 0; broker_.keeps_account && pair < markets_.count(); ++pair) {
    const std::string& name = markets_.name(pair);
    const Order* const entry = orders_.working(pair, OrderRole::entry);
    const std::string why = monitor_.why_unprotected(pair);
    if (!why.empty()) {
      ends.push_back(fmt::format("{} is left unprotected: {}", name, why));
    } else if (entry != nullptr && (controls_.draining() == Draining::for_good ||
                                    entry->ticket.at_market() || !is_resting(entry->state))) {
      ends.push_back(name + " has an entry that may fill, with no stop until the next start");
    } else if (orders_.working(pair, OrderRole::exit) != nullptr) {
      ends.push_back(name + " has an exit that the venue has not answered");
    }
  }
  return ends;
}

}  // namespace lockstep::engine
