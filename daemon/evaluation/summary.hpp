// The findings of an evaluation on which the daemon acts. Its whole result is JSON, which is only
// stored and shown.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <boost/describe/class.hpp>

#include "base/json_fwd.hpp"
#include "daemon/config/config.hpp"
#include "daemon/engine/causes/cause.hpp"

namespace lockstep {

/// The totals of the comparison of live trades with the backtest's.
struct Alignment {
  std::int64_t matched = 0;
  std::int64_t identical = 0;
  std::int64_t live_only = 0;
  std::int64_t backtest_only = 0;
  double live_profit = 0;
  double backtest_profit = 0;
  std::map<std::string, double> causes;  ///< Each Cause's part of the gap, by its name.

  double gap() const { return live_profit - backtest_profit; }
  double amount_of(Cause cause) const;
  /// The gap without what limits, guards and operators did. Otherwise a guard's pause would widen
  /// the gap that tripped it.
  double unintended_gap() const;
  /// The causes that are more than rounding in an account of that size, the largest first.
  std::vector<std::pair<std::string, double>> ranked_causes(double cash) const;

  /// `waiting` is the number of trades whose comparison is not finished.
  Json json(std::int64_t waiting) const;
  static Alignment from_json(const Json& json);
};
BOOST_DESCRIBE_STRUCT(Alignment, (),
                      (matched, identical, live_only, backtest_only, live_profit, backtest_profit,
                       causes))

LOCKSTEP_NAMED_ENUM(GuardKind, mismatch, gap, drawdown);

struct GuardVerdict {
  GuardKind kind = GuardKind::mismatch;
  GuardAction action = GuardAction::off;
  double value = 0;
  double limit = 0;
  bool is_tripped = false;
  bool is_new = false;  ///< It has tripped in this evaluation, so its action is due.
  std::string text;     ///< Why it has tripped, or empty.
};

Json guards_json(const std::vector<GuardVerdict>& guards);

struct EvaluationSummary {
  std::int64_t id = 0;
  Millis last_candle = 0;
  Alignment alignment;
  std::int64_t decisions_checked = 0;
  std::int64_t mismatches = 0;
  std::int64_t revised_candles = 0;
  std::vector<GuardVerdict> guards;
  std::string backend_name;

  /// Whether the daemon and the backtest have decided differently within the guards' window.
  bool has_recent_mismatch() const;

  /// Reads the result that an earlier run has left in the journal.
  static EvaluationSummary from_json(const Json& result);
};

}  // namespace lockstep
