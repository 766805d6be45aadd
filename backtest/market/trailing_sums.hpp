#pragma once

#include <deque>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

/// Keeps a sum for each pair over a trailing window of whole periods. Each total is added up afresh
/// in a fixed order, so its bits do not depend on when the counting began.
class TrailingSums {
 public:
  struct Total {
    double sum = 0;
    double count = 0;
  };

  TrailingSums(std::size_t pairs, Millis period, Millis window)
      : pairs_(pairs), period_(period), periods_((window + period - 1) / period) {}

  /// How far back a value can lie and still count in before().
  Millis reach() const { return (periods_ + 1) * period_; }

  void add(Millis time, std::size_t pair, double value) {
    const Millis index = time / period_;
    if (kept_.empty() || kept_.back().index != index)
      kept_.push_back({index, std::vector<Total>(pairs_)});
    while (kept_.front().index < index - periods_) kept_.pop_front();
    kept_.back().totals[pair].sum += value;
    kept_.back().totals[pair].count += 1;
  }

  /// Returns the pair's total over the window that ends where the period of `time` begins.
  Total before(Millis time, std::size_t pair) const {
    const Millis now = time / period_;
    Total total;
    for (const Period& period : kept_) {
      if (period.index < now - periods_ || period.index >= now) continue;
      total.sum += period.totals[pair].sum;
      total.count += period.totals[pair].count;
    }
    return total;
  }

 private:
  struct Period {
    Millis index;
    std::vector<Total> totals;
  };

  std::size_t pairs_;
  Millis period_;
  Millis periods_;
  std::deque<Period> kept_;
};

}  // namespace lockstep
