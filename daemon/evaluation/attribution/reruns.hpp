// Makes one signal's trade again and again, from the daemon's own state, each time with one more
// of the journal's facts.
#pragma once

#include "daemon/evaluation/calibration.hpp"
#include "daemon/evaluation/replay/decision_check.hpp"
#include "daemon/journal/queries/evidence.hpp"

namespace lockstep {

struct Rerun {
  Cause cause = Cause::knock_on;  ///< This rerun has the facts of all causes up to this one.
  std::optional<Trade> trade;
  std::string remark;
};

struct ReplayContext {
  JournalReader& journal;
  std::span<const Epoch> epochs;
  Calibrator& costs;
  Millis end;                     ///< The close of the journal's last bar.
  std::int64_t last_payment = 0;  ///< The id of the latest that the live trades include.
  std::set<Millis> liquidations;  ///< The candles in which the followed backtest was liquidated.
};

/// Gives one rerun for each cause from knock_on to conversion, or none while any of their trades is
/// still open. `followed` is the shadow backtest's trade for this signal. That and the live trade
/// have both closed by `closed`.
std::vector<Rerun> rerun_trade(const ReplayContext& context, const Signal& signal,
                               const SignalSnapshot& snapshot,
                               const std::optional<NamedTrade>& followed, Millis closed);

}  // namespace lockstep
