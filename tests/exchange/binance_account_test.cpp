#include <array>
#include <numeric>

#include <fmt/core.h>
#include <openssl/evp.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "exchange/gateway/rate_limiter.hpp"
#include "exchange/venues/binance/signer.hpp"
#include "exchange/venues/binance/spot_protocol.hpp"
#include "exchange/venues/registry.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace lockstep::test {
namespace {

std::string summary(const binance::TradeReport& trade) {
  return fmt::format("{}: {} at {} is {}, fee {} {}", trade.id, trade.quantity.text(),
                     trade.price.text(), trade.value.text(), trade.fee.text(), trade.fee_asset);
}

std::string summary(const binance::OrderReport& order) {
  return fmt::format("{} {} {} {} {}", order.symbol, order.id, order.client_id,
                     name_of(order.state), order.executed.text());
}

/// The private key whose seed is the bytes 0 to 31.
Secret counting_key() {
  std::array<unsigned char, 48> der{0x30, 0x2e, 2,    1,    0, 0x30, 5, 6,
                                    3,    0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20};
  std::iota(der.begin() + 16, der.end(), 0);
  std::array<unsigned char, 65> base64{};
  EVP_EncodeBlock(base64.data(), der.data(), der.size());
  return Secret(fmt::format("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "PRIVATE KEY",
                            std::string(base64.begin(), base64.end() - 1)));
}

}  // namespace

TEST_CASE("requests are signed as in Binance's examples") {
  // Binance's published example, which opens no account.
  const binance::Signer hmac(
      Secret("NhqPtmdSJYdKjVHjA7PZj4Mge3R5YNiP1e3UZjInClVN65XAbvqqM6A7H5fATj0j"));
  const std::string order = "&side=BUY&type=LIMIT&timeInForce=GTC";
  const std::string rest = "quantity=1&price=0.1&recvWindow=5000&timestamp=1499827319559";
  CHECK(hmac.sign("symbol=LTCBTC" + order + "&" + rest) ==
        "c8db56825ae71d6d79447849e617115f4a920fa2acdcab2b053c4b2838bd6b71");
  CHECK(hmac.sign("symbol=" + percent_encode("１２３４５６") + order + "&" + rest) ==
        "e1353ec6b14d888f1164ae9af8228a3dbd508bc82eb867db8ab6046442f33ef3");
  CHECK(hmac.sign("apiKey=vmPUZE6mv9SD5VNHk4HlWFsOr6aKE2zvsw0MuIgwCIPy6utIco14y7Ju91duEh8A&price="
                  "52000.00&quantity=0.01000000&recvWindow=100&side=SELL&symbol=BTCUSDT&"
                  "timeInForce=GTC&timestamp=1645423376532&type=LIMIT") ==
        "aa1b5712c094bc4e57c05a1a5c1fd8d88dcd628338ea863fec7b88e59fe2db24");
  CHECK(hmac.sign("symbol=LTCBTC" + order + rest) ==
        "0fd168b8ddb4876a0358a8d14d0c9f3da0e9b20c5d52b2a00fcf7d1c602f9a77");
  CHECK(binance::Signer(counting_key())
            .sign("symbol=BTCUSDT&side=SELL&type=LIMIT&timeInForce=GTC&quantity=1&price=0.2&"
                  "timestamp=1668481559918&recvWindow=5000") ==
        "m5loLRxgkb9HyW0wkZ4KNrpck881bx5D0OrKNnPklvk4tlGjEJkhiP9DoyC0sc1lXA/TWugjVPrMb/bfNdmdBw==");
}

TEST_CASE("a signature covers the query as it is sent, and a public request has none") {
  const AccountConfig account{Secret("key"), counting_key()};
  const binance::SpotProtocol protocol({.pairs = {"A/B"}}, account);
  const std::string query = "symbol=AB&origClientOrderId=a%2Fb&recvWindow=500&timestamp=7";
  CHECK(protocol.sign(protocol.status_request({.client_id = "a/b"}), 7, 500).target ==
        "/api/v3/order?" + query +
            "&signature=" + percent_encode(binance::Signer(account.api_secret).sign(query)));
  CHECK(protocol.sign(binance::SpotProtocol::average_price_request("AB"), 7, 500).target ==
        "/api/v3/avgPrice?symbol=AB");
}

