#include "daemon/engine/risk/risk.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace lockstep {

void Risk::set_limits(const RiskLimits& limits) {
  limits_ = limits;
  while (std::cmp_greater(recent_orders_.size(), limits_.max_orders_a_minute))
    recent_orders_.pop_front();
}

std::string Risk::review(Controls& controls, Millis now, double equity) const {
  const Millis day = limits_.max_daily_loss > 0 ? now / millis_per_day : 0;
  if (day == 0 || day > controls.day || controls.day_equity == 0) {
    controls.day = day;
    controls.day_equity = day == 0 ? 0 : equity;
    controls.day_halted = false;
  }
  controls.peak_equity = limits_.max_drawdown > 0 ? std::max(controls.peak_equity, equity) : 0;

  const auto has_fallen = [&](double from, double limit) {
    return from > 0 && equity <= from * (1 - limit);
  };
  if (controls.paused.empty() && has_fallen(controls.peak_equity, limits_.max_drawdown)) {
    controls.by_drawdown = true;
    controls.paused =
        fmt::format("equity fell from its peak of {:.8g} to {:.8g}, past risk.max_drawdown",
                    controls.peak_equity, equity);
    return fmt::format("paused, because {}; `lockstep resume` lifts that", controls.paused);
  }
  if (!controls.day_halted && has_fallen(controls.day_equity, limits_.max_daily_loss)) {
    controls.day_halted = true;
    return fmt::format(
        "no more entries until 00:00 UTC, because equity fell today from {:.8g} to {:.8g}, past "
        "risk.max_daily_loss",
        controls.day_equity, equity);
  }
  return {};
}

void Risk::count_order(Millis now) {
  recent_orders_.push_back(now);
  if (std::cmp_greater(recent_orders_.size(), limits_.max_orders_a_minute))
    recent_orders_.pop_front();
}

std::string Risk::check_entry(Millis now, Millis age, double price, double last_close) const {
  if (limits_.max_signal_age > 0 && age >= limits_.max_signal_age) {
    return fmt::format("its signal is {} ms old, past risk.max_signal_age", age);
  }
  if (limits_.price_band > 0 && last_close > 0 &&
      std::abs(price / last_close - 1) > limits_.price_band) {
    return fmt::format("its price, {:.8g}, is outside risk.price_band around the close of {:.8g}",
                       price, last_close);
  }
  if (!recent_orders_.empty() &&
      std::cmp_equal(recent_orders_.size(), limits_.max_orders_a_minute) &&
      now - recent_orders_.front() < millis_per_minute) {
    return "risk.max_orders_a_minute is used up";
  }
  return {};
}

double Risk::largest_entry(double held) const {
  double most = limits_.max_order > 0 ? limits_.max_order : std::numeric_limits<double>::infinity();
  if (limits_.max_position > 0) most = std::clamp(limits_.max_position - held, 0.0, most);
  return most;
}

}  // namespace lockstep
