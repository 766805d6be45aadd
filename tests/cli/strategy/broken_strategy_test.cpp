// Tests how the daemon survives a strategy that crashes, throws or hangs, in real processes.
#include <csignal>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "exchange/transport/http_client.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/servers/receiver.hpp"

namespace lockstep::test {
namespace {

constexpr const char* fragile_source = LOCKSTEP_SOURCE "/tests/strategies/fragile.hpp";

/// The candle volumes that make fragile.hpp fail, each in its own way.
enum Failing : std::uint8_t {
  by_segfault = 2,
  by_abort,
  by_recursion,
  by_division,
  by_exit,
  by_exception,
  by_loop,
  by_sleep,
  by_memory
};

std::vector<Candle> level_candles(int rows, double volume, Millis timeframe = millis_per_hour) {
  std::vector<Candle> candles(rows, {0, 100, 100, 100, 100, volume});
  for (int row = 0; row < rows; ++row) candles[row].time = new_year + row * timeframe;
  return candles;
}

/// A replay of three pairs. A and B are bought at once and fall through their stops in row 60, C
/// has an entry that rests, and row 40 of B makes the strategy fail.
struct FragileReplay {
  FragileReplay(Failing how, int period, const Words& more = {}) {
    std::vector<Candle> sound = level_candles(80, 1);
    sound[60].low = 90;
    std::vector<Candle> failing = sound;
    failing[40].volume = how;
    outcome = run_program(
        Words{"demo", "--speed", "max", "--listen", "127.0.0.1:0", "--exit-when-done", "--json"} +
        Words{"--paper-fills", "candle", "--history", "10", "--state", scratch / "state"} +
        Words{"--strategy", fragile_source, "--set", fmt::format("period={}", period), "--data",
              scratch.write_candles("A_USDT-1h.csv", sound),
              scratch.write_candles("B_USDT-1h.csv", failing),
              scratch.write_candles("C_USDT-1h.csv", level_candles(80, 0.5))} +
        more);
    INFO(outcome.err);
    REQUIRE(!outcome.out.empty());
    status = parse_json(outcome.out);
  }

  std::int64_t count(const std::string& rows) const {
    return JournalReader(scratch / "state")
        .database()
        .integer("SELECT count(*) FROM " + rows)
        .value_or(0);
  }

