// Streams that send no quote, because the order book has not changed.
#include <atomic>

#include <fmt/core.h>

#include "support/markets.hpp"
#include "support/recording.hpp"
#include "support/servers/network.hpp"
#include "support/servers/simulated_clock.hpp"

namespace lockstep::test {
namespace {

/// A feed of weekly candles, so that none closes, at a venue whose clock begins `into_candle` after
/// an open. Its stream stays silent. Only REST has a quote, of the second pair.
class QuietVenue final : FeedListener {
 public:
  QuietVenue(const std::string& name, Millis into_candle, int refusals = 0)
      : refusals_(refusals),
        clock_(new_year + into_candle),
        server_(
            any_port(),
            HttpHandlers{.request = [this](const HttpRequest& request) { return answer(request); },
                         .websocket = [](const HttpRequest&,
                                         WebSocket socket) { return listen(std::move(socket)); },
                         .chunked = [](const HttpRequest&,
                                       const ChunkedReply& reply) { return reply.pump(); }}) {
    const Url url{false, server_->address()};
    clock_.arrivals.emplace();
    venue_ = clock_.attach(make_venue({name, url, url, "", {"A/X", "B/X"}, millis_per_week}));
  }

  std::vector<Quote> first_quotes(std::size_t count) {
    wanted_ = count;
    Feed feed(*venue_, *this, {.pairs = 2, .timeframe = millis_per_week, .clock = &clock_});
    spawn(loop_.executor(), feed.run(new_year));
    spawn(loop_.executor(), give_up());
    clock_.run(loop_);
    return quotes_;
  }

  std::atomic<int> book_requests = 0;

 private:
  static Task<> listen(WebSocket socket) { co_await socket.read(); }

  Task<> give_up() {
    co_await clock_.sleep_for(std::chrono::minutes(2));
    loop_.stop();
  }

  HttpResponse answer(const HttpRequest& request) {
    const Millis now = clock_.utc();
    if (request.path == "/api/v3/time") return {.body = fmt::format(R"({{"serverTime":{}}})", now)};
    if (request.path == "/api/v3/ticker/bookTicker") {
      if (++book_requests <= refusals_) return {503};
      return {.body = R"([{"symbol":"AX","bidPrice":"0.00","askPrice":"0.00"},
                          {"symbol":"BX","bidPrice":"4.00","askPrice":"4.50"}])"};
    }
    if (request.path == "/v3/accounts") return {.body = R"({"accounts":[{"id":"1"}]})"};
    if (request.path.ends_with("/stream")) return {.headers = {{"transfer-encoding", "chunked"}}};
    const auto price = [&](const char* instrument, bool tradeable) {
      return fmt::format(
          R"({{"instrument":"{}","time":"{}","tradeable":{},"bids":[{{"price":"4"}}],"asks":[{{"price":"4.5"}}]}})",
          instrument, format_time(new_year - millis_per_hour), tradeable);
    };
    return {.body = fmt::format(R"({{"time":"{}","prices":[{},{}]}})", format_time(now),
                                price("A_X", false), price("B_X", true))};
  }

  void on_quote(const Quote& quote) override {
    quotes_.push_back(quote);
    if (quotes_.size() == wanted_) loop_.stop();
  }
  void on_bar(const Bar& /*bar*/) override {}
  void on_connected() override {}
  void on_outage(const std::string& /*cause*/) override {}
  void on_stale(Millis /*open*/) override {}
  void on_replay_finished() override {}

  int refusals_;
  SimulatedClock clock_;
  Background<HttpServer> server_;
  EventLoop loop_;
  std::shared_ptr<Venue> venue_;
  std::vector<Quote> quotes_;
  std::size_t wanted_ = 0;
};

}  // namespace

TEST_CASE("a quiet book's quote is fetched, and offered again while an entry may wait for one") {
  const std::string name = GENERATE("binance", "oanda");
  QuietVenue venue(name, 0);
  const std::vector<Quote> quotes = venue.first_quotes(2);
  REQUIRE(quotes.size() == 2);
  for (const Quote& quote : quotes) {
    CHECK((quote.pair == 1 && quote.bid == 4 && quote.ask == 4.5 && quote.candle == new_year));
  }
  if (name == "binance") CHECK(venue.book_requests == 1);
}

TEST_CASE("a quiet book's quote is fetched for an overdue exit too, and through a failure") {
  QuietVenue venue("binance", millis_per_hour, 1);
  CHECK(venue.first_quotes(1).at(0).into_candle >= millis_per_hour);
  CHECK(venue.book_requests == 2);
}

}  // namespace lockstep::test
