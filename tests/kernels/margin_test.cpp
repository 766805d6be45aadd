// Tests margin accounts and bid and ask candles against docs/margin.md, with figures worked out on
// paper.
#include "backtest/market/sides.hpp"
#include "base/time/time.hpp"
#include "base/time/time_zone.hpp"
#include "data/conversion.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

AccountSettings leveraged(double leverage) {
  AccountSettings terms = costless;
  terms.leverage = leverage;
  return terms;
}

Script enter_first(double side, double stop = 0) {
  return [=](const Close& close) {
    close.orders.enter_long(close.is(0) && side > 0);
    close.orders.enter_short(close.is(0) && side < 0);
    close.orders.protect(stop, 0);
  };
}

}  // namespace

TEST_CASE("leverage multiplies the stake, and leaves a risk as it is") {
  const double side = GENERATE(1, -1);
  const Run run = play_script({{100}, {100}, {101}, {100.5}}, enter_first(side), leveraged(10));
  CHECK(run.trades.at(0).quantity == about(100));
  CHECK(run.summary.final_equity == about(1000 + side * 50));
  CHECK(run.summary.max_drawdown == about(side > 0 ? 50.0 / 1100 : 0.1));

  const Run risked = play_script(
      {{100}, {100}, {100, 101, 99}},
      [&](const Close& close) {
        enter_first(side, 0.005)(close);
        close.orders.risk(0.02);
      },
      leveraged(10));
  CHECK(risked.trades.at(0).quantity == about(40));
  CHECK(risked.summary.final_equity == about(980));
}

TEST_CASE("an account is closed out where its equity is half of its margin") {
  // With 100 units, the close-out price p solves 1000 + 100 (p - 100) = 0.05 * 100 p. For a short
  // the left side is 1000 - 100 (p - 100).
  const auto [side, stop, candle, reason, price] =
      GENERATE(table<double, double, Prices, ExitReason, double>({
          {1, 0, {100, 100, 94}, ExitReason::closeout, 9000.0 / 95},
          {1, 0, {100, 100, 95}, ExitReason::end_of_data, 100},
          {1, 0, {80}, ExitReason::closeout, 80},
          {1, 0.04, {100, 100, 50}, ExitReason::stop, 96},
          {1, 0.2, {100, 100, 50}, ExitReason::closeout, 9000.0 / 95},
          {-1, 0, {100, 106, 100}, ExitReason::closeout, 11'000.0 / 105},
      }));
  const Run run =
      play_script({{100}, {100}, {100}, candle, {100}}, enter_first(side, stop), leveraged(10));
  CHECK(run.trades.at(0).reason == reason);
  CHECK(run.trades.at(0).exit_price == about(price));
}

TEST_CASE("one pair's loss closes the other out too") {
  // With 50 units of each, the close-out price p solves 1000 + 50 (p - 100) = 0.05 * 50 (p + 100).
  const Market market({hourly({{100}, {100}, {100}, {100, 100, 80}, {100}}),
                       hourly({{100}, {100}, {100}, {100}, {100}}, "B")},
                      millis_per_hour);
  const Run run = play_script(market, leveraged(10), enter_first(1));
  CHECK(run.trades.at(0).exit_price == about(4250 / 47.5));
  CHECK(run.trades.at(1).reason == ExitReason::closeout);
  CHECK(run.trades.at(1).exit_time == hour(3));
}

TEST_CASE("nights begin at 17:00 in New York") {
  const TimeZone new_york("America/New_York");
  std::size_t wrong = 0;
  for (Millis day = *parse_time("2007-01-01") / millis_per_day;
       day < *parse_time("2037-01-01") / millis_per_day; ++day) {
    const Millis five_pm = new_york.in_utc(day * millis_per_day + 17 * millis_per_hour)->earlier;
    wrong += rollovers_by(five_pm - 1) == day && rollovers_by(five_pm) == day + 1 ? 0 : 1;
  }
  CHECK(wrong == 0);

  AccountSettings terms = leveraged(2);
  terms.long_holding_cost = 0.365;
  terms.short_holding_cost = -0.0365;
  // The first candle opens at midnight UTC in winter, so the 22nd closes at 17:00 in New York.
  CHECK(play_script(std::vector<Prices>(21, {100}), enter_first(1), terms).summary.fees == 0);
  CHECK(play_script(std::vector<Prices>(22, {100}), enter_first(1), terms).summary.fees ==
        about(2));
  CHECK(play_script(std::vector<Prices>(47, {100}), enter_first(-1), terms).summary.fees ==
        about(-0.4));
}

TEST_CASE("only the profit is converted, at the close before") {
  Market market({hourly({{100}, {100}, {110}, {110}}, "XAU/USD")}, millis_per_hour);
  const std::vector euro{hourly({{1.25}, {1.25}, {2}, {4}}, "EUR/USD")};
  market.extras.rates = Conversion(market.pairs(), "EUR").follow(market, euro);
  const Run run = play_script(market, leveraged(1), enter_first(1));
  // 1000 EUR are 1250 USD, and a gain of 125 USD is 62.5 EUR.
  CHECK(run.trades.at(0).quantity == about(12.5));
  CHECK(run.summary.final_equity == about(1062.5));
  CHECK(run.summary.max_drawdown == about(37.5 / 1100));

  market.extras.rates = Conversion(market.pairs(), "EUR").follow(market, std::vector<Series>(1));
  CHECK(play_script(market, leveraged(1), enter_first(1)).summary.skipped_entries == 1);
}

TEST_CASE("a long buys at the ask and is stopped by the bid, and a short the other way") {
  Market market({hourly({{100}, {100}, {100}, {100, 101.5, 98.5}, {100}})}, millis_per_hour);
  const std::vector bids{hourly({{99}, {99}, {99}, {99, 100.5, 96}, {99}})};
  const std::vector asks{hourly({{101}, {101}, {101}, {101, 102, 99.5}})};
  CHECK(attach_sides(market, bids, asks, 0.04) == 1);
  const Trade bought = play_script(market, costless, enter_first(1, 0.04)).trades.at(0);
  CHECK(bought.entry_price == 101);
  CHECK(bought.exit_price == about(96.96));
  const Trade sold = play_script(market, costless, enter_first(-1, 0.04)).trades.at(0);
  CHECK(sold.entry_price == 99);
  CHECK(sold.reason == ExitReason::end_of_data);
  CHECK(sold.exit_price == about(102));
}

}  // namespace lockstep::test
