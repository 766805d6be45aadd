#include "daemon/evaluation/calibration.hpp"

#include <algorithm>

#include "daemon/journal/queries/performance.hpp"

namespace lockstep {

MeasuredCosts measure_costs(JournalReader& journal, Millis timeframe, Millis time) {
  std::vector<double> slippage;
  std::vector<double> stop_slippage;
  std::vector<double> spread;
  std::vector<double> maker_fee;
  std::vector<double> taker_fee;
  for (const FilledOrder& order : latest_filled_orders(journal, timeframe, time)) {
    (order.is_limit ? maker_fee : taker_fee).push_back(order.fee_rate);
    // The price of an irregular order shows its delay, and not what trading costs.
    if (order.is_limit || order.is_irregular) continue;
    spread.push_back(order.spread);
    const double way = (order.role == OrderRole::entry) == (order.position_side > 0) ? 1 : -1;
    if (order.role == OrderRole::entry || order.role == OrderRole::exit) {
      slippage.push_back(way * (order.fill_price / order.candle_open - 1) - order.spread / 2);
    } else if (order.role == OrderRole::stop && order.order_price > 0) {
      // A backtest fills a stop at its level, or at the candle's first quote if that is worse.
      const double first_quote = order.candle_open * (1 + way * greater(order.spread, 0.0) / 2);
      const double reference = way * std::max(way * order.order_price, way * first_quote);
      stop_slippage.push_back(way * (order.fill_price / reference - 1));
    }
  }
  return {Estimate::of(slippage), Estimate::of(spread), Estimate::of(maker_fee),
          Estimate::of(taker_fee), Estimate::of(stop_slippage)};
}

Calibrator::Calibrator(JournalReader& journal, Millis timeframe, bool is_on)
    : journal_(&journal),
      timeframe_(timeframe),
      period_(std::max(millis_per_day, 24 * timeframe)),
      is_on_(is_on) {}

AccountSettings Calibrator::terms_at(const AccountSettings& configured, Millis time) {
  if (!is_on_) return configured;
  const Millis start = time / period_ * period_;
  if (!by_period_.contains(start)) by_period_[start] = measure_costs(*journal_, timeframe_, start);
  return by_period_[start].applied_to(configured);
}

}  // namespace lockstep
