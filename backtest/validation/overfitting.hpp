// Estimates the probability of overfitting, and the correlation between trials.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace lockstep {

struct Overfitting {
  /// The probability that the best trial on half of the time is no better than the median on the
  /// other half.
  double probability = 0;
  double loss_probability = 0;  ///< The probability that this trial loses on the other half.
};

/// Combinatorially symmetric cross-validation, of Bailey, Borwein, López de Prado and Zhu (2017).
/// It keeps only each block's sums.
class ReturnBlocks {
 public:
  /// `blocks` is even and at most 20. The oldest periods are left out if they do not fill a block.
  ReturnBlocks(std::size_t periods, std::size_t blocks);

  void add_trial(std::span<const double> returns);

  std::size_t trials() const { return sums_.size() / blocks_; }
  /// Returns each trial's Sharpe ratio over the blocks whose bits are set in `chosen`, which must
  /// be half of the blocks.
  std::vector<double> sharpes(unsigned chosen) const;
  unsigned earlier_half() const { return (1U << blocks_ / 2) - 1; }
  unsigned other_half(unsigned chosen) const { return ((1U << blocks_) - 1) ^ chosen; }

  Overfitting overfitting() const;

 private:
  struct Sums {
    double values = 0;
    double squares = 0;
  };

  std::size_t blocks_;
  std::size_t block_length_;
  std::vector<Sums> sums_;  ///< [trial][block]
};

/// Accumulates the mean correlation between all pairs of series, in the memory of a single series.
class MeanCorrelation {
 public:
  /// Ignores a series that never varies.
  void add(std::span<const double> series);
  /// Returns 0 for fewer than two series.
  double value() const;

 private:
  std::vector<double> sum_;  ///< The sum of the series, each centred and scaled to length 1.
  double count_ = 0;
};

}  // namespace lockstep
