#include <algorithm>
#include <csignal>
#include <filesystem>
#include <mutex>

#include "base/json.hpp"
#include "base/text.hpp"
#include "data/store/store.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/transport/http_server.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

/// The simulated exchange behind a host that also serves bulk files. It is 2024-04-03T06:00.
class HistoryHost {
 public:
  static constexpr Millis now = (31 + 29 + 31 + 2) * 24 + 6;

  HistoryHost()
      : exchange_({"exchange", "--data",
                   scratch.write_candles("ABC_USDT-1h.csv", hours(0, now + 5)), "--history",
                   std::to_string(hours(0, now).size()), "--speed", "max", "--listen",
                   "127.0.0.1:0"}),
        rest_(Url::parse(exchange_.url(), "http")),
        server_(any_port(),
                HttpHandlers{[this](const HttpRequest& request) { return answer(request); }}) {}

  /// Makes hourly candles, but none for hour 100, as if the venue had been down.
  static std::vector<Candle> hours(Millis first, Millis end) {
    std::vector<Candle> candles;
    for (Millis at = first; at < end; ++at) {
      const auto price = static_cast<double>(100 + at % 7);
      if (at != 100) candles.push_back({hour(at), price, price + 1, price - 1, price, 2});
    }
    return candles;
  }

  /// Publishes a bulk file in Binance's form: no header, twelve columns, and times in microseconds.
  void publish(const std::string& period, const std::vector<Candle>& candles) const {
    std::string rows;
    for (const Candle& one : candles)
      rows += fmt::format("{}000,{},{},{},{},{},0,0,0,0,0,0\n", one.time, one.open, one.high,
                          one.low, one.close, one.volume);
    const std::string name = "ABCUSDT-1h-" + period;
    run_program(
        {"-m", "zipfile", "-c", scratch / (name + ".zip"), scratch.write(name + ".csv", rows)},
        "python3");
    scratch.write(name + ".zip.CHECKSUM",
                  run_program({scratch / (name + ".zip")}, "sha256sum").out);
  }

  Words download(const std::string& pair = "ABC/USDT") const {
    const std::string url = "http://" + server_->address().text();
    return {"data",    "download",       "--pairs",    pair, "--timeframe", "1h",
            "--from",  "2024-01-01",     "--rest-url", url,  "--bulk-url",  url,
            "--store", scratch / "store"};
  }

  bool has_stored(Millis end) const {
    const Outcome stored =
        run_program({"data", "export", "--pairs", "ABC/USDT", "--store", scratch / "store"});
    return stored.out ==
           run_program({"data", "export", scratch.write_candles("expected.csv", hours(0, end))})
               .out;
  }

  std::size_t requests_for(std::string_view part) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count_if(targets_, [&](const std::string& target) {
      return target.find(part) != std::string::npos;
    });
  }

  /// Sends `response`, once, to the next request whose target contains `part`.
  void answer_once(std::string part, HttpResponse response) {
    const std::scoped_lock lock(mutex_);
    once_ = {std::move(part), std::move(response)};
  }

  Scratch scratch;
  std::atomic<int> too_early = 0;

 private:
  HttpResponse answer(const HttpRequest& request) {
    const std::scoped_lock lock(mutex_);
    targets_.push_back(request.target);
    if (SteadyClock::now() < quiet_until_) ++too_early;
    if (once_ && request.target.find(once_->first) != std::string::npos) {
      if (once_->second.status == 429) quiet_until_ = SteadyClock::now() + std::chrono::seconds(1);
      return std::exchange(once_, {})->second;
    }
    if (request.path.starts_with("/api/")) return fetch(rest_, request.target);
    const std::filesystem::path path = request.path;
    const std::string name = path.filename();
    const bool is_daily = std::ranges::count(name, '-') == 4;
    const bool is_there = path.parent_path() == fmt::format("/data/spot/{}/klines/ABCUSDT/1h",
                                                            is_daily ? "daily" : "monthly") &&
                          std::filesystem::exists(scratch / name);
    return is_there ? HttpResponse{200, read_file(scratch / name)} : HttpResponse{404};
  }

  Process exchange_;
  Url rest_;
  std::mutex mutex_;
  std::vector<std::string> targets_;
  std::optional<std::pair<std::string, HttpResponse>> once_;
  SteadyClock::time_point quiet_until_;
  Background<HttpServer> server_;
};

}  // namespace

