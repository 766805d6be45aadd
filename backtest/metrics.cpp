#include "backtest/metrics.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "strategy/math.hpp"

namespace lockstep {
namespace {

constexpr double days_a_year = 365.25;

double if_finite(double value) { return std::isfinite(value) ? value : undefined; }

/// Fewer than 365.25 for a market that closes.
double trading_days_a_year(const Summary& summary, const Job& job) {
  const auto day_of = [&](std::size_t row) {
    return job.candles[row * job.pairs].time / millis_per_day;
  };
  const Millis calendar_days = day_of(job.rows - 1) - day_of(job.warmup_rows) + 1;
  return days_a_year * summary.days / static_cast<double>(calendar_days);
}

double compound_annual_growth(double growth, const Job& job) {
  const Millis length = job.candles[(job.rows - 1) * job.pairs].time + job.timeframe -
                        job.candles[job.warmup_rows * job.pairs].time;
  const double years = static_cast<double>(length) / (days_a_year * millis_per_day);
  return if_finite(exponential(natural_log(growth) / years) - 1);
}

}  // namespace

double ratio(double numerator, double denominator) {
  return denominator > 0 ? if_finite(numerator / denominator) : undefined;
}

const MetricField& metric_named(std::string_view name) {
  std::vector<std::string> known;
  for (const MetricField& field : metric_fields) {
    if (field.name == name) return field;
    known.emplace_back(field.name);
  }
  throw InputError("there is no metric {}; {}", excerpt(name), suggest(name, known));
}

Metrics derive_metrics(const Summary& summary, const Job& job) {
  const double yearly_mean = summary.daily_mean * std::sqrt(trading_days_a_year(summary, job));
  const double deviation = std::sqrt(ratio(summary.daily_squared_deviations, summary.days - 1));
  const double downside = std::sqrt(ratio(summary.daily_squared_losses, summary.days));
  const double cagr = compound_annual_growth(summary.final_equity / job.terms.cash, job);
  return {.trades = summary.trades,
          .final_equity = summary.final_equity,
          .total_return = summary.final_equity / job.terms.cash - 1,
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
}

void add_to(Digest& digest, const Metrics& metrics) {
  for (const MetricField& field : metric_fields) digest.add(metrics.*field.value);
}

}  // namespace lockstep
