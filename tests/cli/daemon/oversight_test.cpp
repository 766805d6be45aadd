// Explanations, guards, alerts and adaptation, in real processes.
#include <csignal>

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/servers/receiver.hpp"

namespace lockstep::test {
namespace {

struct Overseen {
  Scratch scratch;
  Words data{"--data",
             scratch.write_candles("A_USDT-1h.csv", rough_series(1, "", 4000, 0.02).candles),
             scratch.write_candles("B_USDT-1h.csv", rough_series(2, "", 4000, 0.02).candles)};
  std::string state = scratch / "state";
  std::string policy =
      "[adapt]\nevery = '10d'\ntrain = '20d'\nprobation = '5d'\nlag = '150m'\ntrials = "
      "64\nmin_trades = 1\n";
  Words strategy{"--set", "fast=6", "slow=20", "stop=0.03"};

  Words demo() const {
    return Words{"demo", "--speed", "max", "--listen", "127.0.0.1:0", "--state", state} + data +
           strategy;
  }
  Words with_policy(const std::string& more) const {
    return {"--policy", scratch.write("policy.toml", policy + more)};
  }

  std::string config_for(Process& exchange, const std::string& keys) const {
    exchange.await("stream_url");
    return scratch.write("bot.toml",
                         "api.listen = '127.0.0.1:0'\nstrategy = {name = 'ema_cross', params = "
                         "{fast = 6, slow = 20, stop = 0.03}}\n" +
                             keys + exchange.out());
  }

