// Tests the check that a constructor's arguments are named in the same order as `params`.
#include "backtest/compiler/diagnostics/arguments.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

using ArgumentNames = std::vector<std::string>;

TEST_CASE("an argument that is named after another parameter is found") {
  const auto [names, position, named_param] =
      GENERATE(table<ArgumentNames, std::size_t, std::size_t>(
          {{{"sell_rsi", "buy_rsi", "stop"}, 0, 1},
           {{"buy_rsi", "stop", "sell_rsi"}, 1, 2},
           {{"stop", "buy_rsi", "sell_rsi"}, 0, 2},
           {{"sell_rsi_", "_buy_rsi", "stop"}, 0, 1},
           {{"sellRsi", "buyRsi", "loss"}, 0, 1},
           {{"new_sell_rsi", "new_buy_rsi", "new_stop"}, 0, 1},
           {{"sell", "buy", "stop"}, 0, 1},
           {{"", "", "buy_rsi"}, 2, 0}}));
  CAPTURE(names);
  const auto found = find_misplaced(names, {"buy_rsi", "sell_rsi", "stop"});
  REQUIRE(found);
  CHECK(found->position == position);
  CHECK(found->named_param == named_param);
}

TEST_CASE("other names of arguments are free") {
  const auto [names, params] = GENERATE(
      table<ArgumentNames, ArgumentNames>({{{"fast", "slow"}, {"fast", "slow"}},
                                           {{"b", "a"}, {"fast", "slow"}},
                                           {{"", ""}, {"fast", "slow"}},
                                           {{}, {"fast", "slow"}},
                                           {{"fast_period", "period"}, {"period", "slow_period"}},
                                           {{"initial_stop", "trailing_stop"}, {"stop", "trail"}},
                                           {{"atr_multiple", "stop_period"}, {"stop", "atr"}},
                                           {{"n", "N"}, {"n", "N"}},
                                           {{"roi0", "roi1"}, {"roi_0", "roi_1"}}}));
  CAPTURE(names);
  CHECK(!find_misplaced(names, params));
}

}  // namespace lockstep::test
