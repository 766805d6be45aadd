// Real orders from the real process, to `lockstep exchange` over TLS.
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "base/json.hpp"
#include "daemon/simulation/audit.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/venues/binance/signer.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

using std::chrono::milliseconds;

/// An exchange that replays two pairs at ten hourly candles a second. The account has 500 USDT and
/// 3 A beside the daemon's.
class LiveExchange {
 public:
  static constexpr const char* api_key = "key0f7c1d2e9a";

  explicit LiveExchange(const Words& more = {})
      : certificate_(make_certificate(scratch, "IP:127.0.0.1")),
        key_file_(make_key()),
        process_(Words{"exchange",
                       "--listen",
                       "127.0.0.1:0",
                       "--speed",
                       "36000",
                       "--history",
                       "50",
                       "--tls-cert",
                       certificate_.file,
                       "--tls-key",
                       certificate_.key,
                       "--api-key",
                       api_key,
                       "--api-public-key",
                       scratch / "public.pem",
                       "--balance",
                       "USDT=10500",
                       "--balance",
                       "A=3",
                       "--weight-limit",
                       "1000000",
                       "--order-limit",
                       "100000",
                       "--data",
                       scratch.write_candles("A_USDT-1h.csv", rough_series(1, "", 9000).candles),
                       scratch.write_candles("B_USDT-1h.csv", rough_series(2, "", 9000).candles)} +
                 more),
        port_(std::stoi(process_.await("https://127.0.0.1:"))) {}

  /// Gives the command that runs a daemon on this exchange. `strategy` is the body of the
  /// configuration's [strategy] table.
  Words daemon(const std::string& strategy, const std::string& trusted = {},
               const std::string& stream_host = "127.0.0.1") const {
    return {
        "run", "--config",
        scratch.write("live.toml",
                      fmt::format(R"(mode = "live"
state = "state"
[live]
account_url = "wss://{3}:{0}"
api_key = "file:{4}"
api_secret = "file:{5}"
recv_window = "1s"
give_up_after = "2s"
reconcile_every = "1s"
[market]
pairs = ["A/USDT", "B/USDT"]
timeframe = "1h"
warmup_candles = 20
rest_url = "https://127.0.0.1:{0}"
stream_url = "wss://127.0.0.1:{0}"
ca_file = "{1}"
[account]
cash = 10000
stake = 1000
long_only = true
[api]
listen = "127.0.0.1:0"
[log]
level = "debug"
[strategy]
{2}
)",
                                  port_, trusted.empty() ? certificate_.file : trusted, strategy,
                                  stream_host, scratch.write("api.key", api_key), key_file_))};
  }

  void control(const std::string& call) const {
    send(HttpRequest::from_target("POST", "/sim/" + call));
  }

  Json ask(const std::string& call) const {
    if (call.starts_with("exchangeInfo") || call.starts_with("ticker"))
      return send(HttpRequest::from_target("GET", "/api/v3/" + call));
    const std::string stamp = fmt::format("&recvWindow=60000&timestamp={}", wall_time());
    const std::string signature =
        binance::Signer(Secret(read_file(key_file_))).sign(call.substr(call.find('?') + 1) + stamp);
    HttpRequest request = HttpRequest::from_target(
        "GET", "/api/v3/" + call + stamp + "&signature=" + percent_encode(signature));
    request.headers["x-mbx-apikey"] = api_key;
    return send(request);
  }

  std::int64_t count(const std::string& rows) const {
    auto journal = JournalReader::open_if_present(scratch / "state");
    return journal ? journal->database().integer("SELECT count(*) FROM " + rows).value_or(0) : 0;
  }

  /// What is still wrong once the daemon has had half a minute to settle.
  std::vector<std::string> faults(bool has_gaps = false, bool starts_late = false) const {
    JournalReader journal(scratch / "state");
    const Known known{
        {{"USDT", Decimal::from(500)}, {"A", Decimal::from(3)}}, {}, has_gaps, starts_late};
    const auto deadline = SteadyClock::now() + std::chrono::seconds(30);
    for (;;) {
      std::this_thread::sleep_for(milliseconds(500));
      auto found = audit(journal, [this](const std::string& call) { return ask(call); }, known);
      if (found.empty() || SteadyClock::now() > deadline) return found;
    }
  }

  bool gives_keys_away(const std::string& text) const {
    return text.find(api_key) != std::string::npos ||
           text.find(split(read_file(key_file_), '\n').at(1)) != std::string::npos;
  }

  Scratch scratch;

 private:
  std::string make_key() const {
    const std::string file = scratch / "private.pem";
    REQUIRE(run_program({"genpkey", "-algorithm", "ed25519", "-out", file}, "openssl").status == 0);
    REQUIRE(run_program({"pkey", "-in", file, "-pubout", "-out", scratch / "public.pem"}, "openssl")
                .status == 0);
    return file;
  }

  Json send(const HttpRequest& request) const {
    const HttpResponse reply = fetch({true, {"127.0.0.1", static_cast<std::uint16_t>(port_)}},
                                     request, client_tls(certificate_.file));
    if (reply.status != 200) throw std::runtime_error(request.path + ": " + reply.body);
    return parse_json(reply.body);
  }

  Certificate certificate_;
  std::string key_file_;
  Process process_;
  int port_;
};

