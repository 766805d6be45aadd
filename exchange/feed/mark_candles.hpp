#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "exchange/core/market_events.hpp"

namespace lockstep {

/// A stream of marks that is silent for longer than this has had a break.
inline constexpr Millis longest_mark_silence = 5 * millis_per_second;

/// One perpetual's mark candles, built from its stream or fetched. No I/O.
class MarkCandles {
 public:
  explicit MarkCandles(Millis timeframe) : timeframe_(timeframe) {}

  /// Adds a price to the candle that opens at `open`. The first one after a break spoils its
  /// candle, as the high or the low may have been missed.
  void add_price(const MarkPrice& mark, Millis open, bool follows_break);
  /// Takes all that the venue has of the candles that open before `to`.
  void add_fetched(std::span<const Candle> candles, Millis to);

  /// Whether each candle that opens from `first` to `last` was heard whole, or has been asked for.
  bool is_known(Millis first, Millis last) const;
  /// What it has of the candles that open from `from` up to, but not including, `to`.
  std::vector<Candle> between(Millis from, Millis to) const;
  /// Gives the candle, and forgets it and the earlier ones. Where the venue had none, this is the
  /// part that was heard.
  std::optional<Candle> take(Millis open);

 private:
  struct Built {
    Candle candle;
    Millis last_heard = 0;
    bool is_unbroken = false;
  };

  Millis timeframe_;
  Millis fetched_to_ = 0;
  std::map<Millis, Built> candles_;
};

}  // namespace lockstep
