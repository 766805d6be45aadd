#include <filesystem>

#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"

namespace lockstep::test {
namespace {

struct Overwriting {
  Scratch scratch;
  std::string candles = scratch.write_candles("A_USDT-1h.csv", walking_series(1, 2000, {}).candles);
  std::string study = scratch / "study.db";
  Words search{"optimize", "--space", "fast=2:20", "--trials", "8", "--data", candles};

  /// Checks that `command` refuses to overwrite `input`, by any path or link to it. `command` must
  /// end with the flag of an output.
  static void keeps(const std::filesystem::path& input, const Words& command) {
    const Scratch elsewhere;
    create_symlink(input, elsewhere / "link");
    create_hard_link(input, elsewhere / "twin");
    create_directory_symlink(input.parent_path(), elsewhere / "folder");
    const std::string before = read_file(input);
    for (const std::string& name : {input.string(), elsewhere / "link", elsewhere / "twin",
                                    elsewhere / ("folder/./" + input.filename().string())}) {
      const Outcome outcome = run_program(command + Words{name});
      INFO(command.front() << ' ' << command.back() << ' ' << name << ' ' << outcome.err);
      CHECK(outcome.status == 2);
      CHECK_THAT(outcome.err, has("choose another name for the output"));
      REQUIRE(read_file(input) == before);
    }
  }
};

}  // namespace

TEST_CASE_METHOD(Overwriting, "no output of a study takes the place of what the study rests on") {
  const std::string params = scratch.write("params.json", R"({"params": {"slow": 30}})");
  run_for_json(search + Words{"--study", study, "--params", params});
  const std::string other =
      scratch.write_candles("B_USDT-1h.csv", walking_series(2, 500, {}).candles);
  for (const std::string& input : {candles, params, study}) {
    keeps(input, {"study", "export", study, "--out"});
    keeps(input, {"study", "best", study, "--out"});
    keeps(input, {"optimize", "--study", study, "--resume", "--report"});
    keeps(input, {"optimize", "--data", other, "--seed-from", study, "--out"});
  }
  keeps(study, {"backtest", "--data", candles, "--trades"});
  CHECK(run_program({"study", "best", study, "--out", study + "-wal"}).status == 2);

  const Scratch moved;
  std::filesystem::rename(study, moved / "study.db");
  std::filesystem::rename(candles, moved / "A_USDT-1h.csv");
  keeps(moved / "A_USDT-1h.csv", {"study", "export", moved / "study.db", "--out"});
}

TEST_CASE_METHOD(Overwriting, "an output may not lead to a study that is about to be made") {
  std::filesystem::create_symlink("study.db", scratch / "link");
  for (const std::string& out : {scratch / "link", study + "-wal"}) {
    CHECK(run_program(search + Words{"--study", study, "--out", out}).status == 2);
    CHECK_FALSE(std::filesystem::exists(study));
  }
}

TEST_CASE_METHOD(Overwriting, "no command writes over its candles, parameters or strategy") {
  const std::string params = scratch.write("params.json", R"({"params": {}})");
  const std::string rules = scratch.write("rules.hpp", "#pragma once\n");
  const std::string header =
      scratch.write("mine.hpp", "#include \"rules.hpp\"\n" +
                                    read_file(LOCKSTEP_SOURCE "/bench/verdict/ema_reversal.hpp"));
  const Words inputs{"--data", candles, "--params", params, "--strategy", header};
  for (const std::string& input : {candles, params, header, rules}) {
    keeps(input, Words{"backtest"} + inputs + Words{"--traces"});
    keeps(input, Words{"sweep", "--grid", "fast=2:3"} + inputs + Words{"--out"});
    keeps(input, Words{"optimize", "--space", "fast"} + inputs + Words{"--report"});
    keeps(input, Words{"walkforward", "--space", "fast"} + inputs + Words{"--out"});
    keeps(input, Words{"montecarlo"} + inputs + Words{"--out"});
    keeps(input, Words{"demo", "--speed", "max", "--exit-when-done"} + inputs + Words{"--trades"});
  }
  const std::string policy = scratch.write("policy.toml", "[adapt]\n");
  keeps(policy, {"demo", "--speed", "max", "--exit-when-done", "--policy", policy, "--trades"});
  keeps(policy, {"walkforward", "--data", candles, "--policy", policy, "--out"});
}

TEST_CASE_METHOD(Overwriting, "calibration writes over neither a configuration nor a token") {
  const std::string config =
      scratch.write("bot.toml", read_file(LOCKSTEP_SOURCE "/examples/paper.toml"));
  const std::string token = scratch.write("api.token", std::string(40, 'a'));
  keeps(config, {"calibration", "--config", config, "--out"});
  keeps(config, {"trades", "--config", config, "--out"});
  keeps(token, {"calibration", "--state", scratch / "", "--out"});
}

}  // namespace lockstep::test
