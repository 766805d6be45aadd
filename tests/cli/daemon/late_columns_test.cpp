// Columns that another program writes while the daemon runs.
#include <fstream>

#include <fmt/core.h>

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/paper.hpp"

namespace lockstep::test {
namespace {

struct Scoring {
  Scratch scratch;
  std::string source = LOCKSTEP_SOURCE "/tests/strategies/scored.hpp";
  std::string data = scratch.write_candles("A_USDT-1h.csv", rough_series(1, "", 100).candles);
  std::string file = scratch.write("scores.csv", "timestamp,score\n");
  Words inputs{"--data", data, "--strategy", source, "--columns", file};

  /// The sign changes every two candles.
  void write_scores(Millis from, Millis to) const {
    for (Millis at = from; at < to; ++at) {
      std::ofstream(file, std::ios::app)
          << fmt::format("{},{}\n", format_time(hour(at)), at % 4 < 2 ? 1 : -1);
    }
  }
};

/// The daemon's venue stands still until the daemon has taken each bar, so no deadline comes into
/// play.
struct WaitingBot : Scoring {
  Process exchange{
      {"exchange", "--data", data, "--history", "4", "--speed", "max", "--listen", "127.0.0.1:0"}};
  std::string venue = exchange.url();

  std::string configure() {
    write_scores(0, 4);
    exchange.await("stream_url");
    return scratch.write(
        "bot.toml",
        fmt::format("api.listen = '127.0.0.1:0'\npaper.fills = 'candle'\nstrategy = "
                    "{{name = '{}', columns = ['scores.csv'], column_wait = '59s'}}\n{}",
                    source, exchange.out()));
  }

  void score_after_closes(Millis from, Millis to) const {
    for (Millis at = from; at < to; ++at) {
      wait_until("the close",
                 [&] { return get_json(venue, "/api/v3/time")["serverTime"] >= hour(at + 1); });
      write_scores(at, at + 1);
    }
  }
};

}  // namespace

TEST_CASE_METHOD(WaitingBot, "a daemon that waits for each score makes the backtest's trades") {
  Process daemon({"run", "--exit-when-done", "--config", configure()});
  score_after_closes(4, 100);
  REQUIRE(daemon.wait() == 0);
  check_against_backtest(scratch / "state", inputs + Words{"--from", format_time(hour(4))});
}

TEST_CASE_METHOD(WaitingBot, "a daemon reads column files on the clock that it is told") {
  const std::string config = configure();
  std::string local = "timestamp,score\n";
  for (Millis at = 0; at < 100; ++at) {
    // New York is five hours behind in January.
    local += fmt::format("{},{}\n", format_time(hour(at - 5)).substr(0, 19), at % 4 < 2 ? 1 : -1);
  }
  scratch.write("local.csv", local);
  write_scores(4, 100);
  scratch.write("bot.toml", replaced(read_file(config), "['scores.csv']",
                                     "['local.csv'], column_timezone = 'America/New_York'"));
  REQUIRE(run_program({"run", "--exit-when-done", "--config", config}).status == 0);
  check_against_backtest(scratch / "state", inputs + Words{"--from", format_time(hour(4))});
}

TEST_CASE_METHOD(WaitingBot, "flatten is taken while the daemon waits for a score") {
  const std::string config = configure();
  Process daemon({"run", "--config", config});
  const std::string url = daemon.url();
  score_after_closes(4, 6);
  wait_until("a position", [&] { return get_json(url, "/api/v1/status")["open_positions"] == 1; });
  CHECK_THAT(run_program({"flatten", "--config", config}).out, has("closing 1 position"));
  CHECK(get_json(url, "/api/v1/status")["last_candle"] == format_time(hour(5)));
  score_after_closes(6, 7);
  wait_until("the exit", [&] { return get_json(url, "/api/v1/status")["closed_trades"] == 1; });
}

TEST_CASE_METHOD(Scoring, "scores that came late are a named cause, also with no wait") {
  const Words demo = full_speed_demo(scratch) + inputs + Words{"--paper-fills", "candle"};
  write_scores(0, 41);
  const Json before = run_for_json(demo + Words{"--to", format_time(hour(60))});
  CHECK(before["agreement"]["level"] == "agree");
  write_scores(41, 100);
  const Json alignment = run_for_json(demo)["alignment"];

  const auto closed_profit = [&](const std::string& csv) {
    double sum = 0;
    for (const CsvRow& row : read_csv(csv))
      sum += row.at("exit_reason") == "end_of_data" ? 0 : std::stod(row.at("profit"));
    return sum;
  };
  run_for_json(Words{"backtest", "--trades", scratch / "backtest.csv"} + inputs);
  const double gap = closed_profit(scratch.write(
                         "live.csv", run_program({"trades", "--state", scratch / "state"}).out)) -
                     closed_profit(scratch / "backtest.csv");
  REQUIRE(std::abs(gap) > 1);
  for (const auto& cause : alignment["causes"].items()) {
    CAPTURE(cause.key());
    CHECK(cause.value().get<double>() ==
          Approx(cause.key() == "late_column" ? gap : 0).margin(1e-6));
  }
  CHECK_THAT(run_program({"explain", "--state", scratch / "state"}).out, has("late column"));
}

}  // namespace lockstep::test
