#include "backtest/validation/statistics/best_by_luck.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "backtest/validation/statistics/statistics.hpp"
#include "kernels/loop/philox.hpp"

namespace lockstep {
namespace {

constexpr std::size_t half_of_the_draws = BestScores::draws / 2;

/// Turns random bits into a binomial number with mean 0 and variance 1. That is as good as a normal
/// one here, and exact on every machine.
float multiplier_of(std::uint32_t bits) {
  constexpr float one_over_root_of_8 = 0.35355339F;
  return static_cast<float>(std::popcount(bits) - 16) * one_over_root_of_8;
}

}  // namespace

void BestScores::include(const BestScores& other) {
  for (std::size_t draw = 0; draw < draws; ++draw)
    values[draw] = std::max(values[draw], other.values[draw]);
}

void BestScores::raise_by(double errors) {
  for (float& value : values) value += static_cast<float>(errors);
}

double BestScores::mean() const {
  return std::accumulate(values.begin(), values.end(), 0.0) / draws;
}

double BestScores::percentile_at(double share) const {
  return percentile({values.begin(), values.end()}, share);
}

double BestScores::share_below(double score) const {
  const auto below = std::ranges::count_if(values, [&](float value) { return value < score; });
  return static_cast<double>(below) / draws;
}

void BestByLuck::include(const BestByLuck& other) {
  plain.include(other.plain);
  active.include(other.active);
}

LuckMeter::LuckMeter(const MarketDays& days) : fit_(days) {
  // Days are grouped into blocks to bound the work. The size is a power of two, so that ranges of
  // similar length get the same blocks.
  constexpr std::size_t most_blocks = 256;
  const auto doublings = static_cast<std::uint32_t>(std::bit_width(days.size() / most_blocks));
  for (std::size_t day = 0; day < days.size(); ++day) {
    const std::int64_t block = days.dates[day] >> doublings;
    if (day == 0 || block != days.dates[day - 1] >> doublings) {
      for (std::uint32_t draw = 0; draw < half_of_the_draws; draw += 4) {
        const FourWords bits = philox({static_cast<std::uint32_t>(block), doublings, draw}, 0);
        for (const std::uint32_t word : {bits.first, bits.second, bits.third, bits.fourth})
          multipliers_.push_back(multiplier_of(word));
      }
    }
    blocks_.push_back(multipliers_.size() / half_of_the_draws - 1);
  }
}

void LuckMeter::add(std::span<const double> returns) {
  add_to(plain_[added_ % parts], returns);
  add_to(active_[added_ % parts], fit_.active_returns(returns));
  ++added_;
}

void LuckMeter::add(const DailyReturns& daily) {
  for (std::size_t set = 0; set < daily.values.size() / daily.days; ++set) add(daily[set]);
}

void LuckMeter::add_to(BestScores& best, std::span<const double> returns) const {
  const double mean = mean_of(returns);
  std::vector<double> sums(blocks_.back() + 1);
  for (std::size_t day = 0; day < returns.size(); ++day) sums[blocks_[day]] += returns[day] - mean;
  const double length = std::sqrt(std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0));
  if (!(length > 0) || std::isinf(length)) return;

  std::array<float, half_of_the_draws> scores{};
  for (std::size_t block = 0; block < sums.size(); ++block) {
    const auto weight = static_cast<float>(sums[block] / length);
    const float* const row = &multipliers_[block * half_of_the_draws];
    for (std::size_t draw = 0; draw < half_of_the_draws; ++draw) scores[draw] += weight * row[draw];
  }
  for (std::size_t draw = 0; draw < half_of_the_draws; ++draw) {
    best.values[2 * draw] = std::max(best.values[2 * draw], scores[draw]);
    best.values[2 * draw + 1] = std::max(best.values[2 * draw + 1], -scores[draw]);
  }
}

BestScores LuckMeter::extended(const Parts& best, double trials) const {
  BestScores all;
  double of_a_part = 0;
  for (const BestScores& part : best) {
    all.include(part);
    of_a_part += std::max(part.mean(), 0.0) / parts;
  }
  const auto sample = static_cast<double>(added_);
  if (trials <= sample || all.values.front() == BestScores::none) return all;
  // Extrapolate beyond the sample: the best keeps growing at the same share of the rate of
  // independent trials. That is exact for equal correlations, and too high for a smooth space.
  const auto independent = [](double count) { return expected_best_sharpe(count, 1); };
  const double rate = added_ < 4 * parts ? 1
                                         : (all.mean() - of_a_part) /
                                               (independent(sample) - independent(sample / parts));
  all.raise_by(std::clamp(rate, 0.0, 1.0) * (independent(trials) - independent(sample)));
  return all;
}

BestByLuck LuckMeter::best_of(double trials) const {
  return {extended(plain_, trials), extended(active_, trials)};
}

}  // namespace lockstep
