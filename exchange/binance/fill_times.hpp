#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep::binance {

/// The venue's time of each symbol's latest fill. It is the broker's bookmark, so that balances
/// which lag behind a fill from before a restart can be told from a real lack.
class FillTimes {
 public:
  FillTimes() = default;
  explicit FillTimes(std::string_view bookmark);

  /// Returns whether it is later than any so far.
  bool note(const std::string& symbol, Millis time);
  std::optional<Millis> latest(const std::string& symbol) const;
  std::string bookmark() const;

 private:
  std::map<std::string, Millis> times_;
};

}  // namespace lockstep::binance
