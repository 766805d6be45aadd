// Tests what docs/fills.md says of an account whose equity reaches zero.
#include "backtest/run/metrics.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

void always_short(const Close& close) { close.orders.enter_short(true); }

}  // namespace

TEST_CASE("a short is closed out where it has lost the account, which then trades no more") {
  // The account is short ten units from 100.
  const auto [candle, price] = GENERATE(table<Prices, double>({
      {{150, 250, 150, 250}, 200},
      {{150, 250, 90, 90}, 200},
      {{300}, 300},
  }));
  const Market market({hourly({{100}, {100}, {150}, candle, {50}, {20}, {10}})}, millis_per_hour);
  const Run run = play_script(market, costless, always_short);
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].reason == ExitReason::closeout);
  CHECK(run.trades[0].exit_time == hour(3));
  CHECK(run.trades[0].exit_price == about(price));
  CHECK(run.summary.final_equity == about(2000 - 10 * price));
  CHECK(derive_metrics(run.summary, market.job(costless, 0, market.rows())).is_ruined());
}

TEST_CASE("ruin closes every pair, also one that has no candle") {
  Series absent = hourly({{10}, {10}, {10}, {10}, {1000}}, "B");
  absent.candles.erase(absent.candles.begin() + 2, absent.candles.begin() + 4);
  const Market market({hourly({{100}, {100}, {100, 400, 100}, {100}, {100}}), absent},
                      millis_per_hour);
  const Run run = play_script(market, costless, [](const Close& close) {
    close.orders.enter_short(close.candle.close == 100);
    close.orders.enter_long(close.candle.close == 10);
  });
  REQUIRE(run.trades.size() == 2);
  CHECK(run.trades[0].exit_price == about(300));
  CHECK(run.trades[1].exit_price == 10);
  CHECK(run.summary.final_equity <= 0);
}

TEST_CASE("the cost of holding can ruin a long") {
  AccountSettings terms = costless;
  terms.long_holding_cost = 87.66;
  std::vector<Prices> prices(110, {100});
  prices.back() = {1000};
  const Run run =
      play_script(prices, [](const Close& close) { close.orders.enter_long(true); }, terms);
  CHECK(run.trades.size() == 1);
  CHECK(run.trades.at(0).reason == ExitReason::closeout);
  CHECK(run.summary.final_equity <= 0);
}

TEST_CASE("a ruined account has no ratios") {
  Series series{"A"};
  for (const double price : {100, 100, 90, 150, 900, 2000, 4000}) {
    series.candles.push_back({hour(24 * std::ssize(series.candles)), price, price, price, price});
  }
  const Market market({series}, millis_per_day);
  const Run run = play_script(market, costless, always_short);
  const Metrics metrics = derive_metrics(run.summary, market.job(costless, 0, market.rows()));
  CHECK(metrics.total_return == about(-8));
  for (const double value :
       {metrics.sharpe, metrics.sortino, metrics.calmar, metrics.profit_factor, metrics.cagr}) {
    CHECK(!is_defined(value));
  }
}

}  // namespace lockstep::test
