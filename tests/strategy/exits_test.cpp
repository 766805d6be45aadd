// Tests the exit helpers through the real loop, with figures worked out on paper.
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

/// Enters at the second candle's open, and calls `pieces` at every close.
Trade trade_with(const std::vector<Prices>& prices, const Script& pieces, double side = 1,
                 const AccountSettings& terms = costless) {
  const auto script = [&](const Close& close) {
    close.orders.enter_long(close.is(0) && side > 0);
    close.orders.enter_short(close.is(0) && side < 0);
    pieces(close);
  };
  return play_script(prices, script, terms).trades.at(0);
}

}  // namespace

TEST_CASE("a trailing stop follows the best price from the next candle on") {
  TrailingStop<double> trail(0.1);
  const auto piece = [&](const Close& close) { trail(close.candle, close.orders); };
  SECTION("long") {
    const Trade trade = trade_with({{100}, {100, 150, 95, 140}, {140}, {140, 140, 100}}, piece);
    CHECK(trade.exit_time == hour(3));
    CHECK(trade.exit_price == about(135));
  }
  SECTION("short") {
    CHECK(trade_with({{100}, {100, 105, 50, 52}, {52, 70, 52}}, piece, -1).exit_price == about(55));
  }
  SECTION("and guards the entry's own candle") {
    CHECK(trade_with({{100}, {100, 100, 80}}, piece).exit_price == about(90));
  }
}

TEST_CASE("a trailing stop waits for its activation") {
  TrailingStop<double> trail(0.1, 0.25);
  const Trade trade = trade_with({{100}, {100, 120, 60}, {100, 130, 60, 120}, {120, 120, 60}},
                                 [&](const Close& close) { trail(close.candle, close.orders); });
  CHECK(trade.exit_time == hour(3));
  CHECK(trade.exit_price == about(117));
}

TEST_CASE("a trail does not pass to the entry that reverses its position") {
  TrailingStop<double> trail(0.5);
  const Run run = play_script({{100}, {100}, {100}, {100, 160, 100}}, [&](const Close& close) {
    close.orders.enter_long(close.is(0));
    close.orders.enter_short(close.is(1));
    trail(close.candle, close.orders);
  });
  CHECK(run.trades.at(1).exit_time == hour(3));
  CHECK(run.trades.at(1).exit_price == about(150));
}

TEST_CASE("a break-even stop gives back the fees and the slippage") {
  const double side = GENERATE(1.0, -1.0);
  BreakEven<double> break_even(0.1);
  const double best = 100 + side * 20;
  const Trade trade =
      trade_with({{100}, {100, 103, 97}, {best}, {best, 130, 70}},
                 [&](const Close& close) { break_even(close.candle, close.orders); }, side,
                 {.cash = 1000, .taker_fee = 0.002, .slippage = 0.001});
  CHECK(trade.reason == ExitReason::stop);
  CHECK(trade.exit_time == hour(3));
  CHECK(trade.profit == Approx(0.002).margin(0.0021));
}

TEST_CASE("an ATR stop keeps the range that it was entered with") {
  AtrStop<double> stop(2);
  const Trade trade =
      trade_with({{100}, {100}, {100, 100, 95}, {100, 100, 80}},
                 [&](const Close& close) { stop(close.is(0) ? 4 : 1, close.orders); });
  CHECK(trade.exit_price == about(92));
  CHECK(trade.risk == about(80));
}

TEST_CASE("an ATR stop takes the range of the entry that replaces a resting one") {
  const bool replaced = GENERATE(false, true);
  AtrStop<double> stop(1);
  const Run run =
      play_script({{100}, {100}, {100, 100, 89}, {100, 130, 10}}, [&](const Close& close) {
        close.orders.enter_long(close.is(0));
        if (close.is(0)) close.orders.limit(90, 5);
        close.orders.enter_short(replaced && close.is(1));
        stop(close.is(0) ? 20 : 2, close.orders);
      });
  CHECK(run.trades.at(0).exit_price == about(replaced ? 102 : 70));
}

TEST_CASE("freqtrade's ways of writing stops and ROI tables mean the same here") {
  const std::vector<Prices> prices{{100}, {100, 109, 96}, {100, 109, 94}, {101}, {99}};
  CHECK(trade_with(prices, [](const Close& close) { close.orders.stop_loss(-0.05); }).exit_price ==
        about(95));
  const TimeWeightedRoi<double, 3> falling({{240, 0.0}, {120, 0.02}, {0, 0.1}});
  CHECK(trade_with(prices, [&](const Close& close) { falling(close.orders); }).exit_price ==
        about(106));
  const RoiTable<double, 2> forced({{120, -1}, {0, 0.5}});
  CHECK(trade_with(prices, [&](const Close& close) { forced(close.orders); }).exit_price == 101);
}