  Scratch scratch;
  Outcome outcome{};
  Json status;
};

/// A live daemon that trades fragile.hpp on the simulator. Every candle has the volume `how`.
class FragileBot {
 public:
  FragileBot(Failing how, int period, int history)
      : exchange_({"exchange", "--listen", "127.0.0.1:0", "--speed", "240", "--history",
                   std::to_string(history), "--api-key", "key", "--api-secret", "hush-hush",
                   "--weight-limit", "1000000", "--balance", "USDT=20000", "--data",
                   scratch.write_candles(
                       "A_USDT-1m.csv", level_candles(history + 20'000, how, millis_per_minute))}) {
    scratch.write("fragile.hpp", read_file(fragile_source));
    scratch.write("bot.toml",
                  fmt::format(R"(
      mode = "live"
      state = "state"
      api.listen = "127.0.0.1:0"
      account = {{cash = 1000, stake = 500}}
      adapt.mode = "off"
      field.sets = 0
      evaluation = {{backend = "scalar", every = "1m", budget = 1}}
      alerts.webhook = "env:HOOK"
      strategy = {{name = "fragile.hpp", params = {{period = {2}}}}}
      live = {{account_url = "ws{1}", api_key = "env:KEY", api_secret = "env:SECRET"}}
      [market]
      pairs = ["A/USDT"]
      timeframe = "1m"
      warmup_candles = {3}
      rest_url = "{0}"
      stream_url = "ws{1}"
    )",
                              exchange_.url(), exchange_.url().substr(4), period, history));
    start();
  }

  Words command(const std::string& name) const {
    return {"KEY=key", "SECRET=hush-hush", "HOOK=" + receiver.url(), LOCKSTEP_PROGRAM,
            name,      "--config",         scratch / "bot.toml"};
  }
  void start() { url_ = daemon.emplace(command("run"), "env").await("the API at "); }
  std::string instruct(const Words& words) const {
    const Outcome outcome = run_program(words + Words{"--state", scratch / "state"});
    return outcome.out + outcome.err;
  }
  void reload(const std::string& file, const std::string& part, const std::string& by) {
    scratch.write(file, replaced(read_file(scratch / file), part, by));
    daemon->send(SIGHUP);
  }

  Json status() const { return get_json(url_, "/api/v1/status"); }
  Json await(const std::string& what, const std::function<bool(const Json&)>& condition) const {
    Json seen;
    wait_until(what, [&] { return condition(seen = status()); });
    return seen;
  }
  std::string await_fault() const {
    return await("a fault", [](const Json& now) {
      return now["state"] == "running" && has_part(now["faults"], "the strategy");
    })["faults"][0];
  }
  void await_stop() const {
    wait_until("a stop", [&] {
      const Json positions = get_json(url_, "/api/v1/positions")["positions"];
      return positions.size() == 1 && positions[0]["protection"] == "resting" &&
             positions[0]["stop"] > 94;
    });
  }
  unsigned health() const { return fetch(Url::parse(url_, "http"), "/healthz").status; }

  static bool has_part(const Json& texts, const std::string& part) {
    return to_text(texts).find(part) != std::string::npos;
  }

  Scratch scratch;
  Receiver receiver;
  std::optional<Process> daemon;

 private:
  Process exchange_;
  std::string url_;
};

/// Reads the first line of a file under /proc, which is empty once the process has ended.
std::string process_file(const std::filesystem::path& process, const char* name) {
  std::string text;
  std::getline(std::ifstream(process / name), text, '\n');
  return text;
}

/// Returns the /proc folders of the workers that have `mark` in their environment.
std::vector<std::filesystem::path> workers_marked(const std::string& mark) {
  std::vector<std::filesystem::path> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (process_file(entry, "comm") == "lockstep-worker" &&
        process_file(entry, "environ").find(mark) != std::string::npos)
      found.push_back(entry);
  }
  return found;
}

}  // namespace

TEST_CASE("a broken strategy is named with its pair and candle, and its stops still fill") {
  // by_memory expects no particular cause, since allocating can be so slow that it times out first.
  const auto [how, cause] =
      GENERATE(table<Failing, std::string>({{by_segfault, "crashed (Segmentation fault)"},
                                            {by_abort, "crashed (Aborted)"},
                                            {by_recursion, "crashed (Segmentation fault)"},
                                            {by_division, "crashed (Floating point exception)"},
                                            {by_exit, "exited with status"},
                                            {by_exception, "threw an exception (no such level)"},
                                            {by_loop, "did not return"},
                                            {by_sleep, "did not return"},
                                            {by_memory, ""}}));
  const FragileReplay replay(how, 20, {"--backend", "scalar"});
  const Json& status = replay.status;
  REQUIRE(status["faults"].size() == 1);
  CHECK_THAT(status["faults"][0], has("the strategy fragile with period=20 " + cause) &&
                                      has(" on B/USDT at the candle of " + format_time(hour(40))));
  CHECK(status["alerts"][0] == status["faults"][0]);
  CHECK(status["agreement"]["level"] == "unknown");
  CHECK(status["last_candle"] == format_time(hour(79)));
  CHECK(status["open_positions"] == 0);
  CHECK(replay.count("trades WHERE exit_reason = 'stop'") == 2);
  CHECK(replay.count("orders WHERE pair = 'C/USDT' AND state = 'cancelled'") == 1);
  CHECK(replay.count("orders WHERE role = 'entry'") == 3);
  CHECK(replay.count("notices WHERE kind = 'strategy_failed'") == 1);
  CHECK(replay.outcome.status == 1);
}

TEST_CASE("a broken strategy's constructor leaves a daemon that runs and says why") {
  const FragileReplay replay(by_abort, 99, {"--backend", "scalar"});
  CHECK(replay.status["faults"] ==
        Json{"the strategy fragile with period=99 crashed (Aborted) in its constructor or "
             "warmup()"});
  CHECK(replay.status["last_candle"] == format_time(hour(79)));
  CHECK(replay.count("orders") == 0);
}

TEST_CASE("a broken strategy leaves a daemon that restarts, flattens, and takes a repair") {
  const Failing how = GENERATE(by_segfault, by_loop);
  FragileBot bot(how, 20, 1000);
  const std::string fault = bot.await_fault();
  CHECK_THAT(fault, has("fragile with period=20") && has(" on A/USDT at the candle of "));
  CHECK(bot.health() == 503);
  bot.await_stop();
  wait_until("an alert", [&] { return FragileBot::has_part(bot.receiver.texts("guards"), fault); });
  CHECK(bot.daemon->stop(SIGTERM) == 0);

  bot.start();
  CHECK_THAT(bot.await_fault(), has(" on A/USDT at the candle of ") && has("in the warm-up"));
  CHECK(bot.health() == 503);
  bot.await_stop();
  const bool edits_code = how == by_segfault;
  if (edits_code) {
    const Outcome checked = run_program(bot.command("check"), "env");
    CHECK(checked.status == 2);
    CHECK_THAT(checked.err, has("fragile with period=20 crashed"));
  }
  CHECK_THAT(bot.instruct({"flatten"}), has("closing 1 position"));
  bot.await("the exit", [](const Json& now) { return now["closed_trades"] == 1; });
  CHECK_THAT(bot.instruct({"resume"}), has("entries still wait, because the strategy fragile"));

  if (edits_code) {
    bot.reload("fragile.hpp", "period > 10.0", "period > 90.0");
    bot.daemon->await("trades again");
    CHECK(bot.daemon->stop(SIGTERM) == 0);
    bot.start();
  } else {
    bot.reload("bot.toml", "period = 20", "period = 5");
  }
  const std::string bought = bot.await(
      "a new position", [](const Json& now) { return now["open_positions"] == 1; })["last_candle"];
  const Json repaired = bot.await("an evaluation", [&](const Json& now) {
    return now["evaluated_through"].is_string() &&
           now["evaluated_through"].get<std::string>() > bought;
  });
  CHECK(repaired["decisions"]["mismatches"] == 0);
  wait_until("health", [&] { return bot.health() == 200; });
}

TEST_CASE("a broken strategy is refused at a reload, and the sound one trades on") {
  FragileBot bot(by_segfault, 5, 1000);
  bot.await_stop();
  const std::string bought = bot.status()["last_candle"];
  bot.await("a candle with a position",
            [&](const Json& now) { return now["last_candle"].get<std::string>() > bought; });
  if (GENERATE(true, false)) {
    bot.reload("bot.toml", "period = 5", "period = 20");
  } else {
    bot.reload("fragile.hpp", "period > 10.0", "period > 1.0");
  }
  const Json status =
      bot.await("a refusal", [](const Json& now) { return !now["reload_error"].is_null(); });
  CHECK_THAT(status["reload_error"], has("crashed (Segmentation fault) on A/USDT at the candle"));
  CHECK(status["params"]["period"] == 5);
  CHECK(status["faults"].empty());
}

TEST_CASE("a broken strategy at neighbouring parameters costs only their ranking") {
  const Failing how = GENERATE(by_segfault, by_exception);
  const FragileReplay replay(how, 10, {"--backend", "simd", "--threads", "2"});
  const Json& status = replay.status;
  CHECK(replay.outcome.status == 0);
  CHECK(status["faults"].empty());
  CHECK(status["neighbours"].is_null());
  CHECK(status["alignment"]["matched"] == 2);
  CHECK(status["agreement"]["level"] == "agree");
  REQUIRE(status["alerts"].size() == 1);
  CHECK_THAT(status["alerts"][0], has("not ranked, because the strategy fragile with period=11"));
  CHECK(replay.count("notices WHERE kind = 'evaluation_failed'") == 1);
}

TEST_CASE("a broken strategy in a search fails the round, and trading goes on") {
  const Scratch scratch;
  const std::string policy = scratch.write(
      "policy.toml",
      "adapt = {mode = 'automatic', every = '24h', train = '48h', probation = '12h', trials = 64}");
  const FragileReplay replay(GENERATE(by_abort, by_loop), 8,
                             {"--backend", "scalar", "--threads", "1", "--policy", policy});
  CHECK(replay.outcome.status == 0);
  CHECK(replay.status["alignment"]["matched"] == 2);
  CHECK(replay.count("notices WHERE kind = 'round_failed' AND text LIKE "
                     "'%the strategy fragile with period=1_ %'") == 1);
}

TEST_CASE("a broken strategy that hangs an evaluation holds up neither a reload nor a stop") {
  // With this many candles, the evaluation's time limit is several minutes.
  FragileBot bot(by_sleep, 10, 30'000);
  bot.daemon->await("failing now");
  bot.reload("bot.toml", "adapt.mode", "risk.max_order = 900\nadapt.mode");
  bot.daemon->await("reloaded: risk.max_order");

  const std::string mark = bot.scratch / "mark";
  CHECK(bot.daemon->stop(SIGTERM) == 0);
  CHECK_THAT(bot.daemon->err(), !has("did not return"));

  Process daemon(Words{"MARK=" + mark} + bot.command("run"), "env");
  daemon.await("failing now");
  const auto workers = workers_marked(mark);
  REQUIRE(workers.size() == 2);
  for (const auto& worker : workers) {
    CHECK_THAT(process_file(worker, "environ"), !has("hush-hush"));
    for (const auto& descriptor : std::filesystem::directory_iterator(worker / "fd"))
      CHECK_THAT(read_symlink(descriptor).string(), !has("socket:") && !has("state/lock"));
  }
  daemon.stop(SIGKILL);
  wait_until("the workers to end", [&] { return workers_marked(mark).empty(); });
}

}  // namespace lockstep::test
