#include "daemon/evaluation/calibration.hpp"

#include <algorithm>

#include "backtest/names.hpp"

namespace lockstep {

MeasuredCosts measure_costs(JournalReader& journal, Millis timeframe, Millis time) {
  // An order's fills are one sample. One that was delayed tells of the delay, and not of costs.
  Rows orders = journal.database().query(
      R"sql(
      SELECT o.role, o.position_side, o.is_limit, o.price + 0, f.price, f.fee_rate, f.spread, c.open,
        o.tag IN (?3, ?4, ?5) OR EXISTS (SELECT 1 FROM equity e WHERE e.time BETWEEN f.time - ?2 AND f.time AND e.lapse != '')
      FROM (SELECT order_id, min(time) AS time, total(value) / total(quantity) AS price,
              avg(fee_rate) AS fee_rate, avg(spread) AS spread
            FROM (SELECT * FROM fills WHERE time < ?1 ORDER BY time DESC LIMIT 200) GROUP BY order_id) f
      CROSS JOIN orders o ON o.id = f.order_id
      CROSS JOIN candles c ON c.time = f.time AND c.pair = o.pair)sql",
      time, timeframe, std::string_view(operators_exit), std::string_view(sale_by_hand),
      std::string_view(margin_closeout));
  std::vector<double> slippage;
  std::vector<double> stop_slippage;
  std::vector<double> spread;
  std::vector<double> maker_fee;
  std::vector<double> taker_fee;
  while (orders.next()) {
    const auto role = from_name<OrderRole>(orders.text(0));
    const bool buys = (role == OrderRole::entry) == (orders.text(1) == side_name(1));
    const auto beyond = [&](double reference) {
      return (buys ? 1 : -1) * (orders.real(4) / reference - 1) - orders.figure(6) / 2;
    };
    const bool is_limit = orders.integer(2) != 0;
    (is_limit ? maker_fee : taker_fee).push_back(orders.figure(5));
    if (is_limit || orders.integer(8) != 0) continue;
    spread.push_back(orders.figure(6));
    if (role == OrderRole::entry || role == OrderRole::exit) {
      slippage.push_back(beyond(orders.real(7)));
    } else if (role == OrderRole::stop && orders.real(3) > 0) {
      // A backtest fills a stop at its level, or at the candle's first quote if that is worse.
      const double way = buys ? 1 : -1;
      const double first_quote = orders.real(7) * (1 + way * greater(orders.figure(6), 0.0) / 2);
      const double reference = way * std::max(way * orders.real(3), way * first_quote);
      stop_slippage.push_back(way * (orders.real(4) / reference - 1));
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
