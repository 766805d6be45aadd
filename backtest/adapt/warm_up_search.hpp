// Doubles a warm-up until more history would change no decision.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "backtest/adapt/warm_up_trial.hpp"
#include "base/time/time.hpp"

namespace lockstep {

/// In candles, over all pairs. It bounds the requests, the memory and the time of a start.
inline constexpr std::size_t default_warmup_limit = 1'000'000;

/// How long a warm-up may become under such a limit.
Millis longest_warmup(std::size_t limit, std::size_t pairs, Millis timeframe);

/// It has no I/O, so that its caller can fetch candles between the trials.
class WarmUpSearch {
 public:
  struct Bounds {
    Millis least = 0;  ///< It wins over the other two.
    Millis limit = 0;
    Millis available = end_of_time;  ///< How far back the candles go, where that is known.
  };
  enum class Outcome : std::uint8_t { searching, enough, lacks_candles, at_limit };

  explicit WarmUpSearch(const Bounds& bounds) : bounds_(bounds), length_(bounds.least) {}

  Outcome outcome() const { return outcome_; }
  /// The one to try next, and in the end the one to use.
  Millis length() const { return length_; }
  /// Takes the trials of that length.
  void take(std::vector<WarmUpTrial> trials);

  /// Why that is not enough, in a sentence, or nothing. `source` is what lacks the candles.
  std::string shortfall(std::span<const std::string> pairs, std::string_view source) const;

 private:
  Bounds bounds_;
  Millis length_;
  Outcome outcome_ = Outcome::searching;
  std::vector<WarmUpTrial> trials_;
};

struct History {
  Millis first = 0;  ///< The open of the oldest candle.
  Millis timeframe = 0;
  /// The candles that open in [from, to), with their extras, and with no pair weighted.
  std::function<Market(Millis from, Millis to)> between;
};

/// The warm-up before `start` that such a search finds in the history, from takeover_warmup() to
/// the default limit.
Millis find_warmup(const StrategyChoice& strategy, const AccountSettings& terms,
                   const History& history, Millis start);

}  // namespace lockstep
