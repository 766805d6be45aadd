#include <algorithm>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "exchange/venues/oanda/protocol.hpp"
#include "support/markets.hpp"
#include "support/recording.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

constexpr Millis five_seconds = 5 * millis_per_second;

/// A venue that is no replay. Its market closes in the candle of `first`, and opens late in the
/// third.
struct ClosingMarket {
  Millis first = new_year;
  Millis start = first + 400;
  Millis reopens = first + 2 * five_seconds + 1500;
  std::shared_ptr<SimulatedClock> clock = std::make_shared<SimulatedClock>(start);

  HttpResponse rest(const HttpRequest& request) const {
    if (request.path == "/v3/accounts") return {.body = R"({"accounts":[{"id":"1"}]})"};
    if (request.path.ends_with("/stream")) return {.headers = {{"transfer-encoding", "chunked"}}};
    if (request.path.ends_with("/pricing"))
      return {.body = fmt::format(R"({{"prices":[],"time":"{}"}})", format_time(clock->utc()))};
    // The venue takes a moment to finish a candle.
    const bool is_complete = clock->utc() > first + five_seconds + 300;
    const std::string candle = fmt::format(
        R"({{"time":"{}","complete":{},"volume":3,"mid":{{"o":"2","h":"3","l":"1","c":"{}"}}}})",
        format_time(first), is_complete, is_complete ? 3 : 2);
    return {.body = fmt::format(R"({{"candles":[{}]}})",
                                parse_time(request.query.at("from")) <= first ? candle : "")};
  }

  static std::string heartbeat(Millis time) {
    return fmt::format("{{\"type\":\"HEARTBEAT\",\"time\":\"{}\"}}\n", format_time(time));
  }

  static std::string price(bool tradeable, Millis time) {
    return fmt::format(
        R"({{"type":"PRICE","instrument":"A_X","time":"{}","tradeable":{},"bids":[{{"price":"2"}}],"asks":[{{"price":"3"}}]}})"
        "\n",
        format_time(time), tradeable);
  }

  std::vector<Millis> heartbeats() const {
    std::vector<Millis> times;
    for (Millis time = start; time + 200 < reopens; time += 100) times.push_back(time);
    return times;
  }

  Task<> stream(ChunkedReply reply) const {
    reply.send(price(false, first + 1));
    for (const Millis time : heartbeats()) reply.send(heartbeat(time));
    reply.send(price(true, reopens));
    reply.cut_when_sent();
    return reply.pump();
  }

  /// The closure, the heartbeats with one candle among them, the opening, its quote, and the end.
  std::vector<Millis> arrivals() const {
    std::vector<Millis> times = heartbeats();
    times.insert(times.begin(), start);
    times.insert(times.end(), {times.back(), reopens, reopens, reopens + 500});
    return times;
  }
};

/// A venue that tells its time once, and is then down.
struct VenueInMaintenance final : Venue {
  bool off_hours = false;
  int calls = 0;
  std::function<void()> on_fourth_call;

  Task<MarketClock> clock() override { co_return MarketClock{wall_time()}; }
  Task<VenueRules> rules() override { co_return VenueRules{}; }
  Task<std::vector<Candle>> candles(int /*pair*/, Millis /*from*/, Millis /*to*/) override {
    co_return std::vector<Candle>();
  }
  Task<std::shared_ptr<MarketStream>> open_stream(bool /*with_quotes*/) override {
    if (++calls == 4) on_fourth_call();
    throw TransportError("status 503");
  }
  Millis candle_open(Millis time) const override { return time; }
  bool is_off_hours(Millis /*time*/) const override { return off_hours; }
};

}  // namespace

TEST_CASE("OANDA's recorded market data is understood") {
  const auto folder = outside_data("venues/recorded/oanda-v20/");
  if (!folder) return;
  const auto payload = [&, path = *folder](const char* name) { return read_file(path + name); };

  // date -u -d 2023-10-06T20:56 +%s; the prices are halfway between its bids and asks.
  const auto friday =
      oanda::parse_candles(payload("real_2023_candles_bid_ask_friday_close.json")).complete;
  REQUIRE(friday.size() == 3);
  CHECK(friday[0] == Candle{1'696'625'760'000, 95.305, 95.344, 95.2625, 95.298, 91});
  CHECK(oanda::parse_candles(payload("sample_candles.json")).complete.at(0) ==
        Candle{1'476'732'900'000, 10503.8, 10508, 10503.8, 10506, 132});

  const auto listings = oanda::parse_instruments(payload("real_2023_instruments.json"));
  CHECK(listings.at("EUR_USD").instrument == Instrument{Step::of(0.00001), Step::of(1), 1});
  CHECK(listings.at("USD_JPY").instrument.tick.size() == 0.001);
  CHECK(oanda::parse_instruments(payload("sample_instruments.json")).at("EU50_EUR").max_quantity ==
        3000);

  const oanda::Price first = oanda::parse_pricing(payload("sample_pricing.json")).prices.at(0);
  CHECK((first.instrument == "EUR_USD" && first.tradeable && first.bid == 1.12157 &&
         first.ask == 1.1217));
  const std::string stream = payload("sample_pricing_stream.jsonl");
  const auto lines = split(trim(stream), '\n');
  CHECK(std::get<oanda::Price>(oanda::parse_price_line(lines[0])).ask == 114.312);
  CHECK(std::get<oanda::Heartbeat>(oanda::parse_price_line(lines[1])).time == 1'477'557'524'327);
  for (const std::string_view line : lines) CHECK_NOTHROW(oanda::parse_price_line(line));
}

