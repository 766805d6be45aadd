// Measures what trading has really cost, from the latest fills.
#pragma once

#include <algorithm>
#include <map>

#include "backtest/market/cost_file.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// Uses the orders that filled in candles that opened before `time`.
MeasuredCosts measure_costs(JournalReader& journal, Millis timeframe, Millis time);

/// Paper fills on candles are made at the assumed costs, so there is nothing to measure in them.
inline bool can_measure_costs(const Settings& settings) {
  return settings.fills != PaperFills::candle;
}

/// Gives a pair's spread under calibrated costs. An estimated spread is never less than the
/// account's, which calibration may have raised.
inline double spread_under(const AccountSettings& calibrated, const PairEligibility& eligibility) {
  return calibrated.estimate_spread ? std::max(calibrated.spread, eligibility.spread)
                                    : calibrated.spread;
}

/// Gives the costs that the shadow backtests assume. They change at fixed times and rest on earlier
/// fills alone, so they do not depend on when evaluations happen to run.
class Calibrator {
 public:
  Calibrator(JournalReader& journal, Millis timeframe, bool is_on);

  AccountSettings terms_at(const AccountSettings& configured, Millis time);
  Millis next_change(Millis time) const {
    return is_on_ ? (time / period_ + 1) * period_ : end_of_time;
  }

 private:
  JournalReader* journal_;
  Millis timeframe_;
  Millis period_;
  bool is_on_;
  std::map<Millis, MeasuredCosts> by_period_;
};

}  // namespace lockstep