constexpr const char* restless_table =
    "name = \"" LOCKSTEP_SOURCE "/tests/strategies/restless.hpp\"";
constexpr const char* crossing_table =
    "name = \"ema_cross\"\nparams = {fast = 2, slow = 4, stop = 0.3, target = 0.5}";

Json live_status(Process& daemon) { return get_json(daemon.url(), "/api/v1/status"); }

void await_candles(Process& daemon, int more) {
  wait_until("trading", [&] { return live_status(daemon).at("state") == "running"; });
  const int wanted = live_status(daemon).at("candles").get<int>() + more;
  wait_until("more candles", [&] { return live_status(daemon).at("candles") >= wanted; });
}

}  // namespace

TEST_CASE("a live daemon survives 100 SIGKILLs with no order lost or doubled") {
  const LiveExchange exchange({"--fault", "lost_reply=30", "--fault", "split_fill=3", "--fault",
                               "partial_fill=3", "--fault", "expire=20", "--fault",
                               "cancel_race=50", "--fault", "drop_event=30"});
  const Words command = exchange.daemon(restless_table);
  std::mt19937 random(5);
  std::string logs;
  for (int kill = 0; kill < 100; ++kill) {
    Process daemon(command);
    if (kill % 3 == 2) {
      std::this_thread::sleep_for(milliseconds(random() % 400));
    } else {
      // Most moments are idle, so these kills come just after an order has been journalled.
      const std::int64_t orders = exchange.count("orders");
      daemon.url();
      wait_until("an order", [&] { return exchange.count("orders") > orders; });
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 5000));
    }
    CAPTURE(daemon.err());
    REQUIRE(daemon.stop(SIGKILL) == 128 + SIGKILL);
    logs += daemon.err();
  }

  exchange.control("clear");
  std::optional<Process> daemon(std::in_place, command);
  await_candles(*daemon, 60);
  wait_until("a position", [&] { return exchange.count("open_positions") > 0; });
  exchange.control("freeze");
  CHECK_THAT(join(exchange.faults()), Catch::Matchers::Equals(""));
  CHECK(exchange.count("fills") > 20);
  logs += daemon->err() + live_status(*daemon).dump() +
          get_json(daemon->url(), "/api/v1/notices?limit=10000").dump();

  JournalReader journal(exchange.scratch / "state");
  const std::string books = dump(journal, {"orders", "fills", "trades", "dust"});
  daemon.emplace(command);
  daemon->await("the account is in reach");
  wait_until("a reconciliation", [&] { return live_status(*daemon).at("entry_blocks").empty(); });
  CHECK(dump(journal, {"orders", "fills", "trades", "dust"}) == books);
  CHECK(daemon->stop(SIGTERM) == 0);
  for (const char* file : {"state/journal.sqlite", "state/journal.sqlite-wal"})
    logs += read_file(exchange.scratch / file);
  CHECK_FALSE(exchange.gives_keys_away(logs));
}

