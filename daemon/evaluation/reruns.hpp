// Makes one signal's trade again and again, from the daemon's own state, each time with one more
// of the journal's facts.
#pragma once

#include "daemon/evaluation/attribution/decision_check.hpp"
#include "daemon/evaluation/attribution/evidence.hpp"
#include "daemon/evaluation/calibration.hpp"

namespace lockstep {

struct Rerun {
  Cause cause = Cause::knock_on;  ///< The last of the facts that it has.
  std::optional<Trade> trade;
  std::string remark;
};

struct ReplayContext {
  JournalReader& journal;
  std::span<const Epoch> epochs;
  Calibrator& costs;
  Millis end;  ///< Of the journal's candles.
};

/// One for each cause from knock_on to fees, or none while any of them is still open. `followed` is
/// the free backtest's trade, and the trades of both sides have closed by `closed`.
std::vector<Rerun> rerun_trade(const ReplayContext& bench, const Signal& signal,
                               const Anchor& anchor, const std::optional<NamedTrade>& followed,
                               Millis closed);

}  // namespace lockstep
