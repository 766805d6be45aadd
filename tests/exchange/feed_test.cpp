#include "exchange/feed/feed.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/network.hpp"

namespace lockstep::test {
namespace {

/// A feed that runs until its replay ends or `enough` says so, and keeps all that it is told.
struct Recording final : FeedListener {
  EventLoop loop;
  std::shared_ptr<Venue> venue;
  Feed feed;
  std::vector<Bar> bars;
  std::vector<std::string> outages;
  std::size_t quotes = 0;
  std::function<bool()> enough = [] { return false; };

  explicit Recording(const VenueConfig& config, Millis grace = 5000)
      : venue(make_venue(config)),
        feed(*venue, *this, {config.pairs.size(), config.timeframe, true, grace}) {}

  void run(Millis first) {
    spawn(loop.executor(), feed.run(first));
    loop.run();
  }

  std::vector<Candle> candles(std::size_t pair) const {
    std::vector<Candle> found;
    for (const Bar& bar : bars) {
      if (const auto& candle = bar.candles[pair]) found.push_back(*candle);
    }
    return found;
  }

  void on_bar(const Bar& bar) override {
    bars.push_back(bar);
    if (enough()) loop.stop();
  }
  void on_quote(const Quote& /*quote*/, Millis candle) override {
    ++quotes;
    if (!bars.empty()) REQUIRE(candle > bars.back().time);
  }
  void on_connected() override {}
  void on_outage(const std::string& cause) override {
    outages.push_back(cause);
    if (enough()) loop.stop();
  }
  void on_replay_finished() override { loop.stop(); }
};

/// A venue in real time with no replay extension. Its one-second candles all cost 1 over REST.
HttpResponse real_time_rest(const HttpRequest& request) {
  if (request.path == "/api/v3/time")
    return {.body = fmt::format(R"({{"serverTime":{}}})", wall_time())};
  std::vector<std::string> rows;
  const Millis end = std::min<Millis>(wall_time(), std::stoll(request.query.at("endTime")));
  for (Millis time = std::stoll(request.query.at("startTime")); time <= end; time += 1000) {
    rows.push_back(fmt::format(R"([{},"1","1","1","1","0"])", time));
  }
  return {.body = "[" + join(rows) + "]"};
}

Task<> say_and_listen(std::vector<std::string> frames, WebSocket socket) {
  for (const std::string& frame : frames) socket.send(frame);
  co_await socket.read();
}

VenueConfig venue_at(const Address& address) {
  return {"binance", {false, address}, {false, address}, "", {"AB/USDT"}, 1000};
}

Millis this_second() { return wall_time() / 1000 * 1000; }

}  // namespace

TEST_CASE("the sequencer gives each bar once and in order") {
  Sequencer sequencer(2, 10, 100);
  const auto popped = [&] { return sequencer.pop().value_or(Bar{.time = -1}).time; };
  CHECK_FALSE(sequencer.add(0, {.time = 90}, false));
  CHECK(sequencer.add(0, {.time = 110}, false));
  CHECK(sequencer.add(1, {.time = 110}, false));
  CHECK(sequencer.add(0, {.time = 100}, false));
  CHECK_FALSE(sequencer.add(0, {.time = 100}, true));
  CHECK(popped() == -1);
  CHECK_FALSE(sequencer.lacks(0, 100, 120));
  CHECK(sequencer.lacks(1, 100, 120));

  sequencer.settle(101);
  CHECK(popped() == 100);
  CHECK(popped() == 110);
  CHECK_FALSE(sequencer.add(1, {.time = 100}, false));
  sequencer.settle(141);
  CHECK(popped() == -1);
  CHECK(sequencer.awaited() == 150);
}

TEST_CASE("every candle arrives once and in order, through faults and holes") {
  const Faults faults =
      GENERATE(Faults{}, Faults{.cut = 40}, Faults{.drop = 7}, Faults{.garbage = 3},
               Faults{.oversize = 90}, Faults{50, 9, 4, 130});
  const double speed = GENERATE(0.0, 2e6);
  CAPTURE(faults.cut, faults.drop, faults.garbage, faults.oversize, speed);
  const std::vector series{rough_series(1, "AB/USDT", 300, 0.1),
                           rough_series(2, "CD/USDT", 300, 0.3)};
  const Background<Simulator> simulator(
      Market(series), millis_per_hour,
      SimulatorOptions{.speed = speed, .start_at_first_client = true, .faults = faults});

  Recording recording(simulator->venue());
  recording.run(hour(0));
  CHECK(recording.candles(0) == series[0].candles);
  CHECK(recording.candles(1) == series[1].candles);
  if (speed == 0) {
    CHECK(recording.quotes > 1000);
    CHECK(recording.outages.empty() == (faults.cut + faults.oversize == 0));
  }
}

TEST_CASE("history and a long absence are fetched in pages") {
  const Series series = rough_series(1, "AB/USDT", 3500, 0.05);
  const Background<Simulator> simulator(Market({series}), millis_per_hour,
                                        SimulatorOptions{.history = 3200});
  Driver driver;
  const auto venue = make_venue(simulator->venue());
  CHECK(driver.await(venue->candles(0, hour(-5), series.candles[3100].time)) ==
        std::vector(series.candles.begin(), series.candles.begin() + 3100));

  Recording recording(simulator->venue());
  recording.run(hour(0));
  CHECK(recording.candles(0) == series.candles);
  CHECK((recording.bars.front().recovered && recording.bars.front().age > 3000 * millis_per_hour));
  CHECK((!recording.bars.back().recovered && recording.bars.back().age == 0));
}

TEST_CASE("more pairs than fit a URL are all followed, and an unknown one is named") {
  std::vector<Series> series;
  for (unsigned pair = 0; pair < 120; ++pair) {
    series.push_back(rough_series(pair, fmt::format("P{}/USDT", pair), 3));
  }
  series.back().instrument = {Step::of(0.01), Step::of(0.5), 1, 10};
  const Background<Simulator> simulator(Market(series), millis_per_hour, SimulatorOptions{});
  Recording recording(simulator->venue());
  recording.run(hour(0));
  CHECK(recording.candles(119) == series[119].candles);
  CHECK(std::ranges::none_of(recording.bars, &Bar::recovered));

  Driver driver;
  VenueConfig config = simulator->venue();
  CHECK(driver.await(make_venue(config)->instruments()).back() == series.back().instrument);
  config.pairs[77] = "NONE/USDT";
  CHECK_THROWS_WITH(driver.await(make_venue(config)->instruments()), has("no pair NONE/USDT"));
}

TEST_CASE("a silent stream misses its deadlines, is covered over REST and is then replaced") {
  const std::string from_the_future = fmt::format(
      R"({{"e":"kline","k":{{"s":"ABUSDT","i":"1s","x":true,"o":"2","h":"2","l":"2","c":"2","v":"0","t":{}}}}})",
      this_second() + millis_per_day);
  const Background<HttpServer> server(
      any_port(), HttpHandlers{real_time_rest, [&](const HttpRequest&, const WebSocket& socket) {
                                 return say_and_listen({from_the_future}, socket);
                               }});
  Recording recording(venue_at(server->address()), 200);
  recording.enough = [&] { return !recording.outages.empty(); };
  const Millis first = this_second();
  recording.run(first);

  CHECK_THAT(recording.outages.at(0), has("has stopped sending candles"));
  REQUIRE(recording.bars.size() >= 2);
  CHECK(recording.bars[1].time == first + 1000);
  CHECK(recording.bars[1].recovered);
  CHECK(recording.bars[1].age < millis_per_hour);
}

TEST_CASE("a shutdown notice leads to a new connection") {
  const Background<HttpServer> server(
      any_port(), HttpHandlers{real_time_rest, [](const HttpRequest&, const WebSocket& socket) {
                                 return say_and_listen({R"({"e":"serverShutdown","E":1})"}, socket);
                               }});
  Recording recording(venue_at(server->address()));
  recording.enough = [&] { return recording.outages.size() == 2; };
  recording.run(this_second());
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
    Recording recording(venue_at(server->address()));
    recording.enough = [&] { return recording.outages.size() == 2; };
    recording.run(this_second());
    CHECK_THAT(recording.outages.at(0), has("HTTP 429 (too many requests): '<html>'"));
  }
  CHECK(asked.at(1) - asked.at(0) >= std::chrono::seconds(1));
}

TEST_CASE("weekly candles open on Monday") {
  VenueConfig config = venue_at(any_port());
  config.timeframe = millis_per_week;
  CHECK(make_venue(config)->candle_open(new_year + 6 * millis_per_day) == new_year);
}

}  // namespace lockstep::test
