#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "backtest/market/inputs.hpp"
#include "backtest/report/csv.hpp"
#include "backtest/report/html/chart_data.hpp"
#include "backtest/report/text.hpp"
#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

using PriceRows = std::vector<std::vector<double>>;

constexpr Millis day(Millis count) { return hour(24 * (24 + count)); }  // Day 0 is 25 January.

/// Makes daily candles. Each row is an open, high, low and close, or one price for all four, or
/// empty for a missing candle.
Series daily(const std::string& pair, const PriceRows& all) {
  Series series{pair};
  for (Millis index = 0; index < std::ssize(all); ++index) {
    std::vector<double> prices = all[index];
    if (prices.empty()) continue;
    prices.resize(4, prices.front());
    series.candles.push_back({day(index), prices[0], prices[1], prices[2], prices[3]});
  }
  return series;
}

Analysis analyse(const StrategyChoice& strategy, const Market& market,
                 const AccountSettings& terms = {}, std::size_t first_row = 0) {
  const Job job = market.job(terms, first_row, market.rows());
  return {strategy, market, job, backtest(strategy, job, {}), true};
}

/// With a stop of 10% and a target of 20%, ema_cross(2, 3) buys 100 at 100 on day 4 and sells at
/// its target on day 7, then buys 60 at 200 on day 10 and is stopped on day 11. From day 4 on its
/// equity is 10200, 11000, 9680, 12000, 12000, 12000, 11700, 10800 and 10800.
struct TwoTrades {
  Market market{{daily("A/USD", {{30},
                                 {20},
                                 {10},
                                 {100},
                                 {100, 104, 97, 102},
                                 {102, 110, 100, 110},
                                 {110, 111, 94, 96.8},
                                 {99, 125, 92, 121},
                                 {50},
                                 {200},
                                 {200, 210, 190, 195},
                                 {195, 220, 170, 175},
                                 {175}})},
                millis_per_day};
  Analysis analysis =
      analyse(ema_cross(2, 3, 0.1, 0.2), market, {.maker_fee = 0, .taker_fee = 0, .slippage = 0});
};

void check_figures(const Json& json, const std::map<std::string, double>& expected) {
  for (const auto& [name, value] : expected) {
    CAPTURE(name);
    CHECK(json.at(name).get<double>() == about(value));
  }
}

double sum_of(const Json& rows, const char* name) {
  double sum = 0;
  for (const Json& row : rows) sum += row.at(name).get<double>();
  return sum;
}

std::string written(void (*write)(std::ostream&, const Analysis&), const Analysis& analysis) {
  std::ostringstream out;
  write(out, analysis);
  return out.str();
}

}  // namespace

