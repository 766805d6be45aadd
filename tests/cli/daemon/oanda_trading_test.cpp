#include <csignal>
#include <set>
#include <thread>

#include "base/json.hpp"
#include "daemon/simulation/margin_audit.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/venues/oanda/protocol.hpp"
#include "simulator/oanda/names.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/rough.hpp"

namespace lockstep::test {
namespace {

/// Makes hourly candles, with a daily break and weekends. The year began on a Monday.
std::vector<Candle> with_market_hours(std::vector<Candle> candles) {
  std::erase_if(candles, [](const Candle& candle) {
    const Millis of_week = (candle.time - hour(0)) / millis_per_hour % (7 * 24);
    return of_week % 24 == 22 || (of_week > 4 * 24 + 22 && of_week < 6 * 24 + 22);
  });
  return candles;
}

class AtOanda {
 public:
  AtOanda(const std::string& candles, const Words& more)
      : exchange_(Words{"exchange", "--venue", "oanda", "--data", candles, "--api-key", "made-up",
                        "--listen", "127.0.0.1:0"} +
                  more) {
    exchange_.await("token = ");
    scratch.write("venue.token", "made-up\n");
  }

  std::string url() { return exchange_.url(); }

  /// Writes a configuration with the section that the exchange printed.
  std::string config(const std::string& top, const std::string& rest) const {
    return scratch.write("bot.toml", top + "state = 'state'\n" + exchange_.out() + rest +
                                         "[api]\nlisten = '127.0.0.1:0'\n");
  }

