#include "backtest/validation/statistics/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include <boost/math/special_functions/erf.hpp>

#include "backtest/run/metrics.hpp"

namespace lockstep {
namespace {

/// The variance of the estimated Sharpe ratio, times the number of periods less one.
double uncertainty(const ReturnShape& shape) {
  const double value =
      1 - shape.skewness * shape.sharpe + (shape.kurtosis - 1) / 4 * shape.sharpe * shape.sharpe;
  return value > 0 && shape.periods >= 2 ? value : undefined;
}

}  // namespace

double normal_point_under(double tail) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * tail);
}

double normal_share_below(double point) { return std::erfc(-point / std::numbers::sqrt2) / 2; }

double percentile(std::vector<double> values, double share) {
  if (values.empty()) return undefined;
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double beyond = place - static_cast<double>(below);
  return beyond == 0 ? values[below] : values[below] + beyond * (values[below + 1] - values[below]);
}

double mean_of(std::span<const double> values) {
  return ratio(std::accumulate(values.begin(), values.end(), 0.0),
               static_cast<double>(values.size()));
}

double variance_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return values.size() > 1 ? squares / static_cast<double>(values.size() - 1) : std::nan("");
}

ReturnShape ReturnShape::of(std::span<const double> returns) {
  const auto count = static_cast<double>(returns.size());
  const double mean = mean_of(returns);
  double second = 0;
  double third = 0;
  double fourth = 0;
  for (const double value : returns) {
    const double square = (value - mean) * (value - mean);
    second += square / count;
    third += square * (value - mean) / count;
    fourth += square * square / count;
  }
  if (std::ranges::adjacent_find(returns, std::not_equal_to()) == returns.end()) second = 0;
  return {ratio(mean, std::sqrt(second * count / (count - 1))), count,
          ratio(third, second * std::sqrt(second)), ratio(fourth, second * second)};
}

double sharpe_error(const ReturnShape& shape) {
  return std::sqrt(uncertainty(shape) / (shape.periods - 1));
}

double probabilistic_sharpe(const ReturnShape& shape, double bar) {
  return normal_share_below((shape.sharpe - bar) / sharpe_error(shape));
}

double least_track_record(const ReturnShape& shape, double bar, double confidence) {
  if (shape.sharpe <= bar) return std::numeric_limits<double>::infinity();
  const double root = normal_point_under(1 - confidence) / (shape.sharpe - bar);
  return 1 + uncertainty(shape) * root * root;
}

double expected_best_sharpe(double trials, double variance) {
  if (trials <= 1) return 0;
  using std::numbers::egamma;
  const double best = (1 - egamma) * normal_point_under(1 / trials) +
                      egamma * normal_point_under(1 / (trials * std::numbers::e));
  // The approximation is negative just above one trial.
  return std::sqrt(variance) * std::max(best, 0.0);
}

double independent_trials(double expected_best, double most) {
  double least = 1;
  while (most > least * (1 + 1e-9)) {
    const double middle = std::sqrt(least * most);
    (expected_best_sharpe(middle, 1) < expected_best ? least : most) = middle;
  }
  return least;
}

double best_block_length(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  const auto covariance = [&](std::size_t lag) {
    double sum = 0;
    for (std::size_t at = lag; at < values.size(); ++at)
      sum += (values[at] - mean) * (values[at - lag] - mean);
    return sum / count;
  };
  std::vector<double> covariances{covariance(0)};
  const auto at_lag = [&](std::size_t lag) {
    while (covariances.size() <= lag) covariances.push_back(covariance(covariances.size()));
    return covariances[lag];
  };
  if (!(covariances.front() > 0)) return 1;

  const auto quiet_lags = static_cast<std::size_t>(std::max(5.0, std::log10(count)));
  const std::size_t most = static_cast<std::size_t>(std::ceil(std::sqrt(count))) + quiet_lags;
  const double noise = 2 * std::sqrt(std::log10(count) / count) * covariances.front();
  std::size_t first_quiet = 1;
  for (std::size_t lag = 1; lag < first_quiet + quiet_lags && 2 * first_quiet < most; ++lag) {
    if (std::abs(at_lag(lag)) >= noise) first_quiet = lag + 1;
  }
  const std::size_t window = std::min(2 * first_quiet, most);
  double moment = 0;
  double sum = covariances.front();
  for (std::size_t lag = 1; lag <= window; ++lag) {
    const double weight =
        std::min(1.0, 2 * (1 - static_cast<double>(lag) / static_cast<double>(window)));
    moment += 2 * weight * static_cast<double>(lag) * at_lag(lag);
    sum += 2 * weight * at_lag(lag);
  }
  return std::fmin(std::cbrt(moment * moment * count / (sum * sum)),
                   std::ceil(std::min(3 * std::sqrt(count), count / 3)));
}

}  // namespace lockstep
