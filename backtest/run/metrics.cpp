#include "backtest/run/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "strategy/math.hpp"

namespace lockstep {
namespace {

constexpr double calendar_days_a_year = 365.25;

double if_finite(double value) { return std::isfinite(value) ? value : undefined; }

}  // namespace

double ratio(double numerator, double denominator) {
  return denominator > 0 ? if_finite(numerator / denominator) : undefined;
}

double gain_to_loss_for_ranking(double value, const Metrics& metrics) {
  // The value is finite, so that formulas can add to it and studies can store it.
  constexpr double above_the_others = 1e12;
  const bool has_gained = metrics.total_return > 0 && !metrics.is_ruined();
  return !is_defined(value) && has_gained ? above_the_others * (1 + metrics.total_return) : value;
}

double for_ranking(const MetricField& field, const Metrics& metrics) {
  const bool divides_by_loss = field.value == &Metrics::sortino ||
                               field.value == &Metrics::calmar ||
                               field.value == &Metrics::profit_factor;
  const double value = metrics.*field.value;
  return divides_by_loss ? gain_to_loss_for_ranking(value, metrics) : value;
}

const MetricField& metric_named(std::string_view name) {
  std::vector<std::string> known;
  for (const MetricField& field : metric_fields) {
    if (field.name == name) return field;
    known.emplace_back(field.name);
  }
  throw InputError("there is no metric {}; {}", excerpt(name), suggest(name, known));
}

Extent Extent::of(const Job& job) {
  return between(job.terms.cash, job.candles[job.warmup_rows * job.pairs].time,
                 job.candles[(job.rows - 1) * job.pairs].time, job.timeframe);
}

Extent Extent::between(double cash, Millis first, Millis last, Millis timeframe) {
  return {cash, last + timeframe - first, last / millis_per_day - first / millis_per_day + 1};
}

double Extent::days_a_year(double traded_days) const {
  return calendar_days_a_year * traded_days / static_cast<double>(calendar_days);
}

Summary chained(const Summary& earlier, const Summary& later, double cash) {
  const double days = earlier.days + later.days;
  const double step = later.daily_mean - earlier.daily_mean;
  return {.final_equity = std::max(earlier.final_equity, 0.0) * (later.final_equity / cash),
          .max_drawdown = std::max(earlier.max_drawdown, later.max_drawdown),
          .trades = earlier.trades + later.trades,
          .wins = earlier.wins + later.wins,
          .skipped_entries = earlier.skipped_entries + later.skipped_entries,
          .gross_profit = earlier.gross_profit + later.gross_profit,
          .gross_loss = earlier.gross_loss + later.gross_loss,
          .fees = earlier.fees + later.fees,
          .days = days,
          .daily_mean = earlier.daily_mean + step * later.days / days,
          .daily_squared_deviations = earlier.daily_squared_deviations +
                                      later.daily_squared_deviations +
                                      step * step * earlier.days * later.days / days,
          .daily_squared_losses = earlier.daily_squared_losses + later.daily_squared_losses};
}

Metrics derive_metrics(const Summary& summary, const Extent& extent) {
  const double yearly_mean = summary.daily_mean * std::sqrt(extent.days_a_year(summary.days));
  const double deviation = std::sqrt(ratio(summary.daily_squared_deviations, summary.days - 1));
  const double downside = std::sqrt(ratio(summary.daily_squared_losses, summary.days));
  const double years = static_cast<double>(extent.length) / (calendar_days_a_year * millis_per_day);
  const double cagr =
      if_finite(exponential(natural_log(summary.final_equity / extent.cash) / years) - 1);
  Metrics metrics{.trades = summary.trades,
                  .final_equity = summary.final_equity,
                  .total_return = summary.final_equity / extent.cash - 1,
                  .max_drawdown = summary.max_drawdown,
                  .sharpe = ratio(yearly_mean, deviation),
                  .sortino = ratio(yearly_mean, downside),
                  .win_rate = ratio(summary.wins, summary.trades),
                  .profit_factor = ratio(summary.gross_profit, summary.gross_loss),
                  .fees = summary.fees,
                  .skipped_entries = summary.skipped_entries,
                  .cagr = cagr,
                  .calmar = ratio(cagr, summary.max_drawdown),
                  .expectancy = ratio(summary.gross_profit - summary.gross_loss, summary.trades)};
  if (metrics.is_ruined())
    metrics.sharpe = metrics.sortino = metrics.profit_factor = metrics.cagr = metrics.calmar =
        undefined;
  return metrics;
}

void add_to(Digest& digest, const Metrics& metrics) {
  for (const MetricField& field : metric_fields) digest.add(metrics.*field.value);
}

}  // namespace lockstep
