// The whole path, in real processes: exchange, socket, daemon, journal and evaluation.
#include <csignal>
#include <random>
#include <thread>

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/paper.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

void trade_through_kills(const Words& data, int kills, int candles_between) {
  const Scratch scratch;
  Process exchange(Words{"exchange", "--speed", "max", "--listen", "127.0.0.1:0"} + data);
  const Words run{"run", "--exit-when-done", "--config", configure(scratch, exchange)};
  std::mt19937 random(kills);
  for (int kill = 0; kill < kills; ++kill) {
    Process daemon(run);
    const std::string url = daemon.url();
    // Every fourth daemon dies wherever in its start-up it happens to be.
    const int goal = kill % 4 == 0 ? 0 : kill * candles_between;
    wait_until("candles", [&] { return get_json(url, "/api/v1/status")["candles"] >= goal; });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    REQUIRE(daemon.stop(SIGKILL) == 128 + SIGKILL);
  }
  REQUIRE(run_program(run).status == 0);
  check_against_backtest(scratch / "state",
                         data + Words{"--set", "fast=20", "slow=100", "stop=0.02", "target=0.04"});
}

}  // namespace

TEST_CASE("the demo trades a whole file of real candles as the backtest does") {
  const auto data = outside_data("data/market/binance_5m/BTC_USDT-5m.csv.gz");
  if (!data) return;
  const auto [levels, faults] =
      GENERATE(std::pair(Words{}, Words{}),
               std::pair(Words{"stop=0.02", "target=0.04"}, Words{"--fault", "cut=5000"}));
  const Scratch scratch;
  const Words flags =
      Words{"--data", *data, "--slippage", "0", "--set", "fast=20", "slow=100"} + levels;
  const Json status =
      run_for_json(full_speed_demo(scratch) + Words{"--paper-fills", "candle"} + flags + faults);
  CHECK(status["candles"] == 176'585);
  CHECK(status["outages"] == (faults.empty() ? 0 : 35));
  CHECK(status["alignment"]["matched"] == status["closed_trades"]);
  check_against_backtest(scratch / "state", flags);
}

TEST_CASE("the demo trades a portfolio as the backtest does, through every fault") {
  const Scratch scratch;
  const Words flags = generated_data(scratch, 3000) +
                      Words{"--from", "2024-02-15", "--max-open", "1",         "--tick",     "0.01",
                            "--lot",  "0.001",      "--set",      "stop=0.02", "target=0.03"};
  const Outcome outcome =
      run_program(full_speed_demo(scratch) + flags +
                  Words{"--paper-fills", "candle", "--trades", scratch / "live.csv", "--fault",
                        "cut=300", "drop=70", "garbage=110", "oversize=700"});
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, has("ignored malformed frame") && has("oversized frame"));
  CHECK_THAT(outcome.out, has("http://127.0.0.1:") && has(" bought ") && has(" evaluation 1: "));
  CHECK(read_csv(scratch / "live.csv").size() == JournalReader(scratch / "state").trades().size());
  check_against_backtest(scratch / "state", flags);
}

TEST_CASE("the daemon trades a study's winner as its trial did") {
  const Scratch scratch;
  const Words data = generated_data(scratch, 3000);
  run_for_json(Words{"optimize", "--trials", "200", "--space", "fast=2:9", "slow=10:30",
                     "stop=0.01:0.1", "--out", scratch / "winner.json"} +
               data);
  const Words flags = data + Words{"--params", scratch / "winner.json"};
  run_for_json(full_speed_demo(scratch) + Words{"--paper-fills", "candle"} + flags);
  check_against_backtest(scratch / "state", flags);
}

TEST_CASE("quote fills pay the spread as the backtest does, and none of its slippage") {
  const Scratch scratch;
  const Json status = run_for_json(full_speed_demo(scratch) +
                                   Words{"--to", "2024-01-12", "--spread", "0.002", "--slippage",
                                         "0.001", "--stake", "1000", "--no-calibration"});
  const Json& alignment = status["alignment"];
  const double trades = status["closed_trades"];
  REQUIRE(trades > 10);
  CHECK(alignment["matched"] == trades);
  CHECK(alignment["identical"] == 0);
  const double gap =
      alignment["live_profit"].get<double>() - alignment["backtest_profit"].get<double>();
  CHECK(gap == Approx(2 * 0.001 * 1000 * trades).epsilon(0.02));
  CHECK(alignment["causes"]["entry_slippage"].get<double>() == Approx(gap / 2).epsilon(0.02));
  CHECK(std::abs(alignment["causes"]["unexplained"].get<double>()) < 1e-6);
}