TEST_CASE("a report's figures follow their definitions") {
  const TwoTrades run;
  const Json figures = overview_json(overview_of(run.analysis))["analysis"];
  check_figures(figures, {{"buy_and_hold_return", 175.0 / 30 - 1},
                          {"buy_and_hold_max_drawdown", 2.0 / 3},
                          {"max_drawdown_seconds", 2 * 86'400},
                          {"longest_drawdown_seconds", 3 * 86'400},
                          {"exposure", 6.0 / 13},
                          {"mean_mfe", (0.2 + 0.05) / 2},
                          {"mean_mae", (0.08 + 0.1) / 2},
                          {"worst_mae", 0.1},
                          {"mean_seconds_held", 2 * 86'400},
                          {"mean_win", 2000},
                          {"mean_loss", -1200},
                          {"mean_r", 0.5},
                          {"best_r", 2},
                          {"worst_r", -1}});
  CHECK(figures["deepest_drawdown"] == Json{{"peak", "2024-01-31T00:00:00Z"},
                                            {"trough", "2024-02-01T00:00:00Z"},
                                            {"recovery", "2024-02-02T00:00:00Z"}});
}

TEST_CASE("a month has the trades that closed in it, and its own change in equity") {
  const TwoTrades run;
  const Json by = overview_json(overview_of(run.analysis))["by"];
  REQUIRE(by["month"].size() == 2);
  CHECK(by["month"][0]["month"] == "2024-01");
  CHECK(by["month"][0]["win_rate"].is_null());
  check_figures(by["month"][0],
                {{"trades", 0}, {"return", -0.032}, {"buy_and_hold_return", 96.8 / 30 - 1}});
  check_figures(by["month"][1], {{"trades", 2},
                                 {"win_rate", 0.5},
                                 {"profit", 800},
                                 {"expectancy", 400},
                                 {"profit_factor", 2000.0 / 1200},
                                 {"return", 10'800.0 / 9680 - 1},
                                 {"buy_and_hold_return", 175 / 96.8 - 1}});
  CHECK(by["exit_reason"][0]["exit_reason"] == "stop");
  check_figures(by["exit_reason"][0], {{"profit", -1200}, {"mean_r", -1}});
  CHECK((by["side"].empty() && by["entry_tag"].empty() && by["exit_tag"].empty()));
}

TEST_CASE("the terminal shows a report's figures in their units") {
  const TwoTrades run;
  std::string text = describe_overview(overview_of(run.analysis));
  const auto doubled =
      std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; });
  text.erase(doubled.begin(), doubled.end());
  CHECK_THAT(text, has("Final equity 10800.00") && has("Max drawdown 12.00%") &&
                       has("Longest drawdown 3d 0h") && has("Exposure 46.15%") &&
                       has("\ntarget 1 100.00% 2000.00 2000.00 - 2.00 0.00\n") &&
                       has("made up on 2024-02-02") && !has("Entry tag"));
}

TEST_CASE("a report of no trades has nulls, and no zeros, for what they would tell") {
  const Market market({daily("A", {{10}})}, millis_per_day);
  const Json json = overview_json(overview_of(analyse(ema_cross(2, 3), market)));
  for (const char* name : {"mean_r", "best_r", "mean_mfe", "mean_win", "deepest_drawdown"}) {
    CHECK(json["analysis"].at(name).is_null());
  }
  check_figures(json["analysis"], {{"exposure", 0}, {"longest_drawdown_seconds", 0}});
  CHECK(json["by"]["exit_reason"].empty());
}

TEST_CASE("an excursion counts only the prices that came while the trade was open") {
  const Market market(
      {daily("A", {{100, 130, 90, 105}, {}, {105, 110, 95, 100}, {80, 150, 50, 120}}),
       daily("B", {{1}, {1}, {1}, {1}})},
      millis_per_day);
  using Reason = ExitReason;
  const auto [side, entry, exit_day, exit, reason, favourable, adverse] =
      GENERATE(table<double, double, Millis, double, Reason, double, double>({
          {1, 100, 3, 80, Reason::signal, 30, 20},        // The exit's candle counts only its open.
          {1, 100, 3, 120, Reason::end_of_data, 50, 50},  // The last candle counts in full.
          {1, 92, 2, 105, Reason::signal, 13, 2},         // A limit entry: 130 may precede it.
          {1, 95, 0, 91, Reason::stop, 0, 4},             // The open came before this entry too.
          {1, 100, 0, 120, Reason::target, 20, 10},       // 90 may have come before the target.
          {-1, 100, 2, 105, Reason::signal, 10, 30},
          {-1, 125, 2, 105, Reason::signal, 20, 5},
      }));
  const Excursion excursion = excursion_of({.entry_time = day(0),
                                            .exit_time = day(exit_day),
                                            .entry_price = entry,
                                            .exit_price = exit,
                                            .reason = reason,
                                            .side = side,
                                            .exit_step = reason == Reason::signal ? 0 : 1},
                                           market);
  CHECK(excursion.favourable == about(favourable / entry));
  CHECK(excursion.adverse == about(adverse / entry));
}

TEST_CASE("finer candles tell what a trade's last candle reached before its exit") {
  Market market({hourly({{100}, {100}, {100, 108, 70, 90}})}, millis_per_hour);
  const Series finer{"A",
                     {{hour(2), 100, 104, 97, 100},
                      {hour(2) + 20 * millis_per_minute, 100, 106, 85, 90},
                      {hour(2) + 40 * millis_per_minute, 90, 108, 70, 90}}};
  attach_details(market, std::vector{finer});
  const auto [stop, target, favourable, adverse] =
      GENERATE(table<double, double, double, double>({{0.1, 0, 0.04, 0.1}, {0, 0.05, 0.05, 0.15}}));
  const Run run = play_script(market, costless, [&](const Close& close) {
    close.orders.enter_long(close.is(0));
    close.orders.protect(stop, target);
  });
  const Excursion excursion = excursion_of(run.trades.at(0), market);
  CHECK(excursion.favourable == about(favourable));
  CHECK(excursion.adverse == about(adverse));
}

TEST_CASE("buy-and-hold keeps a late pair's share in cash, and its last close through a hole") {
  const Market market({daily("A", {{1}, {10, 12, 10, 12}, {}, {5}}),
                       daily("B", {{}, {}, {20, 30, 20, 30}, {40}}), daily("gone", {{7}})},
                      millis_per_day);
  const BuyAndHold held = buy_and_hold(market, 1, 300);
  REQUIRE(held.equity.size() == 3);
  CHECK(held.equity[0] == about(120 + 100 + 100));
  CHECK(held.equity[1] == about(120 + 150 + 100));
  CHECK(held.equity[2] == about(50 + 200 + 100));
  CHECK(held.pair_returns[1] == about(1));
  CHECK(!is_defined(held.pair_returns[2]));
}

TEST_CASE("exposure counts a candle once, and not one that was left at its open") {
  const Market market({daily("A", PriceRows(10, {1}))}, millis_per_day);
  const std::vector<Trade> trades{
      {.entry_time = day(2), .exit_time = day(5)},
      {.entry_time = day(3), .exit_time = day(4), .reason = ExitReason::stop},
      {.entry_time = day(9), .exit_time = day(9), .reason = ExitReason::end_of_data}};
  CHECK(exposure(trades, market, 2) == 4.0 / 8);
}

TEST_CASE("every table of a report adds up to the loop's own sums") {
  const Market market({rough_series(1, "A", 2000, 0.05), rough_series(2, "B", 1500)},
                      millis_per_hour);
  for (const StrategyModule& module : bundled_strategies()) {
    CAPTURE(module.name);
    const Analysis analysis = analyse(StrategyChoice::of(module), market, {}, 100);
    const Metrics& metrics = analysis.result.metrics;
    REQUIRE(metrics.trades > 0);
    CHECK(analysis.curves.equity.back() == metrics.final_equity);
    CHECK(std::ranges::max(analysis.falls) == metrics.max_drawdown);

    const Json by = overview_json(overview_of(analysis))["by"];
    CHECK(by["side"].size() == (module.goes_short ? 2 : 0));
    CHECK(by["entry_tag"].empty() == module.tags.empty());
    for (const Json& rows : by) {
      if (rows.empty()) continue;
      CHECK(sum_of(rows, "trades") == metrics.trades);
      CHECK(sum_of(rows, "profit") == about(metrics.final_equity - 10'000));
      CHECK(sum_of(rows, "fees") == about(metrics.fees));
    }
    double growth = 1;
    for (const Json& month : by["month"]) growth *= 1 + month["return"].get<double>();
    CHECK(growth == about(1 + metrics.total_return));
  }
}

TEST_CASE("the trades file adds R, MFE and MAE, and the traces file has a row a candle") {
  const TwoTrades run;
  CHECK_THAT(written(write_trades_csv, run.analysis),
             has(",exit_reason,entry_tag,exit_tag,r_multiple,mfe,mae\n"
                 "A/USD,long,2024-01-29T00:00:00Z,2024-02-01T00:00:00Z,100,120,100,0,2000,target,"
                 ",,2,0.2,0.08\n"));
  const std::string traces = written(write_traces_csv, run.analysis);
  CHECK_THAT(traces, has("time,pair,close,equity,fast,slow\n"
                         "2024-01-25T00:00:00Z,A/USD,30,10000,,\n"
                         "2024-01-26T00:00:00Z,A/USD,20,10000,25,\n"
                         "2024-01-27T00:00:00Z,A/USD,10,10000,15,20\n") &&
                         has("2024-01-30T00:00:00Z,A/USD,110,11000,"));
  CHECK(std::ranges::count(traces, '\n') == 1 + 13);
}

TEST_CASE("names and tags stay text in a spreadsheet") {
  StrategyModule module = *StrategyChoice::named("trend_pyramid").module;
  const std::array tags{"@in", "+half", "-out;1"};
  const std::array traces{"=A1", "close"};
  module.tags = tags;
  module.traces = traces;
  const Market market({rough_series(1, "=SUM(1,\"2\")", 500)}, millis_per_hour);
  const Analysis analysis = analyse(StrategyChoice::of(module), market);
  CHECK_THAT(written(write_trades_csv, analysis),
             has("\n\"'=SUM(1,\"\"2\"\")\",long,") && has(",\"'@in\",\"'-out;1\","));
  CHECK_THAT(written(write_traces_csv, analysis),
             has("equity,\"'=A1\",trace_close\n") && has("Z,\"'=SUM(1,\"\"2\"\")\","));
}

TEST_CASE("an RSI gets its own chart, even beside a price of about 50") {
  Series series{"A"};
  for (int index = 0; index < 500; ++index) {
    const double price = 50 + std::sin(index) + std::sin(index / 7.0);
    series.candles.push_back({hour(index), price, price + 0.1, price - 0.1, price});
  }
  const Market market({series}, millis_per_hour);
  const Analysis analysis = analyse(StrategyChoice::named("band_reversion"), market);
  CHECK(follows_price(analysis, 0));
  CHECK(follows_price(analysis, 1));
  CHECK(!follows_price(analysis, 2));
}

}  // namespace lockstep::test
