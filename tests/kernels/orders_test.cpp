// Tests shorts, limits, sizes and costs against docs/fills.md, with figures worked out on paper.
#include "backtest/market/inputs.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

using enum ExitReason;

void buy_first(const Close& close) { close.orders.enter_long(close.is(0)); }

void bid_95_for_two_candles(const Close& close) {
  close.orders.enter_long(close.is(0));
  close.orders.limit(95, 2);
  close.orders.protect(0.1, 0.1);
}

}  // namespace

TEST_CASE("a short sells low and buys back high by the slippage, and gains as the price falls") {
  const AccountSettings terms{.cash = 989.8, .maker_fee = 0, .taker_fee = 0.01, .slippage = 0.02};
  const auto script = [](const Close& close) {
    close.orders.enter_short(close.is(0));
    close.orders.exit(close.is(2));
  };
  const Run run = play_script({{100}, {100}, {120}, {50}}, script, terms);
  const Trade& trade = run.trades.at(0);
  CHECK(trade.side == -1);
  CHECK(trade.entry_price == about(98));
  CHECK(trade.quantity == about(10));
  CHECK(trade.exit_price == about(51));
  CHECK(trade.profit == about(470 - 9.8 - 5.1));
  CHECK(run.summary.max_drawdown == about((220 + 9.8) / 989.8));
}

TEST_CASE("a short's levels mirror a long's") {
  const auto [candle, reason, price] = GENERATE(table<Prices, ExitReason, double>({
      {{100, 125, 100}, stop, 125},
      {{100, 100, 50}, end_of_data, 100},
      {{100, 100, 49}, target, 50},
      {{100, 130, 40}, stop, 125},
      {{140}, stop, 140},
      {{30}, target, 30},
  }));
  const Run run = play_script({{100}, {100}, candle}, [](const Close& close) {
    close.orders.enter_short(close.is(0));
    close.orders.protect(0.25, 0.5);
  });
  CHECK(run.trades.at(0).reason == reason);
  CHECK(run.trades.at(0).exit_price == price);
}

TEST_CASE("a short's proceeds and stake cannot be spent on another pair") {
  const Market market({hourly({{100}, {100}, {100}}), hourly({{10}, {10}, {10}}, "B")},
                      millis_per_hour);
  const Run run = play_script(market, costless, [](const Close& close) {
    close.orders.enter_short(close.is(0) && close.candle.close == 100);
    close.orders.enter_long(close.is(1) && close.candle.close == 10);
  });
  CHECK(run.trades.at(1).quantity == about(50));
}

TEST_CASE("a reversal is an exit and then an entry, and both sides at once are neither") {
  const Run run = play_script({{100}, {100}, {150}, {150}, {120}}, [](const Close& close) {
    close.orders.enter_long(close.is(0) || close.is(2), Tag{0});
    close.orders.enter_short(close.is(1) || close.is(2), Tag{1});
  });
  REQUIRE(run.trades.size() == 2);
  CHECK(run.trades[0].exit_time == hour(2));
  CHECK(run.trades[1].entry_time == hour(2));
  CHECK(run.trades[1].entry_tag == 1);
  CHECK(run.summary.final_equity == about(1500 + 10 * 30));
}

TEST_CASE("on a long-only account a short signal closes a long, and opens nothing") {
  AccountSettings terms = costless;
  terms.long_only = true;
  const auto script = [](const Close& close) {
    close.orders.enter_long(close.is(0));
    close.orders.enter_short(close.is(1) || close.is(2));
  };
  const Run run = play_script({{100}, {100}, {150}, {150}, {120}}, script, terms);
  CHECK(run.trades.size() == 1);
  CHECK(run.summary.final_equity == about(1500));
}

TEST_CASE("a limit entry fills below its price until it expires") {
  const auto [second, third, fourth, price] = GENERATE(table<Prices, Prices, Prices, double>({
      {{100, 100, 95}, {100}, {100}, 0},
      {{100, 100, 94}, {100}, {100}, 95},
      {{100}, {92}, {92}, 92},
      {{100}, {100}, {90}, 0},
  }));
  const Run run = play_script({{100}, second, third, fourth}, bid_95_for_two_candles);
  REQUIRE(run.trades.size() == (price > 0 ? 1 : 0));
  if (price == 0) return;
  CHECK(run.trades[0].entry_price == price);
  CHECK(run.trades[0].quantity == about(1000.0 / 95));
}