TEST_CASE("a download takes bulk files first, and from REST what they lack") {
  HistoryHost host;
  host.publish("2024-01", HistoryHost::hours(0, 744));
  host.publish("2024-02", HistoryHost::hours(744, 1400));
  host.publish("2024-03", {{hour(1440), 1, 1, 1, 1, 1}});
  host.scratch.write("ABCUSDT-1h-2024-03.zip.CHECKSUM", std::string(64, '0'));
  host.publish("2024-04-01", HistoryHost::hours(2184, 2208));

  const Outcome first = run_program(host.download() + Words{"--json"});
  REQUIRE(first.status == 0);
  CHECK_THAT(first.err,
             has("2024-03.zip does not match its checksum") && has("fetching ABC/USDT 2024-02"));
  CHECK(parse_json(first.out)["series"][0]["bulk_files"] == 3);
  CHECK(host.has_stored(HistoryHost::now));
  for (const Millis start : {100, 1400, 1440, 2208})
    CHECK(host.requests_for(fmt::format("startTime={}", hour(start))) == 1);
  CHECK(host.requests_for("startTime=") == 4);

  // The store remembers that the venue has no candle in the hole, so nothing is asked again.
  const std::size_t before = host.requests_for("klines");
  CHECK(run_for_json(host.download())["series"][0]["new_candles"] == 0);
  CHECK(host.requests_for("klines") == before);
}

TEST_CASE("a download that is killed leaves the store whole, and goes on from there") {
  HistoryHost host;
  host.answer_once(fmt::format("startTime={}", hour(1440)), {.delay = std::chrono::hours(1)});
  Process download(host.download());
  wait_until("March is asked for", [&] { return host.requests_for("startTime=") == 3; });
  download.stop(SIGKILL);
  CHECK(host.has_stored(1440));
  run_for_json(host.download());
  CHECK(host.has_stored(HistoryHost::now));
  CHECK(host.requests_for("startTime=") == 5);
}

TEST_CASE("a download waits as long as it is told to, and gives up at a ban") {
  HistoryHost host;
  host.answer_once("startTime=", {418, "{}", {{"retry-after", "7200"}}});
  const Outcome banned = run_program(host.download());
  CHECK(banned.status == 1);
  CHECK_THAT(banned.err, has("a pause of 7200 s"));
  host.answer_once("startTime=", {429, "{}", {{"retry-after", "1"}}});
  run_for_json(host.download());
  CHECK(host.too_early == 0);
  CHECK(host.has_stored(HistoryHost::now));
}

TEST_CASE("a download of a pair that the venue does not know stores nothing") {
  const HistoryHost host;
  const Outcome outcome = run_program(host.download("ABX/USDT"));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, has("does not list ABX/USDT"));
  CHECK_FALSE(std::filesystem::exists(host.scratch / "store"));
}

TEST_CASE("three-day candles are downloaded, also where an earlier version kept none") {
  const Scratch scratch;
  std::vector<Candle> candles;
  candles.reserve(31);
  // One of Binance's three-day candles opens on this date.
  const Millis first = parse_time("2017-08-17").value();
  for (Millis at = 0; at < 31; ++at)
    candles.push_back({first + 3 * at * millis_per_day, 2, 3, 1, 2, 1});
  Process exchange({"exchange", "--data", scratch.write_candles("ABC_USDT-3d.csv", candles),
                    "--history", "30", "--speed", "max", "--listen", "127.0.0.1:0"});
  candles.pop_back();
  const Store store(scratch / "store");
  if (GENERATE(false, true)) {
    Reading reading{"an earlier version's download"};
    store.add("binance", {"ABC/USDT", 3 * millis_per_day}, reading, {{0, candles.back().time}});
  }
  run_for_json({"data", "download", "--pairs", "ABC/USDT", "--timeframe", "3d", "--from",
                "2017-08-01", "--rest-url", exchange.url(), "--store", scratch / "store",
                "--source", "binance"});
  CHECK(SeriesFile(store.file_of("binance", "ABC/USDT", 3 * millis_per_day)).read() == candles);
}

TEST_CASE("a symbol that can never be valid is an error in download, check and run") {
  // The server refuses every symbol, as the venue would refuse one that passed the local check.
  const auto [pair, words] =
      GENERATE(std::pair<std::string, std::string>("BT$C/USDT", "cannot be a venue's symbol"),
               std::pair<std::string, std::string>("BTC/USDT:USDT", "BTC/USDT:USDT"));
  const Background<HttpServer> server(
      any_port(), HttpHandlers{[](const HttpRequest& request) {
        if (request.path == "/api/v3/time")
          return HttpResponse{200, fmt::format(R"({{"serverTime":{}}})", wall_time())};
        return HttpResponse{
            400, R"({"code":-1100,"msg":"Illegal characters found in parameter 'symbols'."})"};
      }});
  const std::string host = server->address().text();
  const Scratch scratch;
  const std::string market = fmt::format(
      "state = 'state'\n[strategy]\nname = 'ema_cross'\n[api]\nlisten = '127.0.0.1:0'\n"
      "[market]\npairs = ['{}']\ntimeframe = '1h'\n",
      pair);
  const std::string local =
      market + fmt::format("rest_url = 'http://{0}'\nstream_url = 'ws://{0}'\n", host);
  for (const Words& command : {Words{"data", "download", "--pairs", pair, "--timeframe", "1h",
                                     "--rest-url", "http://" + host, "--store", scratch / "store"},
                               Words{"check", "--config", scratch.write("real.toml", market)},
                               Words{"run", "--config", scratch.write("local.toml", local)}}) {
    const Outcome outcome = run_program(command);
    CAPTURE(command.front());
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, has(words));
  }
}

}  // namespace lockstep::test
