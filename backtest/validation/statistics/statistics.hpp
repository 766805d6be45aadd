// Statistics of returns. Sharpe ratios here are for one period, and never annual.
#pragma once

#include <span>
#include <vector>

namespace lockstep {

/// The point of the normal distribution that has `tail` above it.
double normal_point_under(double tail);
double normal_share_below(double point);

/// Interpolates between the two nearest. Undefined for no values; none of them may be undefined.
double percentile(std::vector<double> values, double share);
/// The `nth` of `shown` places that are spread evenly over `count`, from the first to the last.
inline std::size_t spread_index(std::size_t nth, std::size_t shown, std::size_t count) {
  return shown > 1 ? nth * (count - 1) / (shown - 1) : 0;
}
double mean_of(std::span<const double> values);
/// Of a sample. Undefined for fewer than two.
double variance_of(std::span<const double> values);

struct ReturnShape {
  double sharpe = 0;
  double periods = 0;
  double skewness = 0;
  double kurtosis = 3;  ///< Raw, so 3 for a normal distribution.

  /// Its figures are undefined for fewer than two returns, or equal ones.
  static ReturnShape of(std::span<const double> returns);
};

// After Bailey and López de Prado, "The Sharpe Ratio Efficient Frontier" (2012) and "The Deflated
// Sharpe Ratio" (2014).

/// The standard error of the Sharpe ratio.
double sharpe_error(const ReturnShape& shape);
/// The probability that the true Sharpe ratio is above `bar`.
double probabilistic_sharpe(const ReturnShape& shape, double bar);
/// The periods that it takes for that to reach `confidence`. Infinite unless it is above the bar.
double least_track_record(const ReturnShape& shape, double bar, double confidence);
/// The expected best of so many independent Sharpe ratios with no skill in them.
double expected_best_sharpe(double trials, double variance);
/// Its inverse for a variance of 1, from 1 to `most`.
double independent_trials(double expected_best, double most);

/// The mean length of a stationary bootstrap's blocks, by Politis and White (2004, corrected 2009).
double best_block_length(std::span<const double> values);

}  // namespace lockstep
