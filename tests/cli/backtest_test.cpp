#include <algorithm>
#include <cmath>
#include <set>

#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/reference.hpp"

namespace lockstep::test {

TEST_CASE("backtest gives the check figures on real candles") {
  const auto data = outside_data("data/market/binance_5m/BTC_USDT-5m.csv.gz");
  if (!data) return;
  const Json result =
      run_for_json({"backtest", "--data", *data, "--set", "fast=20", "--set", "slow=100", "--set",
                    "stop=0.02", "--set", "target=0.04", "--slippage", "0"});
  CHECK(result["candles"] == 176'585);
  CHECK(result["metrics"]["trades"] == 1312);
  CHECK(result["exit_reasons"] ==
        parse_json(R"({"closeout":0,"end_of_data":1,"signal":1225,"stop":19,"target":67})"));
  CHECK(std::abs(result["metrics"]["final_equity"].get<double>() - 1335.99807438) < 5e-9);
  CHECK(std::abs(result["metrics"]["max_drawdown"].get<double>() - 0.87496404) < 5e-9);
}

TEST_CASE("a sweep of real candles has one digest on every back end") {
  const auto data = outside_data("data/market/binance_5m/BTC_USDT-5m.csv.gz");
  if (!data) return;
  std::set<std::string> digests;
  for (const char* backend : {"scalar", "simd"}) {
    for (const char* threads : {"1", "2"}) {
      const Json result = run_for_json({"sweep", "--data", *data, "--grid", "fast=5:68", "--grid",
                                        "slow=70:133", "--set", "stop=0.02", "--set", "target=0.04",
                                        "--backend", backend, "--threads", threads});
      CHECK((result["sets"] == 4096 && result["backend"]["name"] == backend));
      digests.insert(result["digest"].get<std::string>());
    }
  }
  CHECK(digests.size() == 1);
}

TEST_CASE("a sweep's rows and its best are those of separate backtests") {
  const Scratch scratch;
  Scenario scenario{{rough_series(3, "A/USDT", 600)}, {}, ema_cross(2, 9)};
  const Words shared{"--data", scratch.write_candles("A_USDT-1h.csv", scenario.series[0].candles),
                     "--set", "slow=9"};
  const Json swept = run_for_json(Words{"sweep", "--grid", "fast=2:6", "--grid", "stop=0:0.02:0.01",
                                        "--out", scratch / "out.csv"} +
                                  shared);

  const auto rows = read_csv(scratch / "out.csv");
  REQUIRE(rows.size() == 15);
  double best = 0;
  for (const CsvRow& row : rows) {
    scenario.strategy = ema_cross(std::stod(row.at("fast")), 9, std::stod(row.at("stop")));
    const double equity = reference_backtest(scenario).final_equity;
    CHECK(std::stod(row.at("final_equity")) == about(equity));
    best = std::max(best, equity);
  }
  CHECK(swept["best"]["metrics"]["final_equity"].get<double>() == about(best));

  const Json& params = swept["best"]["params"];
  const Json again = run_for_json(
      Words{"backtest", "--set", "fast=" + params["fast"].dump(), "stop=" + params["stop"].dump()} +
      shared);
  CHECK(again["metrics"] == swept["best"]["metrics"]);
  CHECK(again["digest"] != run_for_json(Words{"backtest"} + shared)["digest"]);
}

TEST_CASE("the range includes its start and not its end, and a short warm-up is reported") {
  const Scratch scratch;
  const Outcome outcome =
      run_program({"backtest", "--json", "--from", "2024-01-02", "--to", "2024-01-04T00:00:00Z",
                   "--data", scratch.write_candles("a.csv", rough_series(1, "A", 200).candles)});
  const Json result = parse_json(outcome.out);
  CHECK(result["candles"] == 48);
  CHECK(result["last"] == "2024-01-03T23:00:00Z");
  CHECK_THAT(outcome.err, has("24 candles before --from, and the strategy needs 26"));
}

TEST_CASE("a sweep draws its progress on a terminal, and nowhere else") {
  const Scratch scratch;
  const std::string data = scratch.write_candles("a.csv", rough_series(1, "A", 5000).candles);
  const std::string command =
      "'" LOCKSTEP_PROGRAM "' sweep --threads 1 --grid fast=2:99 --data " + data;
  CHECK_THAT(run_program({"-qec", command, "/dev/null"}, "script").out,
             has("%  reading candles") && has("%  sweeping 98 sets"));
  CHECK(run_program({"-c", command}, "sh").err.empty());
}

TEST_CASE("wrong usage and bad input exit with status 2 and the mend") {
  const Scratch scratch;
  const std::string good = scratch.write_candles("a.csv", rough_series(1, "A", 50).candles);
  const std::string broken = scratch.write_candles("b.csv", {{hour(0), 2, 1, 3, 2}});
  const Words backtest{"backtest", "--json", "--data", good};
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "name a command"},
      {{"backtets"}, "did you mean 'backtest'?"},
      {{"backtest"}, "--data is required"},
      {{"backtest", "--dta", good}, "did you mean '--data'?"},
      {{"backtest", "--data", scratch / "none.csv"}, "none.csv: cannot be opened"},
      {{"backtest", "--data", broken}, "b.csv:2: high 1 is under low 3"},
      {backtest + Words{"--set", "fats=3"}, "--set: ema_cross has no parameter 'fats'"},
      {backtest + Words{"--set", "fast=0"}, "--set: fast cannot be 0; give a whole number from 2"},
      {backtest + Words{"--set", "fast"}, "like fast=20"},
      {backtest + Words{"--strategy", "rsi"}, "choose from ema_cross"},
      {backtest + Words{"--fee", "-1"}, "--fee: fee cannot be -1"},
      {backtest + Words{"--cash", "lots"}, "--cash: 'lots' is not a number"},
      {backtest + Words{"--backend", "gpu"}, "auto, scalar, simd, cuda"},
      {backtest + Words{"--from", "2030-01-01"}, "the data runs from 2024-01-01"},
      {backtest + Words{"--trades", good}, "is also an input"},
      {backtest + Words{"--trades", scratch / "no/such.csv"}, "cannot be written"},
      {{"sweep", "--data", good, "--grid", "fast=2:3", "fast=4:5"}, "two grids"},
      {{"demo", "--speed", "0"}, "give max"},
      {{"demo", "--data", good, "--history", "50"}, "lower --history"},
      {{"exchange", "--fault", "flood=1"}, "choose from cut"},
      {{"run", "--config", scratch / "none.toml"}, "none.toml: cannot be opened"},
      {{"check", "--config", scratch.write("c.toml", "\nmod = 1")}, "c.toml:2: unknown key 'mod'"},
  };
  for (const auto& [arguments, message] : cases) {
    CAPTURE(arguments);
    const Outcome outcome = run_program(arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, has(message));
  }
}

}  // namespace lockstep::test