  /// Compares the journal with `walkforward` with the same policy.
  void check_against_walk(const Words& flags) const {
    const Json walk = run_for_json(Words{"walkforward", "--trades", scratch / "walk.csv"} + data +
                                   strategy + flags);
    JournalReader journal(state);
    REQUIRE(walk["promotions"].size() > 2);
    Json rounds = Json::array();
    for (Rows rows = journal.database().query("SELECT result FROM rounds ORDER BY id");
         rows.next();)
      rounds.push_back(parse_json(rows.text(0)));
    CHECK(rounds == walk["rounds"]);
    for (const Json& round : rounds) {
      if (round["trials"] == 0) continue;
      CHECK(round["challenger"]["params"]["fast"] < round["challenger"]["params"]["slow"]);
    }
    Json promotions = Json::array();
    const std::vector<Epoch> epochs = journal.epochs(1);
    for (std::size_t next = 1; next < epochs.size(); ++next) {
      if (epochs[next].settings.strategy.params != epochs[next - 1].settings.strategy.params)
        promotions.push_back(format_time(epochs[next].start));
    }
    CHECK(promotions == walk["promotions"]);

    std::map<std::pair<std::string, std::string>, Trade> live;
    for (const NamedTrade& named : journal.trades())
      live[{named.pair, format_time(named.trade.entry_time)}] = named.trade;
    const auto expected = read_csv(scratch / "walk.csv");
    REQUIRE(live.size() == expected.size());
    for (const CsvRow& row : expected) {
      const Trade& trade = live.at({row.at("pair"), row.at("entry_time")});
      REQUIRE(format_time(trade.exit_time) == row.at("exit_time"));
      REQUIRE(trade.exit_price == std::stod(row.at("exit_price")));
      REQUIRE(trade.profit == Approx(std::stod(row.at("profit"))).margin(1e-6));
    }
    const Json evaluation = journal.latest_evaluation();
    CHECK(evaluation["alignment"]["identical"] == live.size());
    CHECK(evaluation["decisions"]["mismatches"] == 0);
    for (const Json& amount : evaluation["alignment"]["causes"])
      CHECK(std::abs(amount.get<double>()) < 1e-6);
  }
};

}  // namespace

TEST_CASE_METHOD(Overseen,
                 "a replay with automatic promotion makes walkforward's promotions and trades") {
  const bool feeds_back = GENERATE(false, true);
  Words flags = with_policy(std::string("mode = 'automatic'\n") +
                            (feeds_back ? "[feedback]\nwindow = '15d'\ndrop_below = -0.05\n" : ""));
  if (feeds_back) flags = flags + Words{"--from", "2024-02-10", "--pair-order", "volume"};
  run_for_json(demo() + flags + Words{"--paper-fills", "candle", "--exit-when-done"});
  check_against_walk(flags);

  JournalReader journal(state);
  const std::vector<Epoch> epochs = journal.epochs(1);
  std::set<double> weights;
  for (const NamedTrade& named : journal.trades()) {
    const auto later = std::ranges::upper_bound(epochs, named.trade.entry_time, {}, &Epoch::start);
    weights.insert(std::prev(later)->settings.pair_list.weight_of(named.pair));
  }
  CHECK(weights == (feeds_back ? std::set{0.5, 1.0} : std::set{1.0}));
  CHECK(feeds_back == std::ranges::any_of(epochs, [](const Epoch& epoch) {
          return epoch.settings.pair_list.weight_of("A/USDT") == 0;
        }));
}

TEST_CASE_METHOD(Overseen,
                 "promotions come at the same candles however often the daemon is killed") {
  Process exchange(Words{"exchange", "--speed", "max", "--listen", "127.0.0.1:0"} + data);
  const std::string config =
      config_for(exchange, "paper.fills = 'candle'\n" + policy + "mode = 'automatic'\n");
  const Words run{"run", "--exit-when-done", "--config", config};
  for (int candles = 1000; candles < 5000; candles += 700) {
    Process daemon({"run", "--config", config});
    const std::string url = daemon.url();
    wait_until("candles", [&] { return get_json(url, "/api/v1/status")["candles"] >= candles; });
    daemon.stop(SIGKILL);
  }
  REQUIRE(run_program(run).status == 0);
  check_against_walk({"--policy", config});
}

TEST_CASE_METHOD(Overseen,
                 "a proposal waits for approval, survives a restart, and can be rolled back") {
  const Words flags = with_policy("[feedback]\nwindow = '400d'\n");
  const Json rounds = run_for_json(Words{"walkforward"} + data + strategy + flags)["rounds"];
  const auto winner = std::ranges::find(rounds.get_ref<const Json::array_t&>(), Json(true),
                                        [](const Json& round) { return round["won"]; });
  const Millis proposed_at = parse_time((*winner)["time"].get<std::string>()).value();
  const Words command = demo() + flags + Words{"--paper-fills", "candle", "--to"};
  const auto after = [&](Millis days, const Words& instruction, int status = 0) {
    Process running(command + Words{format_time(proposed_at + days * millis_per_day)});
    const std::string url = running.url();
    wait_until("the end", [&] { return get_json(url, "/api/v1/status")["state"] == "finished"; });
    CHECK(run_program(instruction + Words{"--state", state}).status == status);
    return get_json(url, "/api/v1/status");
  };

  const Json waiting = after(1, {"rollback"}, 2);
  const Json& configured = waiting["params"];
  CHECK((configured["fast"] == 6 && waiting["adaptation"]["round"]["state"] == "proposed"));
  CHECK(after(2, {"approve", "99"}, 2)["params"] == configured);
  CHECK(after(3, {"approve"})["params"] == (*winner)["challenger"]["params"]);
  CHECK(after(5, {"approve"}, 2)["params"] == (*winner)["challenger"]["params"]);
  CHECK(after(7, {"rollback"})["adaptation"]["round"]["state"] == "rolled_back");
  const Json last = after(9, {"status"});
  CHECK(last["params"] == configured);
  CHECK(last["alignment"]["identical"] == last["closed_trades"]);
  CHECK(last["agreement"]["level"] == "agree");
}

TEST_CASE_METHOD(Overseen, "explain tells a trade's story, and measured costs reach a backtest") {
  const Words flags{"--spread", "0.004", "--slippage", "0.003",
                    "--stake",  "1000",  "--to",       "2024-02-01"};
  Process running(demo() + flags + Words{"--no-calibration", "--fault", "revise=50"});
  const std::string url = running.url();
  wait_until("the end", [&] { return get_json(url, "/api/v1/status")["state"] == "finished"; });
  const Json all = run_for_json({"explain", "--url", url});
  // However late an evaluation starts, each pair's last 100 candles are fetched again.
  CHECK(get_json(url, "/api/v1/status")["revised_candles"] >= 2 * 100 / 50);
  CHECK_THAT(all["text"].get<std::string>(),
             has("entry slippage") && has("revised candle") && !has("unexplained"));
  running.stop(SIGTERM);

  CHECK(run_for_json({"explain", "--state", state}) == all);
  CHECK_THAT(run_program({"explain", "1", "--state", state}).out,
             has("The daemon went long") && has("The entry filled at another price: entry at"));
  for (const char* trade : {"99999", "b0", "1; DROP"})
    CHECK(run_program({"explain", trade, "--state", state}).status == 2);

  REQUIRE(run_program({"calibration", "--state", state, "--out", scratch / "costs.json"}).status ==
          0);
  const Json terms =
      run_for_json(Words{"backtest", "--costs", scratch / "costs.json"} + data)["terms"];
  CHECK(terms["spread"].get<double>() == Approx(0.004).epsilon(0.01));
  CHECK(terms["slippage"].get<double>() < 0.00001);
  CHECK(terms["taker_fee"] == 0.001);
  CHECK_THAT(run_program(Words{"backtest", "--costs",
                               scratch.write("bad.json", R"({"costs": {"slipage": 1}})")} +
                         data)
                 .err,
             has("is not a cost"));
}

TEST_CASE_METHOD(Overseen, "a round is held at the measured costs, and names them") {
  const bool calibrates = GENERATE(true, false);
  // Quotes have no slippage beyond the spread, so the assumed one is far off.
  const Words flags = with_policy("mode = 'automatic'\nmargin = 0.99\n") +
                      Words{"--slippage", "0.02", "--spread", "0.004", "--to", "2024-02-20"};
  run_for_json(demo() + flags + Words{"--exit-when-done"} +
               (calibrates ? Words() : Words{"--no-calibration"}));
  JournalReader journal(state);
  Rows latest = journal.database().query("SELECT time, result FROM rounds ORDER BY id DESC");
  REQUIRE(latest.next());
  const Json round = parse_json(latest.text(1));
  CHECK(round["costs"]["slippage"].get<double>() == Approx(calibrates ? 0 : 0.02).margin(1e-5));

  const Json backtest = run_for_json(
      Words{"backtest", "--costs",
            scratch.write("costs.json", to_text({{"format", 2}, {"costs", round["costs"]}})),
            "--from", format_time(latest.integer(0) - 5 * millis_per_day), "--to",
            format_time(latest.integer(0))} +
      data + strategy);
  REQUIRE(backtest["metrics"]["trades"] > 0);
  CHECK(round["incumbent"]["probation"]["total_return"] == backtest["metrics"]["total_return"]);
}

TEST_CASE_METHOD(Overseen, "a growing gap pauses the daemon, and a webhook hears of it all") {
  const Receiver receiver(std::deque{HttpResponse{.status = 500}});
  std::filesystem::permissions(scratch.write("hook", receiver.url() + "/SECRETPATH"),
                               std::filesystem::perms::owner_read);
  Process exchange(Words{"exchange", "--speed", "max", "--spread", "0.02", "--listen",
                         "127.0.0.1:0", "--to", "2024-01-11"} +
                   data);
  const std::string config = config_for(
      exchange,
      "evaluation.calibrate = false\nguard.gap = 'pause'\nalerts.webhook = 'file:hook'\n");
  Process daemon({"run", "--config", config});
  const std::string url = daemon.url();
  wait_until("the alerts", [&] {
    return receiver.texts("summary").size() == 10 && receiver.texts("guards").size() >= 2 &&
           !receiver.texts("trades").empty();
  });
  CHECK_THAT(join(receiver.texts("guards")), has("fallen behind") && has("paused"));
  CHECK_THAT(receiver.texts("summary").front(), has("2024-01-01: equity"));
  CHECK_THAT(join(receiver.texts("outages")), has("started"));
  const Json status = get_json(url, "/api/v1/status");
  CHECK((status["paused"] == true && status["guards"]["gap"]["tripped"] == true));
  CHECK(run_program({"resume", "--config", config}).status == 0);
  CHECK(daemon.stop(SIGTERM) == 0);
  CHECK_THAT(daemon.err() + run_program({"check", "--config", config}).out,
             has("trying again") && !has("SECRETPATH"));
}

}  // namespace lockstep::test
