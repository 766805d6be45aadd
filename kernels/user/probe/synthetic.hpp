// Synthetic markets and positions, varied so that a strategy takes as many of its branches as
// possible. They are the same in every run of the probe.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/loop/philox.hpp"
#include "strategy/math.hpp"
#include "strategy/param.hpp"
#include "strategy/position.hpp"

namespace lockstep_probe {

class Random {
 public:
  double fraction() {
    if (used_ == words_.size()) {
      const lockstep::FourWords made = lockstep::philox({.first = ++counter_}, 0);
      words_ = {made.first, made.second, made.third, made.fourth};
      used_ = 0;
    }
    return lockstep::fraction_of(words_[used_++]);
  }
  bool chance(double probability) { return fraction() < probability; }
  double between(double least, double most) { return least + (most - least) * fraction(); }
  /// Each order of magnitude is as likely as any other.
  double magnitude(double least, double most) {
    return least * lockstep::exponential(lockstep::natural_log(most / least) * fraction());
  }

 private:
  std::array<std::uint32_t, 4> words_{};
  std::size_t used_ = words_.size();
  std::uint32_t counter_ = 0;
};

/// Picks a value for a parameter. It is often an end of the range, which may switch a feature on or
/// off. Otherwise it tends to be small, since a long period takes long to warm up.
inline double some_value(const lockstep::Param& param, Random& random) {
  if (random.chance(0.3)) return param.initial;
  if (random.chance(0.3)) return random.chance(0.5) ? param.min : param.max;
  const double value = param.min + (param.max - param.min) * random.fraction() * random.fraction();
  return param.whole ? lockstep::round_down(value + 0.5) : value;
}

/// Generates candles with trends, ranges, flat stretches and jumps, at any level of price and
/// volume.
class SyntheticPair {
 public:
  void advance(lockstep::Millis time, Random& random) {
    if (!(candle_.close > 1e-9 && candle_.close < 1e9)) {
      candle_.close = random.magnitude(1e-5, 1e6);
      usual_volume_ = random.magnitude(1, 1e9);
    }
    if (random.chance(0.03)) {
      volatility_ = random.chance(0.1) ? 0 : random.magnitude(1e-4, 0.1);
      drift_ = random.chance(0.5) ? 0 : random.between(-1.2, 1.2);
    }
    const double gap = random.chance(0.02) ? random.magnitude(0.7, 1.4) : 1;
    const double open = candle_.close * gap;
    const double close = open * (1 + volatility_ * (drift_ + random.between(-1, 1)));
    const double surge = random.chance(0.05) ? 20 : 1;
    candle_ = {time,
               open,
               lockstep::greater(open, close) * (1 + volatility_ * wick(random)),
               lockstep::lesser(open, close) * (1 - volatility_ * wick(random)),
               close,
               volatility_ == 0 ? 0 : usual_volume_ * surge * random.fraction()};
  }

  const lockstep::Candle& candle() const { return candle_; }

 private:
  static double wick(Random& random) { return lockstep::greater(random.between(-0.2, 1), 0); }

  lockstep::Candle candle_;
  double usual_volume_ = 0;
  double volatility_ = 0.01;
  double drift_ = 0;
};

/// Generates a column's next value, which may look like a rate, a score, a flag or a price.
inline double next_in_column(double value, Random& random) {
  if (random.chance(0.5)) return value;
  if (random.chance(0.3)) return lockstep::round_down(random.between(-1, 3));
  return random.between(-1, 1) * random.magnitude(1e-5, 1e6);
}

/// A position that opens and closes at random. It ignores the strategy's orders, so that the code
/// for open positions runs even if entries are rare.
class SyntheticPosition {
 public:
  explicit SyntheticPosition(bool goes_short) : goes_short_(goes_short) {}

  const lockstep::Position<double>& at(const lockstep::Candle& candle, lockstep::Millis timeframe,
                                       Random& random) {
    const auto time = static_cast<double>(candle.time);
    if (random.chance(change_chance_)) {
      change_chance_ = random.magnitude(0.01, 1);
      if (position_.is_open()) {
        change(time, candle.open, random);
      } else {
        enter(time, candle.open, static_cast<double>(timeframe), random);
      }
    }
    position_.now = time + static_cast<double>(timeframe);
    return position_;
  }

 private:
  void enter(double time, double price, double timeframe, Random& random) {
    const bool was_waiting = position_.is_waiting();
    const double chosen_side = goes_short_ && random.chance(0.5) ? -1 : 1;
    if (!was_waiting) position_.signal_time = time - timeframe;
    if (!was_waiting && random.chance(0.3)) {
      position_.waiting = chosen_side;
      return;
    }
    position_.side = was_waiting ? position_.waiting : chosen_side;
    position_.waiting = 0;
    position_.by_limit = was_waiting ? 1 : 0;
    position_.quantity = random.magnitude(10, 1e6) / price;
    position_.entry_price = price;
    position_.entry_time = time;
    position_.entries = 1;
  }

  void change(double time, double price, Random& random) {
    if (random.chance(0.4)) {
      position_.entry_price = (position_.entry_price + price) / 2;
      position_.quantity *= 2;
      position_.entries += 1;
      return;
    }
    const double profit = position_.side * position_.quantity * (price - position_.entry_price);
    position_ = {};
    position_.last_exit_time = time;
    position_.last_profit = profit;
  }

  lockstep::Position<double> position_;
  double change_chance_ = 0.1;
  bool goes_short_;
};

}  // namespace lockstep_probe
