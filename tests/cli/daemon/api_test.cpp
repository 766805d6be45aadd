#include <csignal>

#include "base/json.hpp"
#include "exchange/transport/http_client.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"

namespace lockstep::test {
namespace {

/// A demo that has played to its end, with no fees: it bought at 100 and sold at 50, then bought at
/// 200 and still holds at 240.
class Finished {
 public:
  Finished()
      : demo_({"demo", "--data", write_market(), "--speed", "max", "--listen", "127.0.0.1:0",
               "--paper-fills", "candle", "--fee", "0", "--slippage", "0", "--set", "fast=2",
               "slow=3", "target=1"}),
        url_(demo_.url()) {
    wait_until("the end", [&] { return get("status")["state"] == "finished"; });
  }

  Json get(const std::string& route) const { return get_json(url_, "/api/v1/" + route); }
  HttpResponse raw(const std::string& target) const {
    return fetch(Url::parse(url_, "http"), target);
  }
  const std::string& url() const { return url_; }
  int stop() { return demo_.stop(SIGTERM); }

 private:
  std::string write_market() const {
    std::vector<Candle> candles;
    for (const double price : {30, 20, 10, 100, 100, 20, 50, 200, 200, 240}) {
      candles.push_back({hour(std::ssize(candles)), price, price, price, price});
    }
    return scratch_.write_candles("<b>.csv", candles);
  }

  Scratch scratch_;
  Process demo_;
  std::string url_;
};

}  // namespace

TEST_CASE_METHOD(Finished, "the REST reads tell the account") {
  const Json status = get("status");
  CHECK((status["mode"] == "paper" && status["candles"] == 10 && status["equity"] == 6000));
  CHECK((status["closed_trades"] == 1 && status["backend"]["name"] == "simd"));
  CHECK(run_for_json({"status", "--url", url()}) == status);
  CHECK_THAT(run_program({"status", "--url", url()}).out, has("6000.00 (-40.00%)"));

  const Json position = get("positions")["positions"].at(0);
  CHECK((position["quantity"] == 25 && position["profit"] == 1000 && position["target"] == 400));
  CHECK(position["stop"].is_null());

  const Json trade = get("trades")["trades"].at(0);
  CHECK((trade["entry_time"] == "2024-01-01T04:00:00Z" && trade["profit"] == -5000));

  const Json orders = get("orders")["orders"];
  REQUIRE(orders.size() == 5);
  CHECK((orders[0]["role"] == "target" && orders[0]["state"] == "open"));
  CHECK((orders[2]["side"] == "sell" && orders[2]["fills"].at(0)["price"] == "50"));

  const Json alignment = get("alignment");
  CHECK((alignment["matched"] == 1 && alignment["backtest_profit"] == -5000));
  CHECK(alignment["matches"].at(0)["trade_id"] == trade["id"]);
  CHECK(get("evaluations")["evaluations"].size() == status["evaluations"]);
  CHECK_THAT(raw("/metrics").body, has("\nlockstep_equity 6000"));
}

TEST_CASE_METHOD(Finished, "lists come in pages, newest first") {
  std::vector<double> equity;
  for (std::string cursor;;) {
    const Json page = get("equity?limit=4" + cursor);
    for (const Json& point : page["equity"]) equity.push_back(point["equity"]);
    if (page["next"].is_null()) break;
    cursor = "&before=" + page["next"].dump();
  }
  CHECK(equity == std::vector<double>{6000, 5000, 5000, 5000, 2000, 1e4, 1e4, 1e4, 1e4, 1e4});
  for (const char* query : {"limit=0", "limit=1;DROP", "before=x", "lmit=1"}) {
    CHECK(raw(std::string("/api/v1/trades?") + query).status == 400);
  }
}

TEST_CASE_METHOD(Finished, "each route of the OpenAPI document answers") {
  const Json paths = get("openapi.json")["paths"];
  CHECK(paths.size() == 25);
  for (const auto& path : paths.items()) {
    CAPTURE(path.key());
    const HttpResponse reply = raw(path.key());
    if (path.value().contains("post")) {
      CHECK((reply.status == 405 && reply.headers.at("allow") == "POST"));
      continue;
    }
    CHECK(reply.status == 200);
    CHECK(path.value()["get"]["responses"]["200"]["content"].contains(
        reply.headers.at("content-type")));
  }
  CHECK(raw("/api/v1/nothing").status == 404);

  CHECK(stop() == 0);
  const Outcome gone = run_program({"status", "--url", url()});
  CHECK(gone.status == 1);
  CHECK_THAT(gone.err, has("is the daemon running"));
}

}  // namespace lockstep::test