TEST_CASE("on a limit entry's candle its stop can trigger and its target cannot") {
  CHECK(play_script({{100}, {100, 200, 94}}, bid_95_for_two_candles).trades.at(0).reason ==
        end_of_data);
  CHECK(play_script({{100}, {100, 200, 80}}, bid_95_for_two_candles).trades.at(0).exit_price ==
        about(85.5));
}

TEST_CASE("a limit entry pays the maker fee, holds its slot, and is called off by an exit") {
  AccountSettings terms = costless;
  terms.max_open = 1;
  terms.maker_fee = 0.25;
  const bool called_off = GENERATE(false, true);
  const Market market({hourly({{100}, {100}, {100, 100, 70}}), hourly({{10}, {10}, {10}}, "B")},
                      millis_per_hour);
  const Run run = play_script(market, terms, [&](const Close& close) {
    if (close.candle.close == 10) {
      close.orders.enter_long(close.is(1));
      return;
    }
    CHECK(close.position.is_waiting() == close.is(1));
    close.orders.enter_long(close.is(0));
    close.orders.limit(80, 5);
    close.orders.exit(called_off && close.is(1));
  });
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].pair == (called_off ? 1 : 0));
  CHECK(run.trades[0].fees == about(called_off ? 0 : 200));
}

TEST_CASE("a limit entry or a target that crosses the market at the open pays the taker fee") {
  AccountSettings terms = costless;
  terms.stake = 101;
  terms.taker_fee = 0.01;
  const auto [entered, left, fees] = GENERATE(table<Prices, Prices, double>({
      {{101, 101, 99}, {105, 111, 105}, 0},
      {{100, 100, 99}, {105, 111, 105}, 1},
      {{98}, {105, 111, 105}, 0.98},
      {{101, 101, 99}, {120}, 1.2},
  }));
  const auto script = [](const Close& close) {
    buy_first(close);
    close.orders.limit(100);
    close.orders.target_at(110);
  };
  const Trade trade = play_script({{100}, entered, left}, script, terms).trades.at(0);
  CHECK(trade.quantity == about(1));
  CHECK(trade.reason == target);
  CHECK(trade.fees == about(fees));
}

TEST_CASE("an addition with a limit rests, and fills at no worse a price") {
  // One unit is held from 100, and as much again is bid for at 80.
  const auto [stop_price, candle, quantity, reason] =
      GENERATE(table<double, Prices, double, ExitReason>({
          {50, {100, 100, 80}, 1, end_of_data},
          {50, {100, 100, 79}, 2.25, end_of_data},
          {50, {100, 100, 40}, 2.25, stop},
          {90, {100, 100, 40}, 1, stop},
          {50, {100, 130, 79}, 1, target},
      }));
  AccountSettings terms = costless;
  terms.stake = 100;
  terms.max_open = 1;
  const auto script = [&](const Close& close) {
    close.orders.enter_long(close.is(0) || close.is(4));
    close.orders.add(close.is(1));
    if (close.is(1)) close.orders.limit(80, 2);
    close.orders.stop_at(stop_price);
    close.orders.target_at(120);
    CHECK(close.position.is_waiting() == close.is(2));
    if (close.is(2)) CHECK(close.position.signal_time == static_cast<double>(hour(0)));
  };
  const Run run = play_script({{100}, {100}, {100}, candle, {100}, {100}}, script, terms);
  const Trade& trade = run.trades.at(0);
  CHECK(trade.quantity == about(quantity));
  CHECK(trade.entry_price == about(quantity == 1 ? 100 : 200 / 2.25));
  CHECK(trade.reason == reason);
  // The slot is free again once the position has closed.
  CHECK(run.trades.size() == (reason == end_of_data ? 1 : 2));
}

