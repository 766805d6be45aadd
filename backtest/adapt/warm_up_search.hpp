// Doubles a warm-up until more history would change no decision.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "backtest/adapt/warm_up_trial.hpp"
#include "base/time/time.hpp"

namespace lockstep {

/// The most warm-up candles, summed over all pairs. It bounds the requests, the memory and the time
/// that a start takes.
inline constexpr std::size_t default_warmup_limit = 1'000'000;

/// The longest warm-up that keeps all `pairs` together within `limit` candles.
Millis longest_warmup(std::size_t limit, std::size_t pairs, Millis timeframe);

/// Decides which length of warm-up to try next. It does no I/O, so that its caller can fetch
/// candles between the trials.
class WarmUpSearch {
 public:
  struct Bounds {
    Millis least = 0;  ///< The first length tried, even if it exceeds the other two bounds.
    Millis limit = 0;
    Millis available = end_of_time;  ///< How far back the candles go, where that is known.
  };
  enum class Outcome : std::uint8_t { searching, enough, lacks_candles, at_limit };

  explicit WarmUpSearch(const Bounds& bounds) : bounds_(bounds), length_(bounds.least) {}

  Outcome outcome() const { return outcome_; }
  /// The length to try next or, once the search has ended, the length to use.
  Millis length() const { return length_; }
  /// Takes each pair's trial of length(), and then ends the search or doubles the length.
  void take(std::vector<WarmUpTrial> trials);

  /// Returns a sentence on why the warm-up is too short, or an empty one if it is enough. `source`
  /// names where the candles came from.
  std::string shortfall(std::span<const std::string> pairs, std::string_view source) const;

 private:
  Bounds bounds_;
  Millis length_;
  Outcome outcome_ = Outcome::searching;
  std::vector<WarmUpTrial> trials_;
};

/// The past candles that a round or a warm-up may read.
struct History {
  Millis first = 0;  ///< The open of the oldest candle.
  Millis timeframe = 0;
  /// The candles that open in [from, to), with their extras, and with no pair weighted.
  std::function<Market(Millis from, Millis to)> between;
};

/// Returns the warm-up before `start` that a WarmUpSearch finds in `history`. It is at least
/// takeover_warmup(), and grows no further than default_warmup_limit allows.
Millis find_warmup(const StrategyChoice& strategy, const AccountSettings& terms,
                   const History& history, Millis start);

}  // namespace lockstep