TEST_CASE("no order goes to a venue whose certificate is wrong") {
  const LiveExchange exchange;
  const Scratch elsewhere;
  // The certificate is signed by an unknown authority, or the stream's is for another name.
  const bool is_foreign = GENERATE(true, false);
  Process daemon(
      is_foreign ? exchange.daemon(crossing_table, make_certificate(elsewhere, "IP:127.0.0.1").file)
                 : exchange.daemon(crossing_table, {}, "localhost"));
  CHECK_THAT(daemon.await("the certificate of"), has("was refused"));
  if (!is_foreign)
    wait_until("a signal",
               [&] { return exchange.count("notices WHERE kind = 'entry_skipped'") > 0; });
  CHECK(exchange.ask("allOrders?symbol=AUSDT").empty());
  CHECK(exchange.ask("allOrders?symbol=BUSDT").empty());
}

TEST_CASE("flatten sells everything, and the pause outlasts the process") {
  const LiveExchange exchange;
  const Words command = exchange.daemon(crossing_table);
  std::optional<Process> daemon(std::in_place, command);
  const auto tell = [&](const Words& words) {
    return run_program(words +
                       Words{"--state", exchange.scratch / "state", "--url", daemon->url()});
  };
  wait_until("a trade", [&] { return exchange.count("trades") > 0; });
  CHECK(live_status(*daemon).at("mode") == "live");
  CHECK_THAT(tell({"flatten"}).out, has("paused, and closing") || has("no position to close"));
  daemon.emplace(command);
  wait_until("no position", [&] {
    return exchange.count("open_positions") + exchange.count("orders WHERE working") == 0;
  });
  const std::int64_t orders = exchange.count("orders");
  await_candles(*daemon, 30);
  CHECK(exchange.count("orders") == orders);
  CHECK_THAT(join(exchange.faults()), Catch::Matchers::Equals(""));
  CHECK_THAT(tell({"status"}).out, has("No entries   the daemon is paused"));
  CHECK(tell({"close", "A/USDT"}).status == 2);
  CHECK(tell({"resume"}).status == 0);
  wait_until("an entry", [&] { return exchange.count("orders") > orders; });
}

TEST_CASE("a pair that is delisted stops neither the others nor a restart") {
  const LiveExchange exchange;
  const Words command = exchange.daemon(crossing_table);
  std::optional<Process> daemon(std::in_place, command);
  wait_until("an order", [&] { return exchange.count("fills") > 0; });
  exchange.control("status?symbol=AUSDT&status=DELISTED");
  for (int run = 0; run < 2; ++run) {
    daemon->await("A/USDT is not trading");
    const std::int64_t trades = exchange.count("trades WHERE pair = 'B/USDT'");
    wait_until("a trade", [&] { return exchange.count("trades WHERE pair = 'B/USDT'") > trades; });
    CHECK_THAT(live_status(*daemon).at("alerts").dump(), has("not listed"));
    daemon.emplace(command);
  }
}

TEST_CASE("the example of a rehearsal trades on the exchange that it names") {
  Process exchange({"exchange", "--api-key", "made-up", "--api-secret", "also-made-up", "--speed",
                    "6000", "--listen", "127.0.0.1:0"});
  const std::string port = ':' + exchange.await("rest_url = \"http://127.0.0.1:");
  std::string example = read_file(LOCKSTEP_SOURCE "/examples/rehearsal.toml");
  for (int url = 0; url < 3; ++url) example = replaced(example, ":9080\"", port);
  const Scratch scratch;
  Process daemon({"KEY=made-up", "SECRET=also-made-up", LOCKSTEP_PROGRAM, "run", "--config",
                  scratch.write("rehearsal.toml", example + "[api]\nlisten = \"127.0.0.1:0\"\n")},
                 "env");
  CHECK_THAT(daemon.await("the stop order at "), has("is accepted"));
}

TEST_CASE("a paper state folder never turns live") {
  const LiveExchange exchange;
  run_for_json({"demo", "--speed", "max", "--listen", "127.0.0.1:0", "--exit-when-done", "--state",
                exchange.scratch / "state", "--data",
                exchange.scratch.write_candles("C_USDT-1h.csv", rough_series(1, "", 50).candles)});
  const Outcome outcome = run_program(exchange.daemon(crossing_table));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, has("the mode paper, not live"));
}

