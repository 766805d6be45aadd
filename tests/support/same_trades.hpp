#pragma once

#include <vector>

#include "kernels/trade.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

/// Prices must be the very same doubles. Amounts may differ as sums do in another order.
inline void check_same_trades(const std::vector<Trade>& actual,
                              const std::vector<Trade>& expected) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t index = 0; index < actual.size(); ++index) {
    CAPTURE(index);
    const Trade& got = actual[index];
    const Trade& wanted = expected[index];
    REQUIRE(got.pair == wanted.pair);
    REQUIRE(got.entry_time == wanted.entry_time);
    REQUIRE(got.exit_time == wanted.exit_time);
    REQUIRE(got.reason == wanted.reason);
    REQUIRE(got.entry_price == wanted.entry_price);
    REQUIRE(got.exit_price == wanted.exit_price);
    REQUIRE(got.quantity == about(wanted.quantity));
    REQUIRE(got.fees == about(wanted.fees));
    REQUIRE(got.profit == about(wanted.profit));
  }
}

}  // namespace lockstep::test