TEST_CASE("Binance's hosts are known by name") {
  VenueConfig venue = VenueConfig::named("binance");
  const auto [name, hosts] = GENERATE(
      std::pair("live", "api.binance.com stream.binance.com ws-api.binance.com"),
      std::pair("demo", "demo-api.binance.com demo-stream.binance.com demo-ws-api.binance.com"),
      std::pair(
          "testnet",
          "testnet.binance.vision stream.testnet.binance.vision ws-api.testnet.binance.vision"));
  venue.use_host(name);
  CHECK(join({venue.rest.authority(), venue.stream.authority(), venue.account_stream.authority()},
             " ") == hosts);
  CHECK((venue.rest.tls && venue.stream.tls && venue.account_stream.tls));
}

TEST_CASE("the recorded payloads of an account are understood") {
  const auto folder = outside_data("venues/recorded/binance-spot/");
  if (!folder) return;
  const auto payload = [path = *folder](const std::string& name) {
    return read_file(path + name + ".json");
  };
  const auto order = [&](const std::string& name) {
    return summary(binance::parse_orders(payload(name)).at(0));
  };
  const auto event = [&](const std::string& name) {
    return binance::parse_user_frame(payload(name));
  };

  CHECK(order("doc_rest_order_new_ack") == "BTCUSDT 28 6gCrw2kRUAF9CvJDGP16IP unstated 0");
  CHECK(order("doc_rest_order_new_result") == "BTCUSDT 28 6gCrw2kRUAF9CvJDGP16IP filled 10");
  CHECK(order("doc_rest_order_query") == "LTCBTC 1 myOrder1 open 0");
  CHECK(order("doc_rest_open_orders") == "LTCBTC 1 myOrder1 open 0");
  CHECK(order("doc_rest_order_cancel") == "LTCBTC 4 myOrder1 cancelled 0");
  const auto cancelled = binance::parse_orders(payload("doc_rest_cancel_open_orders"));
  CHECK(summary(cancelled.at(3)) == "BTCUSDT 21 461cPg51vQjV3zIMOXNz39 cancelled 0");

  // The example's total is not the sum of its fills, so those are left to be fetched.
  Json full = parse_json(payload("doc_rest_order_new_full"));
  CHECK(binance::parse_orders(full.dump()).at(0).trades.empty());
  full["cummulativeQuoteQty"] = "39983";
  CHECK(summary(binance::parse_orders(full.dump()).at(0).trades.at(1)) ==
        "57: 5 at 3999 is 19995, fee 19.995 USDT");
  CHECK(summary(binance::parse_trades(payload("doc_rest_my_trades")).at(0)) ==
        "28457: 12 at 4.000001 is 48.000012, fee 10.1 BNB");
  CHECK(binance::parse_account(payload("doc_rest_account")).balances.at("LTC").text() ==
        "4763368.68006011");
  CHECK(binance::parse_signing_time(payload("doc_rest_time")) == 1499827319559);
  CHECK(binance::parse_error(payload("doc_rest_error_cancel_restrictions")).code == -2011);
  CHECK(binance::parse_error(payload("doc_rest_cancel_replace_5_code-1015")).code == -1015);

  CHECK(binance::parse_exchange_info(payload("doc_rest_exchange_info_skeleton"))
            .symbols.at("ETHBTC")
            .market_stops);
  const auto info = binance::parse_exchange_info(payload("real_2021_exchange_info"));
  const Listing& bitcoin = info.symbols.at("BTCUSDT");
  CHECK((!bitcoin.market_stops && bitcoin.linked_orders && bitcoin.max_quantity == 100.05381873));
  CHECK((info.limits.at(3).window == 300'000 && info.limits.at(3).most == 6100));
  CHECK(info.limits.at(2).header == "x-mbx-order-count-1d");

  const auto report = [&](const char* name) { return std::get<binance::OrderReport>(event(name)); };
  CHECK(summary(report("doc_user_execution_report_new")) ==
        "ETHBTC 4293153 mUvoqJxFIILMdfAW5iGSOW open 0");
  CHECK(report("fixture_execution_report_expired").has_ended());
  CHECK(summary(report("fixture_execution_report_trade").trades.at(0)) ==
        "98765432: 1 at 2500 is 2500, fee 0.001 ETH");
  const auto answer = [&](const char* name) {
    return std::get<binance::RequestAnswered>(event(name));
  };
  CHECK(answer("doc_wsapi_subscribe_signature_response").status == 200);
  CHECK(answer("doc_wsapi_order_error").error.code == -2010);
  CHECK(answer("doc_wsapi_error_418").retry_at == 1659146400000);
  CHECK(std::holds_alternative<binance::StreamEnding>(event("doc_wsapi_server_shutdown")));
  CHECK(std::holds_alternative<binance::StreamEnding>(event("doc_user_stream_terminated")));
  CHECK(std::holds_alternative<binance::BalanceMoved>(event("doc_user_balance_update")));
  CHECK(std::holds_alternative<binance::OtherFrame>(event("doc_user_account_position")));
}

TEST_CASE("a malformed payload of an account is reported") {
  const auto trade = [](const std::string& quantity) {
    return R"([{"id":1,"time":5,"price":"2","quoteQty":"2","commission":"0","commissionAsset":"A","qty":)" +
           quantity + "}]";
  };
  CHECK(binance::parse_trades(trade(R"("1")")).size() == 1);
  for (const char* quantity : {R"("0")", R"("-1")", R"("1e3")", "1", "null"}) {
    CHECK_THROWS_AS(binance::parse_trades(trade(quantity)), BadPayload);
  }
  for (const char* text :
       {"", "<html>", "7", "{}", "[3]", R"({"symbol":"A","orderId":-1,"clientOrderId":"x"})"}) {
    CHECK_THROWS_AS(binance::parse_orders(text), BadPayload);
    CHECK_THROWS_AS(binance::parse_account(text), BadPayload);
    CHECK_THROWS_AS(binance::parse_user_frame(text), BadPayload);
  }
}

TEST_CASE("exits may use what is left of a limit when entries no longer may") {
  using gateway::Urgency;
  gateway::RateLimiter limiter;
  limiter.set_limits(binance::parse_exchange_info(R"({"symbols":[],"rateLimits":[
    {"rateLimitType":"REQUEST_WEIGHT","interval":"MINUTE","intervalNum":1,"limit":100},
    {"rateLimitType":"ORDERS","interval":"SECOND","intervalNum":10,"limit":9},{}]})")
                         .limits);
  const gateway::Cost order{1, 1};
  limiter.spend(order, 1000);
  SECTION("of orders") {
    limiter.observe({{"x-mbx-order-count-10s", "3"}}, 1000);
    CHECK_FALSE(limiter.allows(order, Urgency::entry, 9999));
    CHECK(limiter.allows({1, 6}, Urgency::exit, 9999));
    CHECK_FALSE(limiter.allows({1, 7}, Urgency::exit, 9999));
    CHECK(limiter.allows(order, Urgency::entry, 10'000));
  }
  SECTION("of weight, which other programs use too") {
    limiter.observe({{"x-mbx-used-weight-1m", "99"}}, 1000);
    CHECK_FALSE(limiter.allows(order, Urgency::entry, 59'999));
    CHECK_FALSE(limiter.allows({}, Urgency::routine, 59'999));
    CHECK(limiter.allows(order, Urgency::exit, 59'999));
    CHECK(limiter.allows({80}, Urgency::routine, 60'000));
  }
}

}  // namespace lockstep::test