TEST_CASE("a live daemon whose disk fills still exits, and enters again when there is room") {
  const Words namespaced{"--map-root-user", "--mount", "sh", "-c"};
  const LiveExchange exchange;
  const std::string state = exchange.scratch / "state";
  std::filesystem::create_directory(state);
  const std::string mount = R"(mount -t tmpfs -o size=64m small "$0")";
  if (run_program(namespaced + Words{mount, state}, "unshare").status != 0) {
    WARN("SKIPPED: this user may not mount a small file system");
    return;
  }
  Process daemon(
      namespaced + Words{mount + R"( && echo "process $$" && exec "$@")", state, LOCKSTEP_PROGRAM} +
          exchange.daemon(crossing_table),
      "unshare");
  const std::string filler = "/proc/" + daemon.await("process ") + "/root" + state + "/filler";
  wait_until("a position", [&] { return live_status(daemon).at("open_positions") > 0; });
  run_program({"if=/dev/zero", "of=" + filler, "bs=1M"}, "dd");
  daemon.await("entries are blocked, because the journal's disk is full");

  wait_until("a failed health check",
             [&] { return fetch(Url::parse(daemon.url(), "http"), "/healthz").status == 503; });

  // Now the room that the reserve gave up is filled too.
  run_program({"if=/dev/zero", "of=" + filler + "2", "bs=4k"}, "dd");
  const auto purchases = [&] {
    std::size_t count = 0;
    for (const char* symbol : {"AUSDT", "BUSDT"}) {
      for (const Json& order : exchange.ask(std::string("allOrders?symbol=") + symbol))
        count += order.at("side") == "BUY" ? 1 : 0;
    }
    return count;
  };
  await_candles(daemon, 4);
  const std::size_t before = purchases();
  wait_until("the exits", [&] { return live_status(daemon).at("open_positions") == 0; });
  await_candles(daemon, 200);
  CHECK(purchases() == before);
  CHECK(exchange.ask("openOrders?").empty());
  std::filesystem::remove(filler);
  std::filesystem::remove(filler + "2");
  wait_until("another entry", [&] { return purchases() > before; });
}

TEST_CASE("a live daemon adopts what the venue did while its journal was restored or lost") {
  const LiveExchange exchange;
  const Words command = exchange.daemon(crossing_table);
  const std::string state = exchange.scratch / "state";
  {
    Process daemon(command);
    wait_until("a trade", [&] { return exchange.count("trades") > 0; });
    const Json copy =
        run_for_json({"backup", "--state", state, "--out", exchange.scratch / "copy"});
    wait_until("more orders",
               [&] { return exchange.count("orders") > copy.at("orders").get<int>() + 6; });
    wait_until("a position at rest", [&] {
      exchange.control("freeze");
      const bool is_held = exchange.faults().empty() && exchange.count("open_positions") > 0;
      if (!is_held) exchange.control("resume");
      return is_held;
    });
    REQUIRE(daemon.stop(SIGTERM) == 0);
  }
  const std::int64_t held = exchange.count("open_positions");
  const std::int64_t trades = exchange.count("trades");
  const bool is_restored = GENERATE(true, false);
  std::filesystem::remove_all(state);
  if (is_restored) std::filesystem::rename(exchange.scratch / "copy", state);
  Process daemon(command);
  daemon.await("that the journal lacked");
  wait_until("the positions", [&] { return exchange.count("open_positions") == held; });
  CHECK_THAT(join(exchange.faults(true, !is_restored)), Catch::Matchers::Equals(""));
  CHECK(exchange.count("trades") == (is_restored ? trades : 0));
  if (is_restored) CHECK_THAT(live_status(daemon).at("entry_blocks").dump(), has("backup"));
  exchange.control("resume");
  await_candles(daemon, 30);
  exchange.control("freeze");
  CHECK_THAT(join(exchange.faults(true, !is_restored)), Catch::Matchers::Equals(""));
}

