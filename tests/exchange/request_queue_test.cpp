// How a live broker waits, against a venue that gives set answers.
#include <atomic>
#include <deque>

#include "exchange/core/adapter.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/venues/binance/spot_broker.hpp"
#include "support/catch.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

/// Answers reads as an account with one open stop does, and every write with `refusal`.
class StubbornVenue final : public BrokerTransport {
 public:
  explicit StubbornVenue(HttpResponse refusal) : refusal_(std::move(refusal)) {}

  Millis now() const override { return now_; }
  void send(HttpRequest request, std::function<void(const Outcome&)> done) override {
    ++requests;
    writes += request.method == "GET" ? 0 : 1;
    replies_.emplace_back(std::move(done),
                          request.method == "GET" ? read(request.target) : refusal_);
  }
  void open_stream(HttpRequest /*request*/, StreamHandlers /*handlers*/) override {}
  void write_stream(std::string /*text*/) override {}
  void close_stream() override {}

  void run(binance::SpotBroker& broker, Millis length) {
    for (const Millis end = now_ + length; now_ < end; now_ += 10) {
      for (const auto& [done, reply] : std::exchange(replies_, {})) done({reply});
      broker.step();
    }
  }

  int requests = 0;
  int writes = 0;

 private:
  static HttpResponse read(const std::string& target) {
    const std::string stop =
        R"({"symbol":"AB","orderId":1,"clientOrderId":"ls-1","status":"NEW","executedQty":"0"})";
    if (target.starts_with("/api/v3/time")) return {200, R"({"serverTime":1000})"};
    if (target.starts_with("/api/v3/account")) return {200, R"({"canTrade":true,"balances":[]})"};
    if (target.starts_with("/api/v3/allOrders")) return {200, "[]"};
    return {200, target.starts_with("/api/v3/order") ? stop : "[" + stop + "]"};
  }

  HttpResponse refusal_;
  Millis now_ = 0;
  std::deque<std::pair<std::function<void(const Outcome&)>, HttpResponse>> replies_;
};

}  // namespace

TEST_CASE("a write that keeps failing is tried ever less often") {
  const auto [refusal, most] = GENERATE(
      std::pair(HttpResponse{503, R"({"code":-1008,"msg":"Busy."})"}, 25),
      std::pair(HttpResponse{401, R"({"code":-2015,"msg":"No permission."})"}, 25),
      std::pair(HttpResponse{418, R"({"code":-1003,"msg":"Banned."})", {{"retry-after", "120"}}},
                3));
  CAPTURE(refusal.status);
  StubbornVenue venue(refusal);
  const OrderTicket stop{1, "ls-1", 0, OrderRole::stop, Decimal::from(1), Decimal::from(90)};
  std::optional<binance::SpotBroker> broker;
  broker.emplace(venue, VenueConfig{.pairs = {"A/B"}, .timeframe = 1},
                 AccountConfig{Secret("key"), Secret("secret")}, OrderMark{"bot", "-", "-"},
                 [&](const BrokerEvent& event) {
                   if (std::holds_alternative<OrderAccepted>(event)) broker->cancel(stop);
                 });
  broker->query(stop);
  venue.run(*broker, 5 * millis_per_minute);
  CHECK(venue.writes >= 3);
  CHECK(venue.writes <= most);
  CHECK(venue.requests < 8 * most);
}

TEST_CASE("a 429 quiets every client that shares the host") {
  std::atomic<int> requests = 0;
  const Background<HttpServer> server(any_port(), HttpHandlers{[&](const HttpRequest&) {
                                        ++requests;
                                        return HttpResponse{429, "", {{"retry-after", "30"}}};
                                      }});
  const VenueConfig venue;
  Driver driver;
  HttpClient market_data({.address = server->address()}, nullptr);
  HttpClient orders({.address = server->address()}, nullptr);
  for (HttpClient* client : {&market_data, &orders}) client->share_quiet_time(venue.quiet_until);
  CHECK(driver.await(market_data.get("/")).status == 429);
  CHECK_THROWS_AS(driver.await(orders.send({.method = "POST", .target = "/"})), NotSent);
  CHECK(requests == 1);
}

TEST_CASE("a 429 that forbids only new orders quiets no client") {
  const Background<HttpServer> server(any_port(), HttpHandlers{[](const HttpRequest&) {
                                        return HttpResponse{
                                            429, R"({"code":-1015,"msg":"Too many new orders."})"};
                                      }});
  Driver driver;
  HttpClient orders({.address = server->address()}, nullptr);
  orders.share_quiet_time(VenueConfig().quiet_until, adapter_named("binance").limits_only_orders);
  CHECK(driver.await(orders.get("/")).status == 429);
  CHECK(driver.await(orders.get("/")).status == 429);
}

}  // namespace lockstep::test