TEST_CASE("OANDA's names, times and weekends") {
  CHECK(oanda::granularity_of(15 * millis_per_minute) == "M15");
  CHECK(oanda::granularity_of(millis_per_day) == "D");
  CHECK_THROWS_WITH(oanda::granularity_of(3 * millis_per_minute), has("OANDA has no 3m"));
  CHECK(oanda::read_time("1704067199.999999999") == 1'704'067'199'999);
  CHECK(
      std::get<oanda::Price>(
          oanda::parse_price_line(
              R"({"type":"PRICE","instrument":"A_B","time":"1704067200","tradeable":true,"bids":[],"asks":[]})"))
          .bid == 0);
  for (const auto& [time, is_weekend] : {std::pair("2024-01-05T21:59Z", false),
                                         {"2024-01-05T22:00Z", true},
                                         {"2024-07-05T21:00Z", true},
                                         {"2024-03-10T20:59Z", true},
                                         {"2024-03-10T21:00Z", false}}) {
    CHECK(oanda::is_weekend(parse_time(time).value()) == is_weekend);
  }
}

TEST_CASE("a wrong OANDA token or account is refused at once, and the token stays off open wires") {
  const Background<Simulator> simulator(
      Market({rough_series(1, "AB/USD", 5)}, millis_per_hour), millis_per_hour,
      SimulatorOptions{.venue = "oanda", .account = sim::AccountOptions{"right"}});
  VenueConfig config = config_for(simulator);
  if (GENERATE(true, false))
    config.token = Secret("wrong");
  else
    config.account = "1-2-3-4";
  CHECK_THROWS_AS(Driver().await(make_venue(config)->rules()), InputError);
  config.stream = Url::parse("http://example.invalid", "http");
  CHECK_THROWS_WITH(check_venue(config), has("unencrypted"));
}

TEST_CASE("a market that closes raises no alarm, and its first price on opening is not late") {
  const ClosingMarket market;
  market.clock->arrivals = market.arrivals();
  const Background<HttpServer> server(
      any_port(),
      HttpHandlers{.request = [&](const HttpRequest& request) { return market.rest(request); },
                   .chunked = [&](const HttpRequest&,
                                  const ChunkedReply& reply) { return market.stream(reply); }});
  Recording recording(
      {"oanda", {false, server->address()}, {false, server->address()}, "", {"A/X"}, five_seconds},
      300, market.clock);
  recording.enough = [&] { return !recording.outages.empty(); };
  recording.run(market.first);
  CHECK(recording.candles(0) == std::vector<Candle>{{market.first, 2, 3, 1, 3, 3}});
  CHECK(recording.stale.empty());
  CHECK(market.clock->utc() > market.reopens);
  REQUIRE(recording.quotes.size() == 1);
  CHECK(recording.quotes[0].candle == market.first + 2 * five_seconds);
  CHECK(recording.quotes[0].candle + recording.quotes[0].into_candle + 1500 <= market.clock->utc());
}

TEST_CASE("a bar fetched on connecting does not wait for a pair that the stream shows closed") {
  // The candle is old enough for REST to give it, and too young to be settled.
  constexpr Millis grace = 10 * millis_per_minute;
  const ClosingMarket market{.start = new_year + grace};
  const auto rest = [&](const HttpRequest& request) {
    if (request.path.ends_with("/A_X/candles")) return HttpResponse{.body = R"({"candles":[]})"};
    return market.rest(request);
  };
  const auto stream = [&](const HttpRequest&, ChunkedReply reply) {
    reply.send(ClosingMarket::price(false, market.first - 1) +
               ClosingMarket::heartbeat(market.start));
    reply.cut_when_sent();
    return reply.pump();
  };
  const Background<HttpServer> server(any_port(), HttpHandlers{.request = rest, .chunked = stream});
  const Url url{false, server->address()};
  Recording recording({"oanda", url, url, "", {"A/X", "B/X"}, five_seconds}, grace, market.clock);
  recording.enough = [&] { return !recording.outages.empty(); };
  recording.run(market.first);
  CHECK(recording.candles(1) == std::vector<Candle>{{market.first, 2, 3, 1, 3, 3}});
}

TEST_CASE("maintenance in a venue's off hours is no outage") {
  Recording recording({"binance", {}, {}, "", {"A/X"}, five_seconds});
  VenueInMaintenance venue;
  venue.off_hours = GENERATE(true, false);
  venue.on_fourth_call = [&] { recording.loop.stop(); };
  Feed feed(venue, recording, {1, five_seconds});
  const auto run = [](Feed* own) -> Task<> {
    co_await own->present();
    co_await own->run(0);
  };
  spawn(recording.loop.executor(), run(&feed));
  recording.loop.run();
  CHECK(recording.outages.empty() == venue.off_hours);
}

TEST_CASE("a stream of lines is cut off when it falls silent") {
  const auto speak = [](const HttpRequest&, const ChunkedReply& reply) {
    ChunkedReply own = reply;
    for (const char* chunk : {"fir", "st\r\n\nsecond\nthi", "rd\nunfinished"}) own.send(chunk);
    return reply.pump();
  };
  const Background<HttpServer> server(
      any_port(),
      HttpHandlers{.request =
                       [](const HttpRequest&) {
                         return HttpResponse{.headers = {{"transfer-encoding", "chunked"}}};
                       },
                   .chunked = speak});
  Driver driver;
  LineStream lines = driver.await(LineStream::open({false, server->address()},
                                                   HttpRequest::from_target("GET", "/"), nullptr,
                                                   std::chrono::seconds(2)));
  for (const char* expected : {"first", "second", "third"})
    CHECK(driver.await(lines.read()) == expected);
  CHECK_THROWS_AS(driver.await(lines.read()), TransportError);
}

}  // namespace lockstep::test
