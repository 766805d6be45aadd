// Statistics of returns. Sharpe ratios here are for one period, and never annual.
#pragma once

#include <span>
#include <vector>

namespace lockstep {

/// The point of the normal distribution that has `tail` above it.
double normal_point_under(double tail);
double normal_share_below(double point);

/// Interpolates between the two nearest values, none of which may be undefined. The result is
/// undefined if there are no values.
double percentile(std::vector<double> values, double share);
/// Picks `shown` of `count` indices, evenly spread from first to last, and returns the `nth`.
inline std::size_t spread_index(std::size_t nth, std::size_t shown, std::size_t count) {
  return shown > 1 ? nth * (count - 1) / (shown - 1) : 0;
}
double mean_of(std::span<const double> values);
/// Returns the sample variance, which is undefined for fewer than two values.
double variance_of(std::span<const double> values);

struct ReturnShape {
  double sharpe = 0;
  double periods = 0;
  double skewness = 0;
  double kurtosis = 3;  ///< Raw, so 3 for a normal distribution.

  /// The figures are undefined for fewer than two returns, or if all are equal.
  static ReturnShape of(std::span<const double> returns);
};

// The functions below follow Bailey and López de Prado, "The Sharpe Ratio Efficient Frontier"
// (2012) and "The Deflated Sharpe Ratio" (2014).

/// The standard error of the Sharpe ratio.
double sharpe_error(const ReturnShape& shape);
/// The probability that the true Sharpe ratio is above `bar`.
double probabilistic_sharpe(const ReturnShape& shape, double bar);
/// How many periods it takes for probabilistic_sharpe() to reach `confidence`. Infinite unless the
/// Sharpe ratio is above `bar`.
double least_track_record(const ReturnShape& shape, double bar, double confidence);
/// The expected best of `trials` independent Sharpe ratios with no skill in them.
double expected_best_sharpe(double trials, double variance);
/// Inverts expected_best_sharpe() for a variance of 1. The result lies between 1 and `most`.
double independent_trials(double expected_best, double most);

/// The mean length of a stationary bootstrap's blocks, by Politis and White (2004, corrected 2009).
double best_block_length(std::span<const double> values);

}  // namespace lockstep
