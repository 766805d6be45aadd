#include "backtest/validation/statistics/benchmark.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backtest/report/analysis/curves.hpp"
#include "backtest/validation/statistics/statistics.hpp"

namespace lockstep {
namespace {

void add_scaled(std::vector<double>& sum, std::span<const double> values, double scale) {
  for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += scale * values[at];
}

Benchmark::Outcome outcome_of(std::span<const double> returns, double to_annual) {
  Benchmark::Outcome outcome;
  double growth = 1;
  for (const double change : returns) {
    growth *= std::max(1 + change, 0.0);
    outcome.growth.push_back(growth);
  }
  outcome.total_return = growth - 1;
  outcome.max_drawdown = std::ranges::max(drawdowns(outcome.growth, 1));
  outcome.sharpe = to_annual * ReturnShape::of(returns).sharpe;
  return outcome;
}

}  // namespace

double ExposureFit::Factor::slope_of(std::span<const double> other) const {
  double sum = 0;
  for (std::size_t day = 0; day < other.size(); ++day) sum += (returns[day] - mean) * other[day];
  return sum;
}

ExposureFit::ExposureFit(const MarketDays& days)
    : days_(days.size()), pairs_(days.pair_returns.size()) {
  // With fewer, a slope for each pair would fit noise, so the pairs count as one index.
  constexpr std::size_t fewest_days_a_pair = 10;
  const std::size_t count = pairs_ * fewest_days_a_pair <= days_ ? pairs_ : 1;
  std::vector<Factor> factors(count, {std::vector<double>(pairs_), std::vector<double>(days_)});
  for (std::size_t pair = 0; pair < pairs_; ++pair) {
    Factor& factor = factors[pair % count];
    factor.weights[pair] = 1;
    add_scaled(factor.returns, days.pair_returns[pair], 1);
  }
  for (Factor& factor : factors) add_factor(std::move(factor));
}

void ExposureFit::add_factor(Factor factor) {
  const double whole = variance_of(factor.returns);
  for (const Factor& earlier : factors_) {
    const double slope = earlier.slope_of(factor.returns);
    add_scaled(factor.returns, earlier.returns, -slope);
    add_scaled(factor.weights, earlier.weights, -slope);
  }
  // A pair that never moves, or that copies others, adds nothing.
  const double variance = variance_of(factor.returns);
  if (!(variance > 1e-9 * whole)) return;
  const double length = std::sqrt(variance * static_cast<double>(days_ - 1));
  for (double& value : factor.returns) value /= length;
  for (double& weight : factor.weights) weight /= length;
  factor.mean = mean_of(factor.returns);
  factors_.push_back(std::move(factor));
}

std::vector<double> ExposureFit::exposures(std::span<const double> returns) const {
  std::vector<double> weights(pairs_);
  for (const Factor& factor : factors_)
    add_scaled(weights, factor.weights, factor.slope_of(returns));
  return weights;
}

std::vector<double> ExposureFit::active_returns(std::span<const double> returns) const {
  std::vector<double> active(returns.begin(), returns.end());
  for (const Factor& factor : factors_)
    add_scaled(active, factor.returns, -factor.slope_of(returns));
  return active;
}

double ExposureFit::error_factor() const {
  const auto days = static_cast<double>(days_);
  double variance = 1;
  for (const Factor& factor : factors_) variance += days * factor.mean * factor.mean;
  return std::sqrt(ratio(variance * (days - 1), days - 1 - static_cast<double>(factors_.size())));
}

Benchmark::Benchmark(const Market& market, const MarketDays& days, const ExposureFit& fit,
                     std::span<const double> returns)
    : exposures(fit.exposures(returns)),
      exposure(std::accumulate(exposures.begin(), exposures.end(), 0.0)),
      strategy(outcome_of(returns, days.to_annual)) {
  for (const std::size_t row : days.last_rows) times.push_back(market.time(row));
  std::vector<double> held(days.size());
  for (std::size_t pair = 0; pair < exposures.size(); ++pair)
    add_scaled(held, days.pair_returns[pair], exposures[pair]);
  same_exposure = outcome_of(held, days.to_annual);
  buy_and_hold =
      outcome_of(days.returns_of(lockstep::buy_and_hold(market, days.rows.first, 1).equity, 1),
                 days.to_annual);
}

}  // namespace lockstep
