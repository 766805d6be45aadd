// What a strategy declares of its candles, in each command.
#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/declared.hpp"

namespace lockstep::test {

TEST_CASE("a declared timeframe is the default of every run, whose result has the notes") {
  const DeclaredRuns runs;
  const auto [name, more] = GENERATE(table<std::string, Words>({{"backtest", {}},
                                                                {"sweep", {"--grid", "period=2:3"}},
                                                                {"optimize", {"--trials", "8"}},
                                                                {"walkforward", {"--trials", "8"}},
                                                                {"montecarlo", {"--paths", "4"}}}));
  CAPTURE(name);
  const Json result = run_for_json(runs.command(name, more));
  CHECK(result["timeframe"] == "4h");
  CHECK(result["candles"] == 300);
  CHECK(result["warnings"][0] == "its stop moves at the close");
}

TEST_CASE("a strategy that asks for it has its gaps filled, also when it is run again") {
  DeclaredRuns runs;
  std::vector<Candle> candles = rough_series(2, "", 400).candles;
  candles.erase(candles.begin() + 100, candles.begin() + 140);
  runs.data = runs.folder.write_candles("ETH_USDT-1h.csv", candles);
  const Json result = run_for_json(runs.command("backtest"));
  CHECK(result["candles"] == 100);
  CHECK(run_for_json(
            {"rerun", runs.folder.write("result.json", to_text(result))})["rerun"]["same"] == true);
}

TEST_CASE("only a finer timeframe that divides the declared one is taken, and said") {
  const DeclaredRuns runs;
  const Json finer = run_for_json(runs.command("backtest", {"--timeframe", "2h"}));
  CHECK(finer["candles"] == 600);
  CHECK_THAT(finer["warnings"][1], has("builds its own 4h candles from these 2h ones"));
  for (const std::string length : {"3h", "8h"}) {
    CHECK_THAT(refusal_of(runs.command("backtest", {"--timeframe", length})),
               has("--timeframe: Declared is written for 4h candles, and cannot run on " + length));
  }
}

TEST_CASE("candles that are too coarse, or in another currency, are refused") {
  DeclaredRuns runs;
  std::vector<Candle> candles = rough_series(2, "", 100).candles;
  runs.data = runs.folder.write_candles("ETH_BTC-1h.csv", candles);
  CHECK_THAT(refusal_of(runs.command("backtest")), has("FILE.py:stake_currency=BTC"));
  for (std::size_t day = 0; day < candles.size(); ++day)
    candles[day].time = hour(24 * static_cast<Millis>(day));
  runs.data = runs.folder.write_candles("ETH_USDT-1d.csv", candles);
  CHECK_THAT(refusal_of(runs.command("backtest")),
             has("Declared is written for 4h candles, which cannot be made of 1d ones"));
}

TEST_CASE("a configuration takes the strategy's timeframe, and is held to its requirements") {
  const DeclaredRuns runs;
  const auto check = [&](const std::string& market) {
    return Words{"check", "--config", runs.config(market)};
  };
  const std::string shown = run_program(check(R"(pairs = ["ETH/USDT"])")).out;
  CHECK_THAT(shown, has("ETH/USDT 4h"));
  CHECK_THAT(shown, has("Warning   its stop moves at the close"));
  CHECK_THAT(refusal_of(check("pairs = [\"ETH/USDT\"]\ntimeframe = \"1d\"")),
             has(":3: market.timeframe: Declared is written for 4h"));
  CHECK_THAT(refusal_of(check(R"(pairs = ["ETH/BTC"])")), has("stake_currency=BTC"));

  const std::string made = runs.folder / "made.toml";
  REQUIRE(run_program({"init", "--config", made, "--strategy", declared_strategy}).status == 0);
  CHECK_THAT(read_file(made), has(R"(timeframe = "4h")"));
  CHECK_THAT(read_file(made), has(R"(size = "small"  # small, medium or large)"));
  CHECK(run_for_json({"strategy", "list", declared_strategy})["strategies"][0]["timeframe"] ==
        "4h");
}

TEST_CASE("the demo generates candles of the declared timeframe, and logs the notes once") {
  const Outcome demo =
      run_program({"demo", "--strategy", declared_strategy, "--backend", "scalar", "--speed", "max",
                   "--to", "2024-08-01", "--paper-fills", "candle", "--set", "size=large",
                   "--listen", "127.0.0.1:0", "--exit-when-done", "--json"});
  REQUIRE(demo.status == 0);
  const Json status = parse_json(demo.out);
  CHECK(status["timeframe"] == "4h");
  CHECK(status["candles"] == 213 * 6 - 1000);
  CHECK(status["params"]["size"] == "large");
  CHECK(status["params"]["doubles"] == false);
  CHECK(status["closed_trades"] > 0);
  CHECK(status["alignment"]["identical"] == status["closed_trades"]);
  const std::size_t note = demo.err.find("its stop moves");
  CHECK(note != std::string::npos);
  CHECK(note == demo.err.rfind("its stop moves"));
}

TEST_CASE("a class of a Python file is found again by a configuration, a rerun and a study") {
  const DeclaredRuns runs;
  const std::string file = runs.folder.write("two.py", R"(import lockstep as ls

class Idle(ls.Strategy):
    def on_candle(self, candle, position, orders):
        pass

class Holder(ls.Strategy):
    above = ls.Float(0, 0, 1)

    def on_candle(self, candle, position, orders):
        if candle.close > self.above:
            orders.enter_long()
)");
  const std::string config = runs.folder / "bot.toml";
  REQUIRE(run_program({"init", "--config", config, "--strategy", file + ":Holder", "--pairs",
                       "ETH/USDT", "--timeframe", "1h"})
              .status == 0);
  CHECK_THAT(read_file(config), has(R"(name = "two.py:Holder")"));
  const Words flags{"--config", config, "--data", runs.data, "--backend", "scalar"};
  const Json result = run_for_json(Words{"backtest"} + flags);
  CHECK(result["metrics"]["trades"] == 1);
  CHECK(run_for_json(
            {"rerun", runs.folder.write("result.json", to_text(result))})["rerun"]["same"] == true);
  const Words search{"optimize", "--study", runs.folder / "study.db"};
  run_for_json(search + flags + Words{"--trials", "4"});
  CHECK(run_for_json(search +
                     Words{"--resume", "--trials", "8", "--backend", "scalar"})["trials"] == 8);
}

}  // namespace lockstep::test
