// The feed against a venue that keeps real time, has no replay extension, and misbehaves.
#include <fmt/core.h>

#include "base/text.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/recording.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

constexpr Millis grace = 200;

constexpr Millis this_second = new_year;
constexpr Millis test_start = this_second + 400;

/// A scripted Binance, whose one-second candles cost 2 on the stream and 1 over REST.
struct Script {
  std::vector<std::pair<Millis, std::string>> frames;  ///< Each with the time of its arrival.
  Millis rest_lag = 0;                                 ///< From a candle's close until REST has it.
  Millis first_clock_error = 0;
  int clock_readings = 0;
  std::shared_ptr<SimulatedClock> clock = std::make_shared<SimulatedClock>(test_start);

  void close(const std::string& symbol, Millis open, Millis at) {
    frames.emplace_back(
        at,
        fmt::format(
            R"({{"e":"kline","k":{{"s":"{}","i":"1s","x":true,"o":"2","h":"2","l":"2","c":"2","v":"0","t":{}}}}})",
            symbol, open));
  }

  HttpResponse rest(const HttpRequest& request) {
    if (request.path == "/api/v3/time") {
      // The first reading of a connection only tells a replay from a real venue.
      const Millis error = ++clock_readings == 2 ? first_clock_error : 0;
      return {.body = fmt::format(R"({{"serverTime":{}}})", clock->utc() + error)};
    }
    if (request.path == "/api/v3/ticker/bookTicker") return {.body = "[]"};
    const Millis end =
        std::min<Millis>(clock->utc() - 1000 - rest_lag, std::stoll(request.query.at("endTime")));
    std::vector<std::string> rows;
    for (Millis open = std::stoll(request.query.at("startTime")); open <= end; open += 1000) {
      rows.push_back(fmt::format(R"([{},"1","1","1","1","0"])", open));
    }
    return {.body = "[" + join(rows) + "]"};
  }

  Task<> stream(WebSocket socket) const {
    for (const auto& [at, frame] : frames) socket.send(frame);
    co_await socket.read();
  }

  HttpHandlers handlers() {
    clock->arrivals.emplace();
    for (const auto& [at, frame] : frames) clock->arrivals->push_back(at);
    return {[this](const HttpRequest& request) { return rest(request); },
            [this](const HttpRequest&, const WebSocket& socket) { return stream(socket); }};
  }
};

VenueConfig venue_at(const Address& address, const std::vector<std::string>& pairs = {"A/X"}) {
  return {"binance", {false, address}, {false, address}, "", pairs, 1000};
}

}  // namespace

TEST_CASE("a silent stream misses its deadlines, is covered over REST and is then replaced") {
  const Millis first = this_second + 1000;
  Script script;
  script.close("AX", first + millis_per_day, 0);
  script.close("AX", first + 1, first + 1010);
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address()), grace, script.clock);
  recording.enough = [&] { return !recording.outages.empty(); };
  recording.run(first);

  // Neither the candle from the future nor the one off the grid has counted.
  CHECK_THAT(recording.outages.at(0), has("has stopped sending candles"));
  CHECK(recording.candles(0).at(0) == Candle{first, 1, 1, 1, 1, 0});
  CHECK(recording.candles(0).at(1).time == first + 1000);
  CHECK((recording.bars[1].recovered && recording.bars[1].age < millis_per_hour));
}

TEST_CASE("a venue with no candles anywhere is reported stale, and its stream replaced") {
  const Millis first = this_second + 1000;
  Script script{.rest_lag = millis_per_day};
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address()), grace, script.clock);
  recording.enough = [&] { return !recording.outages.empty(); };
  recording.run(first);
  CHECK(recording.stale.at(0) == first);
  CHECK(recording.bars.empty());
}

TEST_CASE("a candle that REST lacks at its deadline is asked for once more") {
  const Millis first = this_second + 1000;
  Script script{.rest_lag = grace * 3 / 2};
  script.close("AX", first, first + 1000);
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address(), {"A/X", "B/X"}), grace, script.clock);
  recording.enough = [&] { return !recording.bars.empty(); };
  recording.run(first);
  CHECK(recording.candles(1).at(0).time == first);
}

TEST_CASE("candles that come after their bar was written off are all kept") {
  const Millis first = this_second - millis_per_minute;
  Script script{.rest_lag = millis_per_day};
  script.close("AX", first, test_start + 500);
  script.close("BX", first, test_start + 800);
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address(), {"A/X", "B/X"}), 10 * millis_per_second,
                      script.clock);
  recording.enough = [&] { return !recording.bars.empty(); };
  recording.run(first);
  CHECK(recording.candles(0).size() == 1);
  CHECK(recording.candles(1).size() == 1);
}

TEST_CASE("a candle that lags on the stream has its true age") {
  const Millis first = this_second - 3000;
  Script script{.rest_lag = millis_per_day};
  script.close("AX", first, test_start + 500);
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address()), millis_per_minute, script.clock);
  recording.enough = [&] { return !recording.bars.empty(); };
  const Millis true_age = script.frames[0].first - first - 1000;
  recording.run(first);
  CHECK(recording.bars.at(0).age == true_age);
}

