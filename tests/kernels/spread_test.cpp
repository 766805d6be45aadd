// Tests which side of the spread each order watches, by docs/fills.md, with figures worked out on
// paper.
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

/// The bid is 0.99 of the candle, and the ask 1.01.
constexpr AccountSettings wide_spread{
    .cash = 1000, .maker_fee = 0, .taker_fee = 0, .slippage = 0, .spread = 0.02};

}  // namespace

TEST_CASE("a long's stop and target watch the bid") {
  const auto [candle, reason, price] = GENERATE(table<Prices, ExitReason, double>({
      {{100, 100, 90.5}, ExitReason::stop, 90},
      {{100, 111, 100}, ExitReason::end_of_data, 99},
      {{100, 112, 100}, ExitReason::target, 110},
  }));
  const auto script = [](const Close& close) {
    close.orders.enter_long(close.is(0));
    close.orders.stop_at(90);
    close.orders.target_at(110);
  };
  const Trade trade = play_script({{100}, {100}, {100}, candle}, script, wide_spread).trades.at(0);
  CHECK(trade.reason == reason);
  CHECK(trade.exit_price == about(price));
}

TEST_CASE("a limit entry fills only once the ask has passed it") {
  const auto script = [](const Close& close) {
    close.orders.enter_long(close.is(0));
    close.orders.limit(95);
  };
  CHECK(play_script({{100}, {100, 100, 94.1}}, script, wide_spread).trades.empty());
  CHECK(play_script({{100}, {100, 100, 94}}, script, wide_spread).trades.at(0).entry_price == 95);
}

TEST_CASE("a stop within the spread of its entry fills at the bid") {
  const bool by_limit = GENERATE(false, true);
  const auto script = [&](const Close& close) {
    close.orders.enter_long(close.is(0));
    if (by_limit) close.orders.limit(90.9);
    close.orders.stop_loss(0.001);
  };
  const Trade trade = play_script({{100}, {100, 100, 80}}, script, wide_spread).trades.at(0);
  CHECK(trade.reason == ExitReason::stop);
  CHECK(trade.exit_price == about(by_limit ? 89.1 : 99));
}

}  // namespace lockstep::test