TEST_CASE("with quote fills a cut connection loses no trade") {
  const auto trades = [](const Words& faults) {
    const Scratch scratch;
    return run_for_json(full_speed_demo(scratch) + faults +
                        Words{"--to", "2024-01-05", "--set", "fast=2", "slow=4"})["closed_trades"];
  };
  const Json undisturbed = trades({});
  CHECK(undisturbed > 10);
  CHECK(trades({"--fault", "cut=5"}) == undisturbed);
}

TEST_CASE("a stopped demo resumes from its state folder") {
  const Scratch scratch;
  const Words flags = generated_data(scratch, 2000);
  const Words demo = full_speed_demo(scratch) + flags + Words{"--paper-fills", "candle"};
  CHECK(run_for_json(demo + Words{"--to", "2024-02-01"})["last_candle"] == "2024-01-31T23:00:00Z");
  const Json whole = run_for_json(demo);
  check_against_backtest(scratch / "state", flags);
  CHECK(run_for_json(demo)["closed_trades"] == whole["closed_trades"]);

  scratch.write_candles("A_USDT-1h.csv", rough_series(9, "", 2000).candles);
  CHECK_THAT(run_program(demo).err, has("was traded on other candles"));
}

TEST_CASE("a daemon killed again and again still makes the backtest's trades") {
  const Scratch scratch;
  trade_through_kills(generated_data(scratch, 20'000), 20, 1200);
}

TEST_CASE("a daemon killed again and again trades a whole file of real candles") {
  if (const auto data = outside_data("data/market/binance_5m/BTC_USDT-5m.csv.gz")) {
    trade_through_kills({"--data", *data}, 30, 5000);
  }
}

TEST_CASE("the daemon trades over TLS once it trusts the certificate, and says why not before") {
  const Scratch scratch;
  const Certificate certificate = make_certificate(scratch, "IP:127.0.0.1");
  const Words data = generated_data(scratch, 4000);
  Process exchange(Words{"exchange", "--speed", "max", "--listen", "127.0.0.1:0", "--tls-cert",
                         certificate.file, "--tls-key", certificate.key} +
                   data);
  {
    Process daemon({"run", "--config", configure(scratch, exchange)});
    const std::string url = daemon.url();
    wait_until("an outage", [&] { return get_json(url, "/healthz")["state"] == "disconnected"; });
    CHECK_THAT(run_program({"status", "--url", url}).out, has("was refused: self-signed"));
    CHECK(daemon.stop(SIGTERM) == 0);
  }
  const std::string trusting = configure(scratch, exchange, "ca_file = '" + certificate.file + "'");
  REQUIRE(run_program({"run", "--exit-when-done", "--config", trusting}).status == 0);
  check_against_backtest(scratch / "state",
                         data + Words{"--set", "fast=20", "slow=100", "stop=0.02", "target=0.04"});
}

TEST_CASE("a venue with no candles shows as stale, and not as healthy") {
  const Scratch scratch;
  const std::vector<Candle> candles{
      {hour(0), 1, 1, 1, 1}, {hour(1), 1, 1, 1, 1}, {hour(900'000), 1, 1, 1, 1}};
  Process demo(
      {"demo", "--listen", "127.0.0.1:0", "--data", scratch.write_candles("a.csv", candles)});
  const std::string url = demo.url();
  wait_until("staleness", [&] { return get_json(url, "/healthz")["state"] == "stale"; });
  CHECK(get_json(url, "/healthz")["venue_error"] ==
        "the venue has had no candle from 2024-01-01T02:00:00Z on");
  CHECK(demo.stop(SIGTERM) == 0);
}

TEST_CASE("a daemon has its state folder to itself, and stops cleanly on SIGTERM") {
  const Scratch scratch;
  Process exchange({"exchange", "--speed", "30000", "--listen", "127.0.0.1:0"});
  const std::string config = configure(scratch, exchange);
  Process daemon({"run", "--config", config});
  daemon.await("evaluation 1");

  const Outcome second = run_program({"run", "--config", config});
  CHECK(second.status == 1);
  CHECK_THAT(second.err, has("another daemon"));
  CHECK_THAT(run_program({"check", "--config", config}).out, has("continues its journal"));

  CHECK(daemon.stop(SIGTERM) == 0);
  CHECK(exchange.stop(SIGINT) == 0);
  CHECK(JournalReader(scratch / "state")
            .database()
            .integer("SELECT kind = 'stopped' FROM notices ORDER BY id DESC") == 1);
}

}  // namespace lockstep::test
