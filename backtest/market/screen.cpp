#include "backtest/market/screen.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/time/time.hpp"

namespace lockstep {
namespace {

constexpr Millis spread_window = 30 * millis_per_day;

/// SplitMix64's step. The standard library's shuffle differs from one vendor to the next.
std::uint64_t mixed(std::uint64_t state, std::uint64_t value) {
  std::uint64_t bits = (state ^ value) + 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

}  // namespace

Screen::Screen(const PairListRules& rules, const AccountSettings& terms,
               std::vector<std::string> pairs, Millis timeframe)
    : rules_(rules),
      terms_(terms),
      pairs_(std::move(pairs)),
      timeframe_(timeframe),
      first_candles_(pairs_.size(), end_of_time),
      latest_(pairs_.size(), {.time = -end_of_time}),
      volumes_(pairs_.size(), rules.refresh, rules.volume_window),
      bounces_(pairs_.size(), millis_per_day, spread_window) {
  for (int pair = 0; pair < std::ssize(pairs_); ++pair) {
    eligibility_.push_back({terms.spread, pair, true, rules.weight_of(pairs_[pair])});
  }
}

Millis Screen::reach() const {
  const bool weighs_volume = rules_.top > 0 || rules_.order == PairOrder::volume;
  return std::max(weighs_volume ? volumes_.reach() : 0,
                  terms_.estimate_spread ? bounces_.reach() + timeframe_ : 0);
}

Millis Screen::warmup() const {
  return std::max(reach(), rules_.min_age > 0 ? rules_.min_age + rules_.refresh : 0);
}

void Screen::note_first_candle(std::size_t pair, Millis time) {
  first_candles_[pair] = std::min(first_candles_[pair], time);
}

const std::vector<PairEligibility>& Screen::before(Millis time) {
  if (!rules_.is_static() && time / rules_.refresh != list_period_) {
    list_period_ = time / rules_.refresh;
    choose_pairs(list_period_ * rules_.refresh);
  }
  if (terms_.estimate_spread && time / millis_per_day != spread_day_) {
    spread_day_ = time / millis_per_day;
    estimate_spreads(time);
  }
  return eligibility_;
}

const std::vector<PairEligibility>& Screen::next(std::span<const Candle> row) {
  before(row.front().time);
  for (std::size_t pair = 0; pair < row.size(); ++pair) {
    if (exists(row[pair])) observe(pair, row[pair]);
  }
  return eligibility_;
}

std::vector<PairEligibility> Screen::follow(const Market& market) {
  std::vector<PairEligibility> all;
  if (!is_needed()) return all;
  all.reserve(market.rows() * pairs_.size());
  for (std::size_t row = 0; row < market.rows(); ++row) {
    const std::vector<PairEligibility>& in_row = next(market.row(row));
    all.insert(all.end(), in_row.begin(), in_row.end());
  }
  return all;
}

void Screen::choose_pairs(Millis time) {
  std::vector<int> candidates;
  std::vector<int> others;
  for (int pair = 0; pair < std::ssize(pairs_); ++pair) {
    const bool old_enough = rules_.min_age == 0 || first_candles_[pair] <= time - rules_.min_age;
    // A pair with no recent candles must not take one of the `top` places from a pair that trades.
    const bool trading = rules_.top == 0 || volumes_.before(time, pair).count > 0;
    (old_enough && trading && eligibility_[pair].weight > 0 ? candidates : others).push_back(pair);
  }
  sort_candidates(candidates, time);
  const auto places = rules_.top > 0 ? std::min<std::ptrdiff_t>(rules_.top, std::ssize(candidates))
                                     : std::ssize(candidates);
  candidates.insert(candidates.end(), others.begin(), others.end());
  for (int turn = 0; turn < std::ssize(candidates); ++turn) {
    eligibility_[turn].pair_at_this_turn = candidates[turn];
    eligibility_[candidates[turn]].listed = turn < places;
  }
}

void Screen::sort_candidates(std::vector<int>& candidates, Millis time) const {
  if (rules_.order == PairOrder::volume) {
    std::vector<double> volumes(pairs_.size());
    for (const int pair : candidates) volumes[pair] = volumes_.before(time, pair).sum;
    std::ranges::sort(candidates, {}, [&](int pair) { return std::pair(-volumes[pair], pair); });
  } else if (rules_.order == PairOrder::shuffle) {
    const auto lot_of = [&](int pair) {
      return std::accumulate(
          pairs_[pair].begin(), pairs_[pair].end(), mixed(mixed(0, rules_.seed), time),
          [](std::uint64_t state, unsigned char byte) { return mixed(state, byte); });
    };
    std::ranges::sort(candidates, {}, [&](int pair) { return std::pair(lot_of(pair), pair); });
  } else if (rules_.order == PairOrder::round_robin && !candidates.empty()) {
    const Millis turns = list_period_ * std::max(rules_.top, 1);
    std::ranges::rotate(candidates, candidates.begin() + turns % std::ssize(candidates));
  }
}

/// Abdi and Ranaldo's estimator (2017): a close lies half a spread from the true price, so it is on
/// the same side of its own candle's midpoint as of the next one's more often than chance has it.
void Screen::estimate_spreads(Millis time) {
  constexpr double widest = 0.1;
  for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
    const auto [sum, count] = bounces_.before(time, pair);
    const double estimate = sum > 0 ? 2 * std::sqrt(sum / count) : 0;
    eligibility_[pair].spread = std::max(terms_.spread, std::min(estimate, widest));
  }
}

void Screen::observe(std::size_t pair, const Candle& candle) {
  note_first_candle(pair, candle.time);
  volumes_.add(candle.time, pair, candle.volume * candle.close);
  const Candle& before = latest_[pair];
  if (before.time + timeframe_ == candle.time) {
    const auto off_middle = [&](const Candle& of) {
      return 1 - (of.high + of.low) / 2 / before.close;
    };
    bounces_.add(candle.time, pair, off_middle(before) * off_middle(candle));
  }
  latest_[pair] = candle;
}

}  // namespace lockstep
