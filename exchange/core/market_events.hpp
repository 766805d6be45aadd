// Market data as the daemon sees it, whatever the venue. A pair is its place in the daemon's list.
#pragma once

#include <optional>
#include <vector>

#include "base/time/time.hpp"
#include "kernels/model/account_settings.hpp"
#include "kernels/model/contract_cell.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// A perpetual's mark prices and funding during one candle.
struct ContractBar {
  std::optional<Candle> mark;  ///< Empty where the venue has none.
  /// The settlements from the candle's open up to, but not including, its close. One that the
  /// venue published minutes late, or that fell between two bars, comes in the next bar instead.
  std::vector<FundingRate> funding;
  /// The marks between the bar before and this one, when no pair had a candle. Oldest first.
  std::vector<Candle> skipped_marks;
};

/// The candles of all pairs that opened at one time and have closed.
struct Bar {
  Millis time = 0;
  std::vector<std::optional<Candle>> candles;  ///< [pair]; empty where the venue has a hole.
  Millis age = 0;            ///< Market time from the bar's close to its delivery.
  bool recovered = false;    ///< The stream missed some candles, and so perhaps some quotes.
  bool interrupted = false;  ///< The daemon was not connected for the whole of the bar.

  std::vector<ContractBar> contracts;  ///< [pair]; empty unless the pairs are perpetuals.

  // The daemon fills these in. They are one row of MarketExtras.
  std::vector<Candle> others;
  std::vector<double> columns;
  std::vector<PairEligibility> eligibility;
  std::vector<ContractCell> cells;
};

struct Quote {
  int pair = 0;
  double bid = 0;
  double ask = 0;
  // The feed adds these two.
  Millis candle = 0;       ///< The open of the candle that is forming.
  Millis into_candle = 0;  ///< Market time since that open, or since the market opened within it.
};

/// A perpetual's latest mark price, by which it is liquidated.
struct MarkPrice {
  int pair = 0;
  double price = 0;
  Millis time = 0;
  Millis next_funding = 0;
  Millis candle = 0;  ///< The open of the candle that is forming. The feed adds it.
};

/// The pair has no bid or no ask, as happens around a listing or a halt.
struct EmptyBook {
  int pair = 0;
};

/// The pair's market has closed or opened, as it does for a weekend or a daily break.
struct MarketHours {
  int pair = 0;
  bool is_open = true;
  Millis time = 0;
};

/// The stream has told of every opening before this time. Needed only while a market is closed.
struct StreamTime {
  Millis time = 0;
};

/// Whether a signal or a price of this age is too old to trade on.
constexpr bool is_late(Millis age, Millis timeframe) {
  return age >= timeframe || age >= millis_per_minute;
}

struct ClosedCandle {
  int pair = 0;
  Candle candle;
};

/// Only a simulated venue sends this: all that happened before `now` has been sent.
struct ReplayStep {
  Millis now = 0;
  bool last = false;
};

struct MarketClock {
  Millis now = 0;
  bool replay = false;
  double speed = 1;  ///< Market time per wall time. 0 is a replay that waits for acknowledgements.
};

}  // namespace lockstep
