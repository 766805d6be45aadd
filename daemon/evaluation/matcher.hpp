#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "base/json_fwd.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// One signal's trade on each side. At least one is there.
struct Match {
  std::optional<NamedTrade> live;
  std::optional<NamedTrade> backtest;

  /// On both sides, and equal in times, prices and reason.
  bool identical() const;
};

struct Alignment {
  std::int64_t matched = 0;
  std::int64_t identical = 0;
  std::int64_t live_only = 0;
  std::int64_t backtest_only = 0;
  double live_profit = 0;
  double backtest_profit = 0;
};

/// Pairs closed live trades with the backtest's, by the signal that opened them.
struct Matcher {
  Alignment totals;
  /// Closed on one side, and still open on the other.
  std::vector<NamedTrade> waiting_live;
  std::vector<NamedTrade> waiting_backtest;

  /// Takes the trades closed since the last call and what each side has open now. Returns the
  /// matches that this settles, oldest signal first.
  std::vector<Match> update(const std::vector<NamedTrade>& live,
                            const std::vector<NamedTrade>& backtest,
                            const std::set<Signal>& open_live,
                            const std::set<Signal>& open_backtest);
};

Json match_json(const Match& match);
Json alignment_json(const Matcher& matcher);

}  // namespace lockstep