TEST_CASE("an entry is sized by a fraction of equity, or by the way to its stop") {
  const auto quantity = [](double size, double risk, double stop_price) {
    const Run run = play_script({{100}, {100}}, [&](const Close& close) {
      buy_first(close);
      if (size != 0) close.orders.size(size);
      if (risk != 0) close.orders.risk(risk);
      close.orders.stop_at(stop_price);
    });
    return run.trades.empty() ? -run.summary.skipped_entries : run.trades[0].quantity;
  };
  CHECK(quantity(0.3, 0, 0) == about(3));
  CHECK(quantity(5, 0, 0) == about(10));
  CHECK(quantity(0, 0.01, 95) == about(2));
  CHECK(quantity(0.1, 0.01, 95) == about(1));
  CHECK(quantity(0, 0.01, 99.9) == about(10));
  CHECK(quantity(0, 0.01, 0) == -1);
  CHECK(quantity(0, 0, 101) == -1);
  CHECK(quantity(undefined, 0, 0) == -1);
}

TEST_CASE("additions and partial exits make one trade at weighted prices") {
  const Run run = play_script({{100}, {100}, {50}, {80}, {120}}, [](const Close& close) {
    buy_first(close);
    close.orders.size(0.2);
    close.orders.add(close.is(1));
    close.orders.reduce(close.is(2), 0.25, Tag{0});
    close.orders.exit(close.is(3), Tag{1});
    if (close.is(3)) {
      CHECK(close.position.quantity == about(4.5));
      CHECK(close.position.entry_price == about(400.0 / 6));
      CHECK(close.position.entries == 2);
      CHECK(close.position.minutes_held() == 180);
    }
  });
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].quantity == about(6));
  CHECK(run.trades[0].exit_price == about(110));
  CHECK(run.trades[0].profit == about(260));
  CHECK(run.trades[0].exit_tag == 1);
}

TEST_CASE("half the spread is paid on each side, and liquidity caps an entry") {
  AccountSettings terms = costless;
  terms.spread = 0.02;
  terms.slippage = 0.005;
  terms.liquidity = 0.04;
  const Trade trade = play_script({{100}, {100}}, buy_first, terms).trades.at(0);
  CHECK(trade.entry_price == about(101 * 1.005));
  CHECK(trade.exit_price == about(99 * 0.995));
  CHECK(trade.quantity == about(4));
}

TEST_CASE("holding costs its yearly rate of the value at entry") {
  AccountSettings terms = costless;
  terms.long_holding_cost = 0.08766;
  terms.short_holding_cost = 0.8766;
  const bool is_short = GENERATE(false, true);
  const auto script = [&](const Close& close) {
    close.orders.enter_long(close.is(0) && !is_short);
    close.orders.enter_short(close.is(0) && is_short);
    close.orders.exit(close.is(3));
  };
  // The position is held for three of a year's 8,766 hours.
  const Run run = play_script({{100}, {100}, {110}, {110}, {100}}, script, terms);
  CHECK(run.trades.at(0).fees == about(is_short ? 0.3 : 0.03));
  CHECK(run.summary.final_equity == about(is_short ? 999.7 : 999.97));
}

TEST_CASE("holding costs reach equity while the position is open") {
  AccountSettings terms = costless;
  terms.long_holding_cost = 87.66;
  terms.leverage = GENERATE(0, 1);
  // An hour costs 10, and on margin a night 240.16. The price makes up for it only at the end.
  std::vector<Prices> prices(31, {100});
  prices.back() = {200};
  CHECK(play_script(prices, buy_first, terms).summary.max_drawdown ==
        about(terms.on_margin() ? 87.66 / 365 : 0.29));
}

TEST_CASE("finer candles tell that a target came first, if they span the same range") {
  const double finer_low = GENERATE(80.0, 85.0);
  Market market({hourly({{100}, {100, 120, 80, 90}})}, millis_per_hour);
  const Series finer{
      "A",
      {{hour(1), 100, 120, 100, 105}, {hour(1) + 30 * millis_per_minute, 105, 105, finer_low, 90}}};
  CHECK(attach_details(market, std::vector{finer}) == (finer_low == 80 ? 1 : 2));
  const Run run = play_script(market, costless, [](const Close& close) {
    buy_first(close);
    close.orders.protect(0.1, 0.1);
  });
  CHECK(run.trades.at(0).reason == (finer_low == 80 ? target : stop));
}

}  // namespace lockstep::test
