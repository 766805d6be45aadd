#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace lockstep {

struct Overfitting {
  /// That the best trial on half of the time is no better than the median on the other half.
  double probability = 0;
  double loss_probability = 0;  ///< That it loses there.
};

/// Combinatorially symmetric cross-validation, of Bailey, Borwein, López de Prado and Zhu (2017).
/// It keeps only each block's sums.
class ReturnBlocks {
 public:
  /// `blocks` is even and at most 20. The oldest periods that do not fill one are left out.
  ReturnBlocks(std::size_t periods, std::size_t blocks);

  void add_trial(std::span<const double> returns);

  std::size_t trials() const { return sums_.size() / blocks_; }
  /// Of each trial, in the blocks whose bits are set, which are half of them.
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

/// The mean correlation between all pairs of series, in the memory of one.
class MeanCorrelation {
 public:
  /// One that never varies is passed over.
  void add(std::span<const double> series);
  /// 0 for fewer than two.
  double value() const;

 private:
  std::vector<double> sum_;  ///< Of the series, each centred and of length 1.
  double count_ = 0;
};

}  // namespace lockstep
