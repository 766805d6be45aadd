// A replay in the words of OANDA v20: REST replies and the lines of its price stream. No I/O.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "exchange/transport/message.hpp"
#include "simulator/oanda/matching/refusal.hpp"
#include "simulator/replay/replay.hpp"

namespace lockstep::sim::oanda {

/// The replay as one request wants to see it.
class MarketView {
 public:
  /// `replay` must outlive it.
  MarketView(const Replay& replay, const HttpRequest& request, double spread);

  /// Gives the pairs that the request names. Throws a Refusal for one that is not replayed.
  std::vector<int> pairs(bool all_by_default) const;

  Json instruments() const;
  Json candles(std::string_view instrument, Millis now) const;
  Json pricing(const ReplayTime& clock) const;

  /// Gives null before the pair's first price.
  Json price(int pair) const;
  Json heartbeat(Millis now) const;

  /// False in a hole of the pair's candles, which stands for a weekend or a break.
  static bool is_open(const Replay& replay, int pair);

 private:
  struct Window {
    Millis from = 0;
    Millis to = 0;
    std::size_t count = 0;
    bool takes_latest = false;
  };

  std::string parameter(std::string_view name, std::string_view by_default = {}) const;
  Window window(Millis now, Millis timeframe) const;
  Millis length_asked() const;
  std::function<Millis(Millis)> aligner(Millis length) const;
  int pair_named(std::string_view instrument) const;
  std::string time_text(Millis time) const;
  std::string price_text(int pair, double price) const;
  Json candle_json(int pair, const Candle& candle, bool is_complete) const;

  const Replay* replay_;
  TextMap query_;
  bool wants_unix_times_;
  double spread_;
};

}  // namespace lockstep::sim::oanda