  /// Trades live to the replay's end, and gives the last status.
  Json trade_live(const std::string& account, int kills = 0) const {
    const std::string file =
        config("mode = 'live'\n",
               "[strategy]\nname = 'gold_breakout'\n[live]\nrecv_window = '1s'\ngive_up_after = "
               "'2s'\n[evaluation]\nevery = '5d'\n[account]\ncash = 10000\nleverage = 10\n" +
                   account);
    for (int life = 0;; ++life) {
      Process daemon({"run", "--config", file});
      const std::string api = daemon.url();
      Json status{{"candles", 0}};
      // A year takes longer than one wait allows.
      while (status["state"] != "finished" &&
             (life == kills || status["candles"] < 400 * (life + 1))) {
        const Json seen = status["candles"];
        wait_until("a candle is traded", [&] {
          status = get_json(api, "/api/v1/status");
          return status["candles"] > seen || status["state"] == "finished";
        });
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
      if (life == kills) return status;
      daemon.stop(SIGKILL);
    }
  }

  /// The ledger equals the venue's, and nearly all of the gap to the backtest has a cause.
  void check_account(const Json& status) {
    const auto ask = [&](const std::string& call) {
      const std::string target =
          fmt::format("/v3/accounts/{}{}", sim::oanda::simulated_account, call);
      for (;;) {
        const HttpResponse reply =
            fetch(Url::parse(url(), "http"), oanda::request_with(Secret("made-up"), "GET", target));
        if (reply.status != 500) return parse_json(reply.body);
      }
    };
    JournalReader journal(scratch / "state");
    CHECK(join(audit_margin(journal, ask, {})).empty());
    CHECK(journal.database().integer("SELECT count(DISTINCT side) FROM trades") == 2);
    CHECK_THAT(Json(transactions_of(ask)).dump(), !has("MARKET_HALTED"));
    CAPTURE(status["alignment"].dump());
    const Json& causes = status["alignment"]["causes"];
    double sizes = 0;
    for (const Json& amount : causes) sizes += std::abs(amount.get<double>());
    CHECK(std::abs(causes["unexplained"].get<double>()) < 0.01 * sizes);
    CHECK(causes["financing"] != 0);
    CHECK(status["decisions"]["mismatches"] == 0);
  }

  Scratch scratch;

 private:
  Process exchange_;
};

}  // namespace

TEST_CASE("paper trading at OANDA, long and short over weekends, makes the backtest's trades") {
  const Scratch scratch;
  const std::vector<Candle> candles = with_market_hours(rough_series(5, "A", 1700).candles);
  const std::string file = scratch.write_candles("XAU_USD-1h.csv", candles);
  const Words steps{"--tick", "0.0001", "--lot", "0.01"};
  const AtOanda venue(file, steps + Words{"--speed", "max", "--fault", "cut=300"});
  Process daemon({"run", "--config",
                  venue.config("",
                               "[strategy]\nname = 'gold_breakout'\n[paper]\nfills = "
                               "'candle'\n[account]\nleverage = 10\nlong_holding_cost = 0.04\n")});
  const std::string api = daemon.url();
  wait_until("the replay has ended",
             [&] { return get_json(api, "/api/v1/status")["state"] == "finished"; });

  run_for_json(Words{"backtest", "--strategy", "gold_breakout", "--data", file, "--fee", "0",
                     "--leverage", "10", "--long-holding-cost", "0.04", "--trades",
                     scratch / "trades.csv"} +
               steps);
  std::vector<CsvRow> expected = read_csv(scratch / "trades.csv");
  std::erase_if(expected, [](const CsvRow& row) { return row.at("exit_reason") == "end_of_data"; });
  const Json trades = get_json(api, "/api/v1/trades?limit=1000")["trades"];
  REQUIRE(trades.size() == expected.size());
  std::set<std::string> sides;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    const Json& trade = trades[trades.size() - 1 - index];
    CHECK(trade["exit_time"] == expected[index].at("exit_time"));
    CHECK(trade["profit"].get<double>() == about(std::stod(expected[index].at("profit"))));
    sides.insert(expected[index].at("side"));
  }
  CHECK(sides.size() == 2);
  CHECK(get_json(api, "/api/v1/status")["candles"] == candles.size());
}

TEST_CASE(
    "at OANDA, Friday's signal waits for the open, and a stop that the open jumps over fills "
    "there") {
  // ema_cross with 2 and 3 enters on the rise before the first hole; the second hole jumps its
  // stop.
  std::vector<Candle> candles;
  const auto add = [&](Millis at, double price) {
    candles.push_back({hour(at), price, price, price, price, 1});
  };
  for (Millis at = 0; at < 9; ++at) add(at, 110 - static_cast<double>(at));
  add(9, 120);
  for (Millis at = 58; at < 62; ++at) add(at, 121);
  for (Millis at = 110; at < 114; ++at) add(at, 90);
  const Scratch scratch;
  const AtOanda venue(scratch.write_candles("XAU_USD-1h.csv", candles),
                      {"--speed", "max", "--spread", "0"});
  Process daemon({"run", "--config",
                  venue.config("",
                               "[strategy]\nname = 'ema_cross'\n[strategy.params]\nfast = 2\nslow "
                               "= 3\nstop = 0.02\n")});
  const std::string api = daemon.url();
  wait_until("the replay has ended",
             [&] { return get_json(api, "/api/v1/status")["state"] == "finished"; });
  const Json trades = get_json(api, "/api/v1/trades")["trades"];
  REQUIRE(trades.size() == 1);
  CHECK(trades[0]["entry_time"] == format_time(hour(58)));
  CHECK(trades[0]["entry_price"] == 121);
  CHECK(trades[0]["exit_time"] == format_time(hour(110)));
  CHECK(trades[0]["exit_price"] == 90);
  CHECK(trades[0]["exit_reason"] == "stop");
}

TEST_CASE("a year of gold is traded live at OANDA, long and short, and accounted for") {
  const auto gold = outside_data("data/market/fx/XAUUSD-1h.csv.gz");
  if (!gold) return;
  AtOanda venue(*gold, {"--speed", "max", "--from", "2020-01-01", "--to", "2021-01-01"});
  const Json status = venue.trade_live("");
  CHECK(status["candles"] > 5800);
  CHECK(status["outages"] == 0);
  venue.check_account(status);
}

TEST_CASE("an account in euros trades at OANDA through faults and kills") {
  const Scratch scratch;
  std::vector<Candle> euro =
      with_market_hours(walking_series(8, 1700, {.volatility = 0.002}).candles);
  for (Candle& candle : euro) {
    for (double* price : {&candle.open, &candle.high, &candle.low, &candle.close}) *price /= 80;
  }
  AtOanda venue(
      scratch.write_candles("XAU_USD-1h.csv",
                            with_market_hours(walking_series(5, 1700, {}).candles)),
      {"--data", scratch.write_candles("EUR_USD-1h.csv", euro), "--speed", "max", "--balance",
       "EUR=10000", "--fee", "0.0001", "--fault", "lost_reply=20", "--fault", "server_error=200",
       "--fault", "drop_event=5", "--fault", "cut_user_stream=30", "--fault", "expire=15"});
  const Json status = venue.trade_live("currency = 'EUR'\n", 2);
  CHECK(status["currency"] == "EUR");
  CHECK(status["alignment"]["causes"]["conversion"] < 0);
  venue.check_account(status);
}

TEST_CASE("candles are downloaded from OANDA") {
  const Scratch scratch;
  const std::vector<Candle> candles = with_market_hours(rough_series(5, "A", 2000).candles);
  AtOanda venue(scratch.write_candles("XAU_USD-1h.csv", candles),
                {"--speed", "max", "--history", "1200"});
  const Words download{"data",       "download",    "--venue", "oanda",          "--pairs",
                       "XAU/USD",    "--timeframe", "1h",      "--from",         "2024-01-01",
                       "--rest-url", venue.url(),   "--store", scratch / "store"};
  CHECK_THAT(run_program(download).err, has("needs --token"));
  run_for_json(download + Words{"--token", "file:" + venue.scratch / "venue.token"});
  CHECK(run_program({"data", "export", "--pairs", "XAU/USD", "--store", scratch / "store"}).out ==
        run_program({"data", "export",
                     scratch.write_candles("b.csv", {candles.begin(), candles.begin() + 1200})})
            .out);

  const Words backtest{"backtest", "--pairs", "XAU/USD", "--store", scratch / "store"};
  const Json sided = run_for_json(backtest);
  CHECK(sided["bid_and_ask"] == true);
  CHECK(sided["terms"]["spread"].get<double>() == Approx(0.0002).epsilon(0.1));
  CHECK(sided["metrics"]["final_equity"] <
        run_for_json(backtest + Words{"--mid-only"})["metrics"]["final_equity"]);
}

TEST_CASE("an OANDA account that is not supported ends the daemon at its start") {
  const auto [kind, words] = GENERATE(
      std::pair<std::string, std::string>("mt4", "is linked to MetaTrader 4"),
      std::pair<std::string, std::string>("guaranteed_stops", "requires guaranteed stops"));
  const std::string account =
      GENERATE(std::string(), fmt::format("account = '{}'\n", sim::oanda::simulated_account));
  const Scratch scratch;
  const AtOanda venue(scratch.write_candles("XAU_USD-1h.csv", rough_series(5, "A", 20).candles),
                      {"--speed", "max", "--account-kind", kind});
  const Outcome outcome = run_program(
      {"run", "--exit-when-done", "--config",
       venue.config("mode = 'live'\n",
                    account + "[strategy]\nname = 'gold_breakout'\n[account]\ncash = 1000\n")});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, has(words));
}

}  // namespace lockstep::test
