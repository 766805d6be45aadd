// Backtests of perpetuals, as users run them.
#include <fmt/format.h>

#include "base/time/time.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/rough.hpp"

namespace lockstep::test {
namespace {

/// Holds a position from the open at `from` to the open at `until`, both in hours since 1970.
Words holding(const std::string& from, const std::string& until, int side, double quantity) {
  const auto hours = [](const std::string& time) {
    return parse_time(time).value() / millis_per_hour;
  };
  const std::string strategy = LOCKSTEP_SOURCE "/tests/strategies/holder.hpp";
  return {"--strategy", strategy,
          "--backend",  "scalar",
          "--set",      fmt::format("from={}", hours(from)),
          "--set",      fmt::format("until={}", hours(until)),
          "--set",      fmt::format("side={}", side),
          "--lot",      fmt::to_string(quantity),
          "--fee",      "0",
          "--slippage", "0"};
}

/// A perpetual's files under freqtrade's names, with funding every eight hours.
struct PerpetualFiles {
  explicit PerpetualFiles(int funded_hours = 600) {
    scratch.write_candles("A_USDT_USDT-1h-mark.csv", candles);
    std::string rates = "timestamp,rate\n";
    for (int at = 0; at < funded_hours; at += 8) rates += fmt::format("{},0.001\n", hour(at));
    if (funded_hours > 0) scratch.write("A_USDT_USDT-1h-funding_rate.csv", rates);
  }

  Words backtest(const Words& flags = {}) const {
    return Words{"backtest", "--data", file} + flags;
  }

  Scratch scratch;
  std::vector<Candle> candles = walking_series(1, 600, {.volatility = 0.01}).candles;
  std::string file = scratch.write_candles("A_USDT_USDT-1h-futures.csv", candles);
};

void check_refused(const Words& command, const std::string& reason) {
  const Outcome outcome = run_program(command);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, has(reason));
}

}  // namespace