TEST_CASE("run refuses a damaged journal, as check does") {
  const LiveExchange exchange;
  const Words command = exchange.daemon(crossing_table);
  {
    Process daemon(command);
    wait_until("a trade", [&] { return exchange.count("trades") > 0; });
    REQUIRE(daemon.stop(SIGTERM) == 0);
  }
  // The damage is done to a table that no start reads.
  const std::string file = exchange.scratch / "state/journal.sqlite";
  const std::int64_t offset = Database(file, Database::Access::write)
                                  .integer(
                                      "SELECT (rootpage - 1) * page_size FROM sqlite_schema, "
                                      "pragma_page_size WHERE name = 'order_events'")
                                  .value();
  std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(offset) << "not a page";
  for (const Words& words : {command, Words{"check", "--config", command.back()}}) {
    const Outcome outcome = run_program(words);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, has("is damaged"));
  }
}

TEST_CASE("by default a live entry needs a stop, and check says so without failing") {
  const LiveExchange exchange;
  const std::string stopless = "name = \"ema_cross\"\nparams = {fast = 2, slow = 4, stop = 0}";
  const auto check = [&](const std::string& table) {
    const Outcome outcome = run_program({"check", "--config", exchange.daemon(table).back()});
    CHECK(outcome.status == 0);
    return outcome.out;
  };
  CHECK_THAT(check(crossing_table), !has("require_stop"));
  CHECK_THAT(check(stopless + "\n[risk]\nrequire_stop = false"), !has("require_stop"));
  CHECK_THAT(check(stopless), has("gives its entries no stop") && has("risk.require_stop = false"));
  Process daemon(exchange.daemon(stopless));
  daemon.await("is skipped, because the strategy gives it no stop");
  CHECK(exchange.count("orders") == 0);
}

TEST_CASE("a position with no stop fails /healthz, and is named when the daemon stops") {
  const LiveExchange exchange;
  exchange.control("fault?name=refuse_stop&chance=1");
  Process daemon(exchange.daemon(crossing_table));
  wait_until("a position at rest", [&] {
    exchange.control("freeze");
    const bool is_held = exchange.count("open_positions") > 0;
    if (!is_held) exchange.control("resume");
    return is_held;
  });
  daemon.await("is unprotected");
  const Url url = Url::parse(daemon.url(), "http");
  wait_until("a failed check", [&] { return fetch(url, "/healthz").status == 503; });
  wait_until("the metric", [&] { return live_status(daemon).at("unprotected_positions") > 0; });
  CHECK_THAT(fetch(url, "/metrics").body, !has("lockstep_unprotected_positions 0"));
  CHECK(daemon.stop(SIGTERM) == 0);
  CHECK_THAT(daemon.err(), has("/USDT is left unprotected"));
}

TEST_CASE("doctor tries the clock, the venue, the keys and the disk, and places no order") {
  const LiveExchange exchange;
  const Words doctor{"doctor", "--json", "--config", exchange.daemon(crossing_table).back()};
  const auto results = [&](int status) {
    const Outcome outcome = run_program(doctor);
    CHECK(outcome.status == status);
    CHECK_FALSE(exchange.gives_keys_away(outcome.out + outcome.err));
    const Json report = parse_json(outcome.out);
    std::map<std::string, std::string> found;
    for (const Json& check : report.at("checks")) found[check.at("name")] = check.at("result");
    return found;
  };
  auto found = results(0);
  for (const char* name : {"configuration", "evaluation", "journal", "venue", "keys"})
    CHECK(found.at(name) == "ok");
  CHECK(found.at("clock") == "skipped");
  CHECK(found.at("disk") != "failed");
  CHECK(exchange.ask("allOrders?symbol=AUSDT").empty());
  CHECK_FALSE(std::filesystem::exists(exchange.scratch / "state"));

  exchange.scratch.write("api.key", "another0key");
  CHECK(results(1).at("keys") == "failed");
  exchange.control("status?symbol=AUSDT&status=DELISTED");
  CHECK(results(1).at("venue") == "failed");
  exchange.scratch.write("live.toml", "mode = 1");
  CHECK(results(2).at("configuration") == "failed");
}

}  // namespace lockstep::test