TEST_CASE("an ROI table steps down, and a time-weighted one slides") {
  const std::vector<Prices> prices{{100}, {100, 109, 100}, {100, 109, 100}, {100, 109, 100}};
  const RoiTable<double, 2> table({{0, 0.1}, {120, 0.02}});
  const Trade stepped = trade_with(prices, [&](const Close& close) { table(close.orders); });
  CHECK(stepped.exit_time == hour(3));
  CHECK(stepped.exit_price == about(102));

  const TimeWeightedRoi<double, 2> line({{0, 0.1}, {120, 0.02}});
  const Trade slid = trade_with(prices, [&](const Close& close) { line(close.orders); });
  CHECK(slid.exit_time == hour(2));
  CHECK(slid.exit_price == about(106));
}

TEST_CASE("an ROI is a share of the stake after both fees") {
  const double side = GENERATE(1.0, -1.0);
  const double profit = GENERATE(0.0, 0.05);
  const RoiTable<double, 1> table({{0, profit}});
  const Trade trade =
      trade_with({{100}, {100, 120, 80}}, [&](const Close& close) { table(close.orders); }, side,
                 {.cash = 1000, .maker_fee = 0.004, .taker_fee = 0.01});
  CHECK(trade.profit == about(1000 * profit));
  CHECK((trade.profit == 0) == (profit == 0));
}

TEST_CASE("the nearest of several stops counts") {
  const Trade trade = trade_with({{100}, {100}, {100, 100, 10}}, [](const Close& close) {
    close.orders.stop_loss(0.2);
    close.orders.stop_at(85);
    close.orders.stop_at(undefined);
    close.orders.stop_loss(0);
  });
  CHECK(trade.exit_price == 85);
}

TEST_CASE("a position's level of 0 or less does not push out its other stop or target") {
  const double side = GENERATE(1.0, -1.0);
  const double none = GENERATE(0.0, -5.0);
  const auto helpers = [&](const Close& close) {
    close.orders.protect(0.05, 0.1);
    close.orders.position_stop(none);
    close.orders.position_target(none);
  };
  const auto exit_price = [&](double high, double low) {
    return trade_with({{100}, {100}, {100}, {100, high, low}, {100}}, helpers, side).exit_price;
  };
  CHECK(exit_price(130, 100) == about(side > 0 ? 110 : 105));
  CHECK(exit_price(100, 70) == about(side > 0 ? 95 : 90));
}

TEST_CASE("a stop that is no price keeps the last good one, and 0 takes it away") {
  const double side = GENERATE(1.0, -1.0);
  const double bad = GENERATE(-5.0, undefined, std::numeric_limits<double>::infinity(), 0.0);
  const double last = 100 - 40 * side;
  const Trade trade = trade_with(
      {{100},
       {100},
       {100},
       {100},
       {100},
       {100},
       {100, std::max(100.0, last), std::min(100.0, last), last}},
      [&](const Close& close) {
        // Nothing is near filling at the last good close, so the loop does not revise its plan
        // then.
        const double good = 100 - side * (close.is(2) ? 10 : 20);
        close.orders.stop_at(close.candle.time <= hour(2) ? good : bad);
      },
      side);
  CHECK(trade.exit_price == (bad == 0 ? last : 100 - 10 * side));
}

TEST_CASE("a stop of more than the whole price keeps the last good one") {
  const double fraction = GENERATE(2.0, 1.0, undefined);
  const Trade trade =
      trade_with({{100}, {100}, {100}, {100}, {100, 100, 60}}, [&](const Close& close) {
        close.orders.stop_loss(close.candle.time <= hour(1) ? 0.1 : fraction);
      });
  CHECK(trade.exit_price == about(90));
}

TEST_CASE("a time-out exits, and a cool-down follows a loss alone") {
  const double later = GENERATE(90.0, 110.0);
  const TimeOut<double> time_out(120);
  const CoolDown<double> cool_down(180);
  std::vector<Prices> prices(9, {later});
  prices[1] = {100};
  const Run run = play_script(prices, [&](const Close& close) {
    close.orders.enter_long(true);
    time_out(close.orders);
    cool_down(close.orders);
  });
  CHECK(run.trades.at(0).exit_time == hour(3));
  CHECK(run.trades.at(1).entry_time == hour(later < 100 ? 6 : 4));
}

}  // namespace lockstep::test