TEST_CASE("real funding adds up to the sums worked out in fractions") {
  const auto folder = outside_data("data/market/binance_perpetuals");
  if (!folder) return;
  // XTZ goes from every eight hours to hourly, and then to every four.
  const auto [coin, from, until, side, quantity, stake, funding] =
      GENERATE(table<std::string, std::string, std::string, int, double, std::string, double>({
          {"BTC", "2023-12-31T23:00Z", "2024-01-01T17:00Z", 1, 1, "60000", -41.786589},
          {"BTC", "2023-12-31T23:00Z", "2024-12-31T23:00Z", 1, 1, "60000", -8176.361840},
          {"XTZ", "2025-07-20T01:00Z", "2025-07-23T01:00Z", -1, 10'000, "12000", -371.816363},
      }));
  const Scratch scratch;
  const Json result = run_for_json(
      Words{"backtest", "--data", fmt::format("{}/{}_USDT_USDT-1h-futures.csv.gz", *folder, coin),
            "--cash", "100000", "--stake", stake, "--trades", scratch / "trades.csv"} +
      holding(from, until, side, quantity));
  const CsvRow trade = read_csv(scratch / "trades.csv").at(0);
  CHECK(std::stod(trade.at("quantity")) == quantity);
  CHECK(std::stod(trade.at("funding")) == Approx(funding).epsilon(0).margin(1e-6));
  CHECK(result["analysis"]["funding"] == std::stod(trade.at("funding")));
}

TEST_CASE("a real spike of the last price liquidates nothing while the mark stays away") {
  const auto folder = outside_data("data/market/binance_perpetuals");
  if (!folder) return;
  const Scratch scratch;
  const std::string candles = *folder + "/BTC_USDT_USDT-1h-futures.csv.gz";
  const Words command = Words{"backtest",
                              "--data",
                              candles,
                              "--leverage",
                              "5",
                              "--to",
                              "2021-08-01",
                              "--tiers",
                              *outside_data("data/perpetuals/leverage-tiers-2026-11.json"),
                              "--traces",
                              scratch / "traces.csv"} +
                        holding("2021-07-26T01:00Z", "2021-07-26T02:00Z", -1, 1);
  CHECK(run_for_json(command)["exit_reasons"]["signal"] == 1);
  const std::vector<CsvRow> rows = read_csv(scratch / "traces.csv");
  const auto held =
      std::ranges::find_if(rows, [](const CsvRow& row) { return !row.at("liquidation").empty(); });
  REQUIRE(held != rows.end());
  CHECK(std::stod(held->at("liquidation")) == Approx(43'908.047809).epsilon(0).margin(1e-6));
  CHECK(run_for_json(command + Words{"--mark", candles})["exit_reasons"]["liquidation"] == 1);
}

TEST_CASE("a perpetual's funding and marks are found beside it, and its result can be repeated") {
  const PerpetualFiles files;
  const std::string margin = GENERATE("isolated", "cross");
  const Json result = run_for_json(
      files.backtest({"--margin", margin, "--liquidation-fee", "0.005", "--leverage", "20",
                      "--stake", "3000", "--trades", files.scratch / "trades.csv"}));
  CHECK(result["terms"]["margin"] == margin);
  CHECK(result["terms"]["liquidation_fee"] == 0.005);
  CHECK_THAT(to_text(result["warnings"]), has("a maintenance margin of 2.5%"));
  double expected = 0;
  for (const CsvRow& trade : read_csv(files.scratch / "trades.csv")) {
    for (const Candle& candle : files.candles) {
      const bool is_held = parse_time(trade.at("entry_time")) < candle.time &&
                           candle.time <= parse_time(trade.at("exit_time"));
      if (is_held && candle.time % (8 * millis_per_hour) == 0)
        expected -= std::stod(trade.at("quantity")) * candle.open * 0.001;
    }
  }
  CHECK(expected < 0);
  CHECK(result["analysis"]["funding"].get<double>() == about(expected));
  CHECK(result["analysis"]["liquidations"] == result["exit_reasons"]["liquidation"]);

  const std::string saved = files.scratch.write("result.json", to_text(result));
  CHECK(run_for_json({"rerun", saved})["rerun"]["same"] == true);
  files.scratch.write("A_USDT_USDT-1h-funding_rate.csv", "timestamp,rate\n1704067200000,0\n");
  check_refused({"rerun", saved}, "funding_rate.csv");
}

TEST_CASE("a result from the store is repeated after the store has grown") {
  const PerpetualFiles files;
  const Words store{"--store", files.scratch / "store"};
  const Words import = Words{"data", "import", files.file} + store;
  REQUIRE(run_program(import + Words{"--to", "2024-01-15"}).status == 0);
  const Json result = run_for_json(Words{"backtest", "--pairs", "A/USDT:USDT"} + store);
  CHECK(result["digest"] == run_for_json(files.backtest({"--to", "2024-01-15"}))["digest"]);
  REQUIRE(run_program(import).status == 0);
  CHECK(run_for_json({"rerun", files.scratch.write("result.json",
                                                   to_text(result))})["rerun"]["same"] == true);
}

TEST_CASE("a perpetual without its funding is refused, unless the user goes without") {
  const PerpetualFiles bare(0);
  check_refused(bare.backtest(), "--no-funding");
  check_refused(bare.backtest({"--funding", bare.scratch.write("empty.csv", "timestamp,rate\n")}),
                "empty.csv has no funding rates");
  const Json without = run_for_json(bare.backtest({"--no-funding"}));
  CHECK_THAT(to_text(without["warnings"]), has("funding is left out"));
  CHECK(run_for_json({"rerun", bare.scratch.write("result.json",
                                                  to_text(without))})["rerun"]["same"] == true);
  CHECK(run_for_json(PerpetualFiles().backtest({"--no-funding"}))["digest"] == without["digest"]);

  check_refused(PerpetualFiles(300).backtest(), "longest from 2024-01-13T16:00");
  std::string daily = "timestamp,rate\n";
  for (int at = 16; at < 600; at += 24) daily += fmt::format("{},0.001\n", hour(at));
  check_refused(
      bare.backtest({"--timeframe", "1d", "--funding", bare.scratch.write("rates.csv", daily)}),
      "lacks funding");
  CHECK_THAT(to_text(run_for_json(PerpetualFiles(570).backtest())["warnings"]),
             has("pays none there"));
  CHECK(run_for_json(PerpetualFiles().backtest())["warnings"].empty());
}

TEST_CASE("options that do not fit perpetuals, or fit only them, are refused") {
  const PerpetualFiles files;
  const std::string spot = files.scratch.write_candles("B_USDT-1h.csv", files.candles);
  const std::string tiers = files.scratch.write(
      "tiers.json",
      R"([{"symbol":"AUSDT","brackets":[{"bracket":1,"initialLeverage":10,"notionalCap":1000000,)"
      R"("notionalFloor":0,"maintMarginRatio":0.05,"cum":0}]}])");
  check_refused(files.backtest({"--data", spot}), "cannot share an account");
  check_refused({"backtest", "--data",
                 files.scratch.write_candles("B_USD_BTC-1h-futures.csv", files.candles)},
                "only linear");
  std::vector<Candle> marks = files.candles;
  for (Candle& mark : marks) mark = {mark.time, 1e6, 1e6, 1e6, 1e6};
  check_refused(files.backtest({"--mark", files.scratch.write_candles("marks.csv", marks)}),
                "the right file");
  check_refused(files.backtest({"--leverage", "2.5"}), "whole number");
  check_refused(files.backtest({"--leverage", "11", "--tiers", tiers}), "at most 10");
  check_refused(files.backtest({"--margin", "portfolio"}), "isolated");
  check_refused(files.backtest({"--long-holding-cost", "0.1"}), "pay funding");
  check_refused(files.backtest({"--currency", "USDT"}), "settles in");
  check_refused({"backtest", "--data", spot, "--margin", "cross"}, "is for perpetuals");
  for (const Words& flag : {Words{"--tiers", tiers}, Words{"--funding", spot},
                            Words{"--mark", spot}, Words{"--no-funding"}})
    check_refused(Words{"backtest", "--data", spot} + flag, "are for perpetuals");
  for (const Words& command :
       {Words{"backtest", "--data", spot}, Words{"sweep", "--data", spot, "--grid", "fast=2:3"},
        Words{"demo", "--data", spot}})
    check_refused(command + Words{"--liquidation-fee", "0.005"},
                  "--liquidation-fee is for perpetuals");
}

TEST_CASE("searches, walk-forward analysis and Monte Carlo pay funding too") {
  const PerpetualFiles files;
  const Words command = GENERATE(Words{"sweep", "--grid", "fast=2:9"},
                                 Words{"optimize", "--space", "fast=2:20", "--trials", "8"},
                                 Words{"walkforward", "--space", "fast=2:20", "--trials", "8",
                                       "--train", "10d", "--test", "5d"},
                                 Words{"montecarlo", "--paths", "20"},
                                 Words{"montecarlo", "--paths", "20", "--model", "gbm"});
  const Words run = command + Words{"--data", files.file, "--leverage", "3"};
  CHECK(run_for_json(run)["digest"] != run_for_json(run + Words{"--no-funding"})["digest"]);
}

}  // namespace lockstep::test