TEST_CASE("one wrong reading of the clock does not turn later candles into holes") {
  const Millis first = this_second + 1000;
  Script script{.first_clock_error = millis_per_minute};
  for (Millis open = first; open < first + 4000; open += 1000) {
    script.close("AX", open, open + 1000);
    script.close("BX", open, open + 1020);
  }
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address(), {"A/X", "B/X"}), grace, script.clock);
  recording.enough = [&] { return recording.bars.size() == 4; };
  recording.run(first);
  CHECK(recording.bars.back().candles[1].has_value());
}

TEST_CASE("a quote is not offered again once it is old or the book has emptied") {
  const Millis first = this_second + 1000;
  Script script{.frames = {{first + 100, R"({"s":"AX","b":"5","a":"6"})"},
                           {first + 100, R"({"s":"BX","b":"7","a":"8"})"},
                           {first + 100, R"({"s":"BX","b":"0","a":"0"})"}}};
  for (Millis open = first; open < first + 3000; open += 1000) {
    for (const char* symbol : {"AX", "BX"}) script.close(symbol, open, open + 1000);
  }
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address(), {"A/X", "B/X"}), grace, script.clock);
  recording.enough = [&] { return recording.bars.size() == 3; };
  recording.run(first);
  REQUIRE_FALSE(recording.quotes.empty());
  for (const Quote& quote : recording.quotes)
    CHECK(quote.candle <= first + (quote.pair == 0 ? 1000 : 0));
}

TEST_CASE("the candle during which the stream connected counts as partly missed") {
  const Millis first = this_second;
  Script script;
  script.close("AX", first, first + 1000);
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address()), grace, script.clock);
  recording.enough = [&] { return !recording.bars.empty(); };
  recording.run(first);
  CHECK(recording.bars.at(0).recovered);
}

TEST_CASE("a shutdown notice leads to a new connection") {
  Script script{.frames = {{0, R"({"e":"serverShutdown","E":1})"}}};
  const Background<HttpServer> server(any_port(), script.handlers());
  Recording recording(venue_at(server->address()), grace, script.clock);
  recording.enough = [&] { return recording.outages.size() == 2; };
  recording.run(this_second);
  CHECK_THAT(recording.outages.at(1), has("announced a shutdown"));
}

TEST_CASE("a refusal is explained, and its Retry-After is obeyed") {
  std::vector<SteadyClock::time_point> asked;
  {
    const Background<HttpServer> server(any_port(), HttpHandlers{[&](const HttpRequest&) {
                                          asked.push_back(SteadyClock::now());
                                          return HttpResponse{
                                              429, "<html>", {{"retry-after", "1"}}};
                                        }});
    // The HTTP client keeps the pause too, by the real clock.
    Recording recording(venue_at(server->address()), grace, nullptr);
    recording.enough = [&] { return recording.outages.size() == 2; };
    recording.run(this_second);
    CHECK_THAT(recording.outages.at(0), has("HTTP 429 (too many requests): '<html>'"));
  }
  CHECK(asked.at(1) - asked.at(0) >= std::chrono::seconds(1));
}

TEST_CASE("weekly candles open on Monday") {
  VenueConfig config = venue_at(any_port());
  config.timeframe = millis_per_week;
  CHECK(make_venue(config)->candle_open(new_year + 6 * millis_per_day) == new_year);
}

TEST_CASE("three-day candles open when Binance's do") {
  VenueConfig config = venue_at(any_port());
  config.timeframe = 3 * millis_per_day;
  // Opens in Binance's own files.
  const Millis open = parse_time(GENERATE("2017-08-17", "2026-01-08")).value();
  CHECK(make_venue(config)->candle_open(open) == open);
  CHECK(make_venue(config)->candle_open(open + 3 * millis_per_day - 1) == open);
}

TEST_CASE("exchangeInfo is asked for without permission sets, and may come as gzip") {
  const Scratch scratch;
  const std::string plain =
      scratch.write("info", std::string(100'000, ' ') +
                                R"({"symbols":[{"symbol":"AX","status":"TRADING","filters":[]}]})");
  std::string packed = run_program({"-c", plain}, "gzip").out;
  const bool is_cut_short = GENERATE(false, true);
  if (is_cut_short) packed.pop_back();
  const auto answer = [&](const HttpRequest& request) {
    const bool asks_for_less = request.query.at("showPermissionSets") == "false" &&
                               request.headers.at("accept-encoding") == "gzip";
    return HttpResponse{asks_for_less ? 200U : 400U, packed, {{"content-encoding", "gzip"}}};
  };
  const Background<HttpServer> server(any_port(), HttpHandlers{answer});
  Driver driver;
  const auto venue = make_venue(venue_at(server->address()));
  if (is_cut_short) {
    CHECK_THROWS_WITH(driver.await(venue->rules()), has("gzip that is damaged"));
  } else {
    CHECK(driver.await(venue->rules()).pairs.at(0).trades());
  }
}

}  // namespace lockstep::test
