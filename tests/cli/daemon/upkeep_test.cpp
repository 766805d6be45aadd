// What keeps a journal for years: retention, upgrades and backups.
#include <csignal>

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/journal/schema.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/paper.hpp"

namespace lockstep::test {
namespace {

const Words configured_params{"--set", "fast=20", "slow=100", "stop=0.02", "target=0.04"};

std::int64_t rows_in(const std::string& state, const std::string& rows) {
  return Database(journal_file(state), Database::Access::read)
      .integer("SELECT count(*) FROM " + rows)
      .value_or(0);
}

}  // namespace

TEST_CASE(
    "an upgrade after retention takes over the open positions, and no order or fill is lost") {
  const Scratch scratch;
  const std::string state = scratch / "state";
  const Words data = generated_data(scratch, 7000);
  run_for_json(Words{"backtest", "--trades", scratch / "all.csv"} + data + configured_params);
  const auto trades = read_csv(scratch / "all.csv");
  const auto held = std::ranges::find_if(trades, [](const CsvRow& row) {
    const Millis entered = parse_time(row.at("entry_time")).value();
    return entered > hour(5000) &&
           parse_time(row.at("exit_time")).value() > entered + 2 * millis_per_hour;
  });
  REQUIRE(held != trades.end());
  const std::string upgrade =
      format_time(parse_time(held->at("entry_time")).value() + 2 * millis_per_hour);
  const auto trade = [&](const Words& part, const std::string& expected) {
    Process exchange(Words{"exchange", "--speed", "max", "--listen", "127.0.0.1:0"} + data + part);
    const std::string config = configure(scratch, exchange,
                                         "[journal]\nkeep = \"1d\"\n[adapt]\nmode = "
                                         "\"off\"\n[evaluation]\nwindow = \"5d\"\nbudget = 1");
    CHECK_THAT(run_program({"check", "--config", config}).out,
               has(expected) && has("thinned out after 1d"));
    Process daemon({"run", "--config", config});
    daemon.await("the API stays up");
    wait_until("retention", [&] {
      return rows_in(state, fmt::format("checkpoint WHERE pruned_before > {}", hour(3000))) == 1;
    });
    REQUIRE(daemon.stop(SIGTERM) == 0);
    CHECK(rows_in(state, "notices WHERE kind = 'evaluation_failed'") == 0);
  };

  trade({"--to", upgrade}, "(new)");
  REQUIRE(rows_in(state, "open_positions") > 0);
  CHECK(rows_in(state, fmt::format("candles WHERE time < {}", hour(2000))) <=
        rows_in(state, "fills"));
  CHECK(rows_in(state, fmt::format("equity WHERE time < {}", hour(24 * 80))) <= 80);

  Database(journal_file(state), Database::Access::write)
      .script("UPDATE epochs SET settings = json_set(settings, '$.code', 'of the older release')");
  trade({"--from", upgrade}, "the strategy's code is new");
  CHECK(rows_in(state, "epochs") == 2);
  check_against_backtest(state, data + configured_params);
}

TEST_CASE("a backup of a running daemon restores, and trades on as the backtest does") {
  const Scratch scratch;
  const Words data = generated_data(scratch, 6000);
  const std::string state = scratch / "state";
  const Words replay = Words{"exchange", "--listen", "127.0.0.1:0", "--speed"};
  {
    Process exchange(replay + Words{"1800000"} + data);
    const std::string config = configure(scratch, exchange);
    Process daemon({"run", "--config", config});
    const std::string url = daemon.url();
    wait_until("trades", [&] { return get_json(url, "/api/v1/status")["closed_trades"] >= 3; });
    CHECK(run_for_json({"backup", "--config", config, "--out", scratch / "copy"}).at("fills") >= 6);
    const Outcome again = run_program({"backup", "--state", state, "--out", scratch / "copy"});
    CHECK((again.status == 2 && again.err.find("exists already") != std::string::npos));
    CHECK(daemon.stop(SIGTERM) == 0);
  }
  std::filesystem::remove_all(state);
  std::filesystem::rename(scratch / "copy", state);
  const std::int64_t saved = rows_in(state, "trades");
  const Millis start = JournalReader(state).trading_start().value();

  Process exchange(replay +
                   Words{"max", "--from", format_time(JournalReader(state).next_candle().value())} +
                   data);
  REQUIRE(
      run_program({"run", "--exit-when-done", "--config", configure(scratch, exchange)}).status ==
      0);
  CHECK(rows_in(state, "trades") > saved);
  const Words flags = data + configured_params + Words{"--from", format_time(start)};
  check_against_backtest(state, flags);

  run_for_json(Words{"backtest", "--trades", scratch / "backtest.csv"} + flags);
  REQUIRE(run_program({"trades", "--state", state, "--out", scratch / "live.csv"}).status == 0);
  const auto exported = read_csv(scratch / "live.csv");
  REQUIRE(std::ssize(exported) == rows_in(state, "trades"));
  for (const char* column : {"pair", "side", "entry_time", "exit_price", "exit_reason"})
    CHECK(exported.back().at(column) ==
          read_csv(scratch / "backtest.csv").at(exported.size() - 1).at(column));
  CHECK(run_program({"trades", "--state", state}).out == read_file(scratch / "live.csv"));
  CHECK(run_program({"trades", "--state", state, "--out", journal_file(state)}).status == 2);
}

}  // namespace lockstep::test
