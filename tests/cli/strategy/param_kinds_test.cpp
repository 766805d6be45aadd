// Switches, choices and groups of parameters, from the flags to the files that are written.
#include <set>

#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/declared.hpp"

namespace lockstep::test {
namespace {

using Cells = std::set<std::string>;

Cells cells_of(const std::string& file, const std::string& column) {
  Cells cells;
  for (const CsvRow& row : read_csv(file)) cells.insert(row.at(column));
  return cells;
}

/// Searches into study.db, and returns the file of its trials.
std::string trials_of_search(const DeclaredRuns& runs, const Words& flags) {
  const std::string study = runs.folder / "study.db";
  run_for_json(runs.command("optimize", Words{"--study", study} + flags));
  return runs.folder.write("trials.csv", run_program({"study", "export", study}).out);
}

}  // namespace

TEST_CASE("a switch and a choice reach the strategy by name, from flags, files and manifests") {
  const DeclaredRuns runs;
  const std::string file = runs.folder.write(
      "p.json", R"({"params": {"size": "large", "doubles": true, "level": 0.5}})");
  const Words flags = GENERATE(false, true)
                          ? Words{"--params", file}
                          : Words{"--set", "size=large", "doubles=true", "level=0.50"};
  const std::string trades = runs.folder / "trades.csv";
  const Json result =
      run_for_json(runs.command("backtest", flags + Words{"--fee", "0", "--trades", trades}));
  const CsvRow first = read_csv(trades).at(0);
  CHECK(std::stod(first.at("quantity")) * std::stod(first.at("entry_price")) == about(600));
  CHECK_THAT(to_text(result["params"]),
             has(R"({"size":"large","level":0.5,"doubles":true,"period":9,)"));
  CHECK(run_for_json({"rerun", runs.folder.write("result.json", to_text(result))})["params"] ==
        result["params"]);
}

TEST_CASE("a wrong value of a switch or a choice is refused with the right ones") {
  const DeclaredRuns runs;
  const auto [command, flags, said] = GENERATE(table<std::string, Words, std::string>(
      {{"backtest", {"--set", "size=huge"}, "give small, medium or large"},
       {"backtest", {"--set", "level=1"}, "give 20, -100 or 0.5"},
       {"backtest", {"--set", "doubles=2"}, "give true or false"},
       {"backtest", {"--set", "period=true"}, "give a number from 2 to 50"},
       {"sweep", {"--grid", "size=small:large"}, "give small, medium or large"},
       {"optimize", {"--spaces", "bye"}, "it has all, default, buy, sell, stoploss, roi, trailing"},
       {"optimize", {"--constraint", "size > 0"}, "as in size == 'small'"},
       {"optimize", {"--constraint", "size == 'huge'"}, "give small, medium or large"}}));
  CHECK_THAT(refusal_of(runs.command(command, flags)), has(said));
}

TEST_CASE("a configuration gives switches and choices as TOML writes them") {
  const DeclaredRuns runs;
  const auto check = [&](const std::string& params) {
    return Words{"check", "--config",
                 runs.config(R"(pairs = ["ETH/USDT"])", "[strategy.params]\n" + params)};
  };
  const std::string shown = run_program(check("size = \"medium\"\nlevel = 20\ndoubles = true")).out;
  CHECK_THAT(shown, has("size=medium level=20 doubles=true"));
  // Adaptation tries every choice, and leaves the switch and all that is searched on request.
  CHECK_THAT(shown, has("trials of sobol:sharpe in size level on "));
  CHECK_THAT(refusal_of(check("level = 2")), has(":6: strategy.params.level: level cannot be"));
}

TEST_CASE("a sweep takes lists of names, and a bare name for all of them") {
  const DeclaredRuns runs;
  const std::string out = runs.folder / "sets.csv";
  const Json result = run_for_json(
      runs.command("sweep", {"--grid", "size=large,small", "level", "doubles", "--out", out}));
  CHECK(result["sets"] == 12);
  CHECK(cells_of(out, "size") == Cells{"large", "small"});
  CHECK(cells_of(out, "level") == Cells{"20", "-100", "0.5"});
  CHECK(cells_of(out, "doubles") == Cells{"false", "true"});
}

TEST_CASE("a search that names nothing keeps to what the strategy has searched, and its ranges") {
  const DeclaredRuns runs;
  const std::string trials = trials_of_search(runs, {"--sampler", "grid"});
  CHECK(read_csv(trials).size() == 162);  // 3 sizes, 3 levels, 2 doubles, 3 periods and 3 gains
  CHECK(cells_of(trials, "period") == Cells{"2", "3", "4"});
  CHECK(cells_of(trials, "gain") == Cells{"0.07", "0.08", "0.09"});
  CHECK(cells_of(trials, "unsearched") == Cells{"3"});
  CHECK(cells_of(trials, "stoploss") == Cells{"-0.1"});
}

TEST_CASE("a constraint compares a choice with a name, or as the number that it is") {
  const DeclaredRuns runs;
  const std::string trials =
      trials_of_search(runs, {"--sampler", "grid", "--space", "size", "level", "doubles",
                              "--constraint", "size != 'medium' && level < 1 && doubles == true"});
  CHECK(cells_of(trials, "size") == Cells{"large", "small"});
  CHECK(cells_of(trials, "level") == Cells{"-100", "0.5"});
  CHECK(cells_of(trials, "doubles") == Cells{"true"});
}

TEST_CASE("groups choose what is searched, as freqtrade's spaces do") {
  const DeclaredRuns runs;
  const auto space_of = [&](const Words& flags) {
    return run_for_json(
               runs.command("optimize", flags + Words{"--trials", "4"}))["settings"]["space"]
        .get<Words>();
  };
  CHECK(space_of({"--spaces", "sell", "stoploss"}) == Words{"gain", "stoploss"});
  CHECK(space_of({"--spaces", "buy", "--set", "size=large", "--space", "period=5:9",
                  "unsearched"}) == Words{"period=5:9", "unsearched", "level", "doubles"});
  CHECK(space_of({"--spaces", "default"}).back() == "roi_2");
  CHECK(space_of({"--spaces", "all"}).size() == 16);

  const std::string trials = trials_of_search(runs, {"--spaces", "trailing", "--trials", "32"});
  run_for_json({"optimize", "--study", runs.folder / "study.db", "--resume", "--trials", "40",
                "--backend", "scalar"});
  CHECK(cells_of(trials, "trailing_stop") == Cells{"true"});
  for (const CsvRow& row : read_csv(trials))
    CHECK(std::stod(row.at("trailing_stop_positive_offset")) >
          std::stod(row.at("trailing_stop_positive")));
}

TEST_CASE("a search of hundreds of parameters maps the two that matter") {
  const DeclaredRuns runs;
  std::string params;
  std::string arguments;
  for (int index = 0; index < 300; ++index) {
    params += "int_param(\"p" + std::to_string(index) + "\", 5, 1, 9),";
    arguments += index == 0 ? "double" : ", double";
  }
  const std::string file = runs.folder.write("many.hpp", R"(#include "strategy/strategy.hpp"
using namespace lockstep;
struct Many {
  static constexpr const char* name = "many";
  static constexpr std::array params{)" + params + "};\n  Many(" +
                                                             arguments + R"() {}
  double warmup() const { return 0; }
  void on_candle(const Candle&, const Position<double>&, Orders<double>& orders) { orders.enter_long(true); }
};
LOCKSTEP_STRATEGY(Many);
)");
  const std::string report = runs.folder / "report.html";
  const Json result =
      run_for_json({"optimize", "--strategy", file, "--data", runs.data, "--to", "2024-01-05",
                    "--objective", "p70 + p200", "--trials", "256", "--report", report});
  CHECK(result["settings"]["space"].size() == 300);
  CHECK_THAT(read_file(report), has("by p70 and p200"));
}

TEST_CASE("a winner is written as freqtrade's parameter file") {
  const DeclaredRuns runs;
  const std::string file = runs.folder.write(
      "Declared.json",
      R"({"strategy_name": "Declared", "params": {"roi": {"7": 1}, "max_open_trades": {"max_open_trades": 3}}})");
  const std::string study = runs.folder / "study.db";
  run_for_json(runs.command("optimize", {"--space", "size=large", "--trials", "1", "--study", study,
                                         "--freqtrade-params", file}));
  const Json written = parse_json(read_file(file));
  CHECK(written["strategy_name"] == "Declared");
  CHECK(written["params"] == parse_json(R"({
      "roi": {"0": 0.3, "600": 0.1}, "max_open_trades": {"max_open_trades": 3},
      "buy": {"size": "large", "level": -100, "doubles": false, "period": 9},
      "sell": {"gain": 0.02, "unsearched": 3, "pinned": 5}, "stoploss": {"stoploss": -0.1},
      "trailing": {"trailing_stop": false, "trailing_stop_positive": null,
                   "trailing_stop_positive_offset": 0, "trailing_only_offset_is_reached": false}})"));

  const std::string again = runs.folder / "again.json";
  REQUIRE(run_program({"study", "best", study, "--freqtrade-params", again}).status == 0);
  CHECK(parse_json(read_file(again))["params"]["buy"] == written["params"]["buy"]);
  CHECK_THAT(refusal_of({"study", "best", study, "--freqtrade-params", runs.data}), has("input"));
  CHECK_THAT(refusal_of({"optimize", "--data", runs.data, "--freqtrade-params", again}),
             has("ema_cross is not a freqtrade strategy"));
}

}  // namespace lockstep::test
