#include "backtest/validation/overfitting.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "backtest/validation/statistics/statistics.hpp"

namespace lockstep {

ReturnBlocks::ReturnBlocks(std::size_t periods, std::size_t blocks)
    : blocks_(blocks), block_length_(periods / blocks) {}

void ReturnBlocks::add_trial(std::span<const double> returns) {
  returns = returns.last(blocks_ * block_length_);
  for (std::size_t block = 0; block < blocks_; ++block) {
    Sums& sums = sums_.emplace_back();
    for (const double value : returns.subspan(block * block_length_, block_length_)) {
      sums.values += value;
      sums.squares += value * value;
    }
  }
}

std::vector<double> ReturnBlocks::sharpes(unsigned chosen) const {
  std::vector<double> all(trials());
  std::vector<std::size_t> blocks;
  for (std::size_t block = 0; block < blocks_; ++block) {
    if ((chosen >> block & 1U) != 0) blocks.push_back(block);
  }
  const auto count = static_cast<double>(blocks.size() * block_length_);
  const double scale = std::sqrt((count - 1) / count);
  for (std::size_t trial = 0; trial < all.size(); ++trial) {
    Sums half;
    for (const std::size_t block : blocks) {
      half.values += sums_[trial * blocks_ + block].values;
      half.squares += sums_[trial * blocks_ + block].squares;
    }
    // A variance that is only rounding error counts as zero.
    const double spread = count * half.squares - half.values * half.values;
    all[trial] =
        spread > 1e-12 * count * half.squares ? scale * half.values / std::sqrt(spread) : 0;
  }
  return all;
}

Overfitting ReturnBlocks::overfitting() const {
  double choices = 0;
  Overfitting counts;
  const auto judge = [&](const std::vector<double>& seen, const std::vector<double>& unseen) {
    const double own = unseen[std::ranges::max_element(seen) - seen.begin()];
    std::size_t twice_rank = 1;
    for (const double other : unseen) twice_rank += (other < own ? 1 : 0) + (other <= own ? 1 : 0);
    choices += 1;
    counts.probability += twice_rank <= unseen.size() + 1 ? 1 : 0;
    counts.loss_probability += own < 0 ? 1 : 0;
  };
  // Visit only the halves without the last block, and judge each along with its complement.
  for (unsigned chosen = 0; chosen < 1U << (blocks_ - 1); ++chosen) {
    if (static_cast<std::size_t>(std::popcount(chosen)) != blocks_ / 2) continue;
    const std::vector<double> one = sharpes(chosen);
    const std::vector<double> other = sharpes(other_half(chosen));
    judge(one, other);
    judge(other, one);
  }
  return {counts.probability / choices, counts.loss_probability / choices};
}

void MeanCorrelation::add(std::span<const double> series) {
  const double mean = mean_of(series);
  double squares = 0;
  for (const double value : series) squares += (value - mean) * (value - mean);
  if (!(squares > 0) || std::isinf(squares)) return;
  const double scale = 1 / std::sqrt(squares);
  sum_.resize(series.size());
  for (std::size_t at = 0; at < series.size(); ++at) sum_[at] += (series[at] - mean) * scale;
  count_ += 1;
}

double MeanCorrelation::value() const {
  if (count_ < 2) return 0;
  return (std::inner_product(sum_.begin(), sum_.end(), sum_.begin(), 0.0) - count_) /
         (count_ * (count_ - 1));
}

}  // namespace lockstep
