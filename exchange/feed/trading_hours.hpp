#pragma once

#include <algorithm>
#include <vector>

#include "base/time/time.hpp"
#include "exchange/core/market_events.hpp"

namespace lockstep {

/// When each pair's market was last closed, by the venue's own word.
class TradingHours {
 public:
  explicit TradingHours(std::size_t pairs) : pauses_(pairs) {}

  void observe(const MarketHours& news) {
    Pause& pause = pauses_.at(news.pair);
    pause = news.is_open ? Pause{pause.from, news.time} : Pause{news.time, end_of_time};
    hear(news.time);
  }

  /// The stream has come as far as `time`. A market may have opened since, with REST the first to
  /// show it.
  void hear(Millis time) { heard_ = std::max(heard_, time); }

  /// Whether the pair was closed for all of the candle, which then cannot exist.
  bool was_closed(std::size_t pair, Millis open, Millis close) const {
    return pauses_[pair].from < open && close <= std::min(pauses_[pair].until, heard_);
  }

  /// Whether every pair was closed for some of the candle.
  bool excuses(Millis open, Millis close) const {
    return std::ranges::all_of(
        pauses_, [&](const Pause& pause) { return pause.from < close && open < pause.until; });
  }

  bool is_closed(int pair) const { return pauses_[pair].until == end_of_time; }

  /// Gives 0 for a market that has not been seen to open.
  Millis opened_at(int pair) const { return is_closed(pair) ? 0 : pauses_[pair].until; }

 private:
  struct Pause {
    Millis from = 0;
    Millis until = 0;
  };

  std::vector<Pause> pauses_;
  Millis heard_ = 0;
};

}  // namespace lockstep
