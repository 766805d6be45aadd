#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "exchange/core/market_events.hpp"

namespace lockstep {

/// Works out when one perpetual's settlements must be asked for, and gives each out once. The
/// stream announces them, and only REST has their rates, some time after they happen. No I/O.
class FundingWatch {
 public:
  /// Settlements before `first` are not wanted. While a bar waits for a rate, it is asked for once
  /// in each `between_asks`.
  FundingWatch(Millis first, Millis timeframe, Millis between_asks)
      : timeframe_(timeframe),
        between_asks_(between_asks),
        wanted_from_(first),
        unknown_from_(first) {}

  /// A replay may settle at any time and its replies are final, whereas a real venue settles on the
  /// hour and publishes late.
  void set_replay(bool is_replay) { is_replay_ = is_replay; }
  /// Returns whether next_ask() may have become earlier.
  bool hear(const MarkPrice& mark);

  /// Where a request must start. It goes back to the latest settlement, so that one which was
  /// published late, or never announced, is still found.
  Millis wanted_from() const { return wanted_from_; }
  /// Takes the reply to a request that was sent at `asked_at`.
  void add_fetched(std::span<const FundingRate> settlements, Millis asked_at);

  /// Whether a bar that closes then need not wait for a settlement.
  bool is_known_to(Millis close) const;
  /// When to ask next, if a bar that closes at `waiting` is held back, or none is.
  std::optional<Millis> next_ask(std::optional<Millis> waiting) const;

  /// Gives out the settlements before `close` that no bar has had.
  std::vector<FundingRate> take(Millis close);
  /// The same, but each stays for take().
  std::vector<FundingRate> announce(Millis close);

 private:
  /// The first time at which there may be a settlement that was neither announced nor asked for.
  Millis first_unknown() const;
  /// How long the bar that ends at `close` waits for the rate that was due at `due`. If a request
  /// at this time does not find the rate, the bar goes without it.
  Millis waits_until(Millis due, Millis close) const;

  Millis timeframe_;
  Millis between_asks_;
  Millis wanted_from_;
  Millis unknown_from_;  ///< Each settlement before this has been announced or asked for.
  bool is_replay_ = false;
  Millis asked_at_ = 0;
  Millis announced_ = 0;  ///< The time of the next settlement, as the stream last gave it.
  /// The times of settlements that are expected, and have not been fetched.
  std::set<Millis> due_;
  std::vector<FundingRate> fetched_;
  Millis told_to_ = 0;
};

}  // namespace lockstep
