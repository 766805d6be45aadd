// Holds each signal's live trade against the backtest's, and keeps the account of their difference.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "base/json_fwd.hpp"
#include "daemon/evaluation/attribution/story.hpp"
#include "daemon/evaluation/reruns.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// One signal's trade on each side that has closed one.
struct Case {
  std::optional<NamedTrade> backtest;  ///< As the next, with promotions on time.
  std::optional<NamedTrade> informed;  ///< As the next, with the columns' late values.
  std::optional<NamedTrade> revised;   ///< On revised candles.
  std::optional<NamedTrade> followed;  ///< On the candles and epochs that the daemon had.
  std::optional<NamedTrade> live;
  Anchor anchor;
  std::vector<CauseStep> steps;  ///< From `followed` to `live`. None until they are known.
  bool is_settled = false;
  std::string published;  ///< A digest of its row in the journal.

  /// On both sides, and equal in times, prices and reason.
  bool identical() const;
  /// From `backtest` to `live`.
  std::vector<CauseStep> all_steps() const;
  /// When the last of its trades closed, or nothing if it has none.
  std::optional<Millis> closed() const;
};

struct Alignment {
  std::int64_t matched = 0;
  std::int64_t identical = 0;
  std::int64_t live_only = 0;
  std::int64_t backtest_only = 0;
  std::int64_t waiting = 0;
  double live_profit = 0;
  double backtest_profit = 0;
  std::map<std::string, double> causes;

  void count(const Case& settled);
  /// Less what limits, guards and operators did, or a pause would feed the gap that caused it.
  double unintended_gap() const;
  Json json() const;
};

struct TradeAttribution {
  /// A case stays while a revised candle could still change it.
  std::map<Signal, Case> cases;
  Alignment retired;

  using Side = std::optional<NamedTrade> Case::*;
  void file(Side side, std::span<const NamedTrade> trades);
  /// Forgets that side's trades that closed in candles from `time` on.
  void rewind(Side side, Millis time);

  /// Explains what has closed, and returns the matches that are new or have changed. `open` has the
  /// signals that the daemon or `followed` still hold, and `open_elsewhere` those of the others.
  std::vector<EvaluationRecord::Match> settle(const ReplayContext& bench,
                                              const std::set<Signal>& open,
                                              const std::set<Signal>& open_elsewhere);
  /// Those that were settled by candles before `time`.
  void retire(Millis time);
  Alignment totals() const;
};

}  // namespace lockstep
