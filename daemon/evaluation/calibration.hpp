// What trading has really cost, from the latest fills.
#pragma once

#include <algorithm>
#include <map>

#include "backtest/market/cost_file.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// From the orders that filled in candles that opened before `time`.
MeasuredCosts measure_costs(JournalReader& journal, Millis timeframe, Millis time);

/// Candle fills are the assumed costs, so they have nothing to teach.
inline bool can_measure_costs(const Settings& settings) {
  return settings.fills != PaperFills::candle;
}

/// An outlook's own spread rests on the configured one.
inline double spread_under(const AccountSettings& calibrated, const PairEligibility& outlook) {
  return calibrated.estimate_spread ? std::max(calibrated.spread, outlook.spread)
                                    : calibrated.spread;
}

/// The costs that the backtest assumes. They change at fixed times and rest on earlier fills alone,
/// so they do not depend on when evaluations happen to run.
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
