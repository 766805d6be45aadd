// Research that takes its settings from a daemon's configuration.
#include <filesystem>

#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/declared.hpp"

namespace lockstep::test {
namespace {

/// A live configuration whose keys are not on this machine.
struct ConfiguredBot {
  ConfiguredBot() {
    std::filesystem::create_directory(folder / "candles");
    for (const auto& [seed, pair] : {std::pair(1, "BTC"), {2, "ETH"}, {3, "LTC"}})
      folder.write_candles(std::string("candles/") + pair + "_USDT-1h.csv",
                           rough_series(seed, "", 600).candles);
  }

  std::string config(const std::string& market) const {
    return folder.write("bot.toml", R"(mode = "live"
[live]
api_key = "file:absent"
[strategy]
name = "ema_cross"
params = {fast = 5, slow = 9}
[account]
cash = 500
stake = 100
fee = 0.002
[pair_list]
order = "shuffle"
seed = 7
[market]
timeframe = "2h"
)" + market);
  }

  Scratch folder;
  std::string usual = "pairs = [\"ETH/USDT\", \"BTC/USDT\"]\ndata = [\"candles\"]\n";
};

}  // namespace

TEST_CASE_METHOD(ConfiguredBot, "a configuration gives the run that its flags would") {
  const auto [name, more] = GENERATE(
      table<std::string, Words>({{"backtest", {}},
                                 {"sweep", {"--grid", "stop=0,0.01"}},
                                 {"optimize", {"--space", "stop=0:0.1", "--trials", "8"}},
                                 {"walkforward", {"--space", "stop=0:0.1", "--trials", "8"}},
                                 {"montecarlo", {"--paths", "4"}}}));
  CAPTURE(name);
  const Json configured = run_for_json(Words{name, "--config", config(usual)} + more);
  const Json flagged = run_for_json(Words{name,
                                          "--data",
                                          folder / "candles",
                                          "--pairs",
                                          "ETH/USDT,BTC/USDT",
                                          "--timeframe",
                                          "2h",
                                          "--set",
                                          "fast=5",
                                          "slow=9",
                                          "--cash",
                                          "500",
                                          "--stake",
                                          "100",
                                          "--fee",
                                          "0.002",
                                          "--pair-order",
                                          "shuffle",
                                          "--seed",
                                          "7"} +
                                    more);
  for (const char* key : {"digest", "terms", "pairs", "pair_list", "timeframe"})
    CHECK(configured[key] == flagged[key]);
  CHECK_THAT(to_text(configured["warnings"]), has("this result ignores [risk]"));
}

TEST_CASE_METHOD(ConfiguredBot, "flags override a configuration, wherever they stand") {
  const Json result =
      run_for_json({"backtest", "--pairs", "LTC/USDT", "--set", "slow=20", "--config",
                    config(usual), "--timeframe", "1h", "--stake", "50"});
  CHECK(result["pairs"] == Json{"LTC/USDT"});
  CHECK(result["candles"] == 600);
  CHECK(result["params"]["fast"] == 5);
  CHECK(result["params"]["slow"] == 20);
  CHECK(result["terms"]["stake"] == 50);
  CHECK(result["terms"]["cash"] == 500);

  const Json other =
      run_for_json({"backtest", "--config", config(usual), "--strategy", declared_strategy});
  CHECK(other["timeframe"] == "4h");
  CHECK_THAT(to_text(other["warnings"]),
             has("the parameters of the strategy that --strategy replaces"));
}

TEST_CASE_METHOD(ConfiguredBot,
                 "a configuration's candles come from its store, unless it names files") {
  REQUIRE(run_program(
              {"data", "import", folder / "candles/ETH_USDT-1h.csv", "--store", folder / "kept"})
              .status == 0);
  CHECK(run_for_json({"backtest", "--config",
                      config("pairs = [\"ETH/USDT\"]\nstore = \"kept\"")})["candles"] == 300);
}

TEST_CASE_METHOD(ConfiguredBot,
                 "what a backtest leaves of a configuration is said, and the file is safe") {
  const std::string file =
      config("pairs = [\"ETH/USDT\", \"SOL/USDT\"]\ndata = [\"candles\"]\nwarmup_candles = 5");
  const Outcome outcome = run_program({"backtest", "--config", file, "--json"});
  const Json result = parse_json(outcome.out);
  CHECK(result["pairs"] == Json{"ETH/USDT"});
  CHECK_THAT(to_text(result["warnings"]), has("no candles of SOL/USDT"));
  CHECK_THAT(outcome.err, has("only the daemon uses [live], market.warmup_candles, mode"));
  CHECK_THAT(refusal_of({"backtest", "--config", file, "--trades", file}), has("input"));
}

}  // namespace lockstep::test
