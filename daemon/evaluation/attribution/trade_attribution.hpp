// Compares each signal's live trade with the backtest's, and splits their difference among causes.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "daemon/evaluation/attribution/cause_step.hpp"
#include "daemon/evaluation/attribution/reruns.hpp"
#include "daemon/evaluation/summary.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// One signal's trade, as the daemon and each of the shadow backtests closed it. From `backtest` to
/// `live`, each side differs from the next in one kind of fact.
struct TradeComparison {
  std::optional<NamedTrade> backtest;  ///< Like `informed`, but with every promotion on time.
  std::optional<NamedTrade> informed;  ///< Like `revised`, but with the columns' late values.
  std::optional<NamedTrade> revised;   ///< Like `followed`, but on the venue's corrected candles.
  std::optional<NamedTrade> followed;  ///< A backtest on the daemon's own candles and epochs.
  std::optional<NamedTrade> live;
  SignalSnapshot anchor;         ///< The reruns start from this. It is cleared once they are done.
  std::vector<CauseStep> steps;  ///< They lead from `followed` to `live`, once they are known.
  bool is_settled = false;
  std::string published;  ///< A digest of its row in the journal.

  /// Whether `live` and `backtest` both exist, with equal times, prices and exit reason.
  bool identical() const;
  /// The steps that lead from `backtest` to `live`.
  std::vector<CauseStep> all_steps() const;
  /// When the last of its trades closed, or nothing if it has none.
  std::optional<Millis> closed() const;
};

struct TradeAttribution {
  /// A comparison stays here while a revised candle could still change it.
  std::map<Signal, TradeComparison> cases;
  Alignment retired;  ///< The totals of the comparisons that have left `cases`.

  using Side = std::optional<NamedTrade> TradeComparison::*;
  /// Puts each trade on that side of its signal's comparison.
  void file(Side side, std::span<const NamedTrade> trades);
  /// The id of the oldest live trade in `cases`, or `otherwise` if that is less.
  std::int64_t first_live_trade(std::int64_t otherwise) const;
  /// The candles in which the trades of `followed` in `cases` were liquidated.
  std::set<Millis> followed_liquidations() const;
  /// Takes in the payments that have been booked on a live trade since it was filed.
  void amend(const NamedTrade& live);
  /// Forgets that side's trades that closed in candles from `time` on.
  void rewind(Side side, Millis time);

  /// Explains what has closed, and returns the matches that are new or have changed. `open` has the
  /// signals that the daemon or `followed` still hold, and `open_elsewhere` those of the other
  /// sides.
  std::vector<EvaluationRecord::Match> settle(const ReplayContext& context,
                                              const std::set<Signal>& open,
                                              const std::set<Signal>& open_elsewhere);
  /// Moves the comparisons that were settled by candles before `time` into `retired`.
  void retire(Millis time);
  Alignment totals() const;
  /// How many trades are closed on one side, and not yet settled.
  std::int64_t waiting() const;
};

}  // namespace lockstep
