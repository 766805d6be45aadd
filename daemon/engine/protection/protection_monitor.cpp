#include "daemon/engine/protection/protection_monitor.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::engine {

Protection ProtectionMonitor::protection(int pair) const {
  if (!portfolio_.position(pair)) return Protection::no_stop;
  const Order* const stop = orders_.working(pair, OrderRole::stop);
  const Decimal held = portfolio_.quantity(pair);
  if (stop != nullptr && !is_resting(stop->state)) return Protection::unknown;
  if (stop != nullptr && orders_.committed(pair) >= markets_.whole_lots(pair, held))
    return Protection::resting;
  const bool is_coverable = !filters_.coverable(pair, held).is_zero();
  if (stop == nullptr && !is_coverable && filters_.sellable(pair, held).is_zero())
    return Protection::too_small;
  if (plans_[pair].levels.stop == 0) return Protection::no_stop;
  if (!is_coverable) return Protection::too_small;
  const bool can_sell = sync_.trouble().empty() && markets_[pair].listing.trades() &&
                        !sync_.awaits_history(pair) && reconciler_.missing(pair).is_zero();
  return can_sell ? Protection::watched : Protection::bare;
}

std::string ProtectionMonitor::why_unprotected(int pair) const {
  if (broker_.guarantees_fills || !portfolio_.position(pair)) return "";
  const Protection guard = protection(pair);
  const Decimal held = portfolio_.quantity(pair);
  if (guard == Protection::resting || filters_.sellable(pair, held).is_zero()) return "";
  if (guard == Protection::no_stop)
    return risk_.requires_stop() ? "the strategy has set no stop" : "";
  if (guard == Protection::unknown) return "the venue has not said whether it has the stop";
  const Order* const stop = orders_.working(pair, OrderRole::stop);
  return stop == nullptr ? "no stop rests at the venue"
                         : fmt::format("the stop at the venue covers only {} of {}",
                                       stop->remaining().text(), held.text());
}

int ProtectionMonitor::alerted_count() const {
  return static_cast<int>(std::ranges::count_if(pairs_, &Exposure::is_alerted));
}

std::string ProtectionMonitor::alert_of_liquidation(int pair) const {
  const auto& position = portfolio_.position(pair);
  if (!position) return "";
  const double stop = plans_[pair].levels.stop;
  const double liquidation = position->trip().held.liquidation_price;
  const bool comes_first =
      stop > 0 && liquidation > 0 && portfolio_.side(pair) * (liquidation - stop) >= 0;
  if (!comes_first) return "";
  return fmt::format("its liquidation price of {:.8g} comes before its stop at {:.8g}", liquidation,
                     stop);
}

void ProtectionMonitor::on_clock(Millis now) {
  for (int pair = 0; pair < markets_.count(); ++pair) {
    watch_stop(pair, now);
    if (broker_.keeps_account) watch_liquidation(pair);
  }
}

void ProtectionMonitor::watch_stop(int pair, Millis now) {
  // Moving a stop takes two round trips.
  constexpr Millis grace = 5 * millis_per_second;
  Exposure& exposure = pairs_[pair];
  const std::string& name = markets_.name(pair);
  const std::string why = why_unprotected(pair);
  if (why.empty()) {
    if (std::exchange(exposure, {}).is_alerted)
      outbox_.note("stop",
                   name + (portfolio_.position(pair) ? " is protected again" : " is closed"));
  } else if (!exposure.since) {
    exposure.since = now;
  } else if (now - *exposure.since >= grace && !std::exchange(exposure.is_alerted, true)) {
    const std::string& refusal = refusals_[pair].reason;
    const std::string& cause = refusal.empty() ? sync_.trouble() : refusal;
    outbox_.note(
        "stop",
        fmt::format("{} is unprotected: {}{}", name, why, cause.empty() ? "" : " (" + cause + ")"),
        true);
  }
}

void ProtectionMonitor::watch_liquidation(int pair) {
  const std::string alert = alert_of_liquidation(pair);
  if (alert.empty()) return;
  const OrderId position = portfolio_.position(pair)->id();
  if (std::exchange(near_liquidation_[pair], position) != position)
    outbox_.note("risk", fmt::format("{}: {}", markets_.name(pair), alert), true);
}

}  // namespace lockstep::engine
