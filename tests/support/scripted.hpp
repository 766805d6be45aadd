// Runs a lambda as the strategy, through the real loop.
#pragma once

#include <functional>

#include "strategy/strategy.hpp"
#include "support/rough.hpp"

namespace lockstep::test {

struct Close {
  const Context& candle;
  const Position<double>& position;
  LongShortOrders<double>& orders;

  bool is(Millis index) const { return candle.time == hour(index); }
};

using Script = std::function<void(const Close&)>;

inline constexpr AccountSettings costless{
    .cash = 1000, .maker_fee = 0, .taker_fee = 0, .slippage = 0};

/// Rows before `first` only warm up.
Run play_script(const Market& market, const AccountSettings& terms, const Script& script,
                std::size_t first = 0);

struct Prices {
  double open;
  double high = open;
  double low = open;
  double close = open;
};

/// Hourly candles with these prices, each with a volume of 100.
Series hourly(const std::vector<Prices>& prices, const std::string& pair = "A");

inline Run play_script(const std::vector<Prices>& prices, const Script& script,
                       const AccountSettings& terms = costless) {
  return play_script(Market({hourly(prices)}, millis_per_hour), terms, script);
}

}  // namespace lockstep::test
