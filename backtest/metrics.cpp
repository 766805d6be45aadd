#include "backtest/metrics.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

double ratio(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : undefined;
}

/// Fewer than 365.25 for a market that closes.
double trading_days_a_year(const Summary& summary, const Job& job) {
  const auto day_of = [&](std::size_t row) {
    return job.candles[row * job.pairs].time / millis_per_day;
  };
  const Millis calendar_days = day_of(job.rows - 1) - day_of(job.warmup_rows) + 1;
  return 365.25 * summary.days / static_cast<double>(calendar_days);
}

}  // namespace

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
  return {.trades = summary.trades,
          .final_equity = summary.final_equity,
          .total_return = summary.final_equity / job.terms.cash - 1,
          .max_drawdown = summary.max_drawdown,
          .sharpe = ratio(yearly_mean, deviation),
          .sortino = ratio(yearly_mean, downside),
          .win_rate = ratio(summary.wins, summary.trades),
          .profit_factor = ratio(summary.gross_profit, summary.gross_loss),
          .fees = summary.fees,
          .skipped_entries = summary.skipped_entries};
}

void add_to(Digest& digest, const Metrics& metrics) {
  for (const MetricField& field : metric_fields) digest.add(metrics.*field.value);
}

}  // namespace lockstep
