#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/servers/sim_customer.hpp"

namespace lockstep::test {
namespace {

// The public half of the Ed25519 seed 00 01 .. 1f.
constexpr const char* sim_public_key =
    "-----BEGIN PUBLIC KEY-----\n"
    "MCowBQYDK2VwAyEAA6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg=\n"
    "-----END PUBLIC KEY-----\n";

}  // namespace

TEST_CASE("the simulated account fills takers at the touch, with the fee from what they get") {
  SimCustomer client;
  const Json bought = client.market("BUY", "quantity=2&newClientOrderId=mine");
  CHECK(bought["status"] == "FILLED");
  CHECK(bought["transactTime"] == 5001);
  CHECK(bought["cummulativeQuoteQty"] == "200.20000000");
  CHECK(bought["fills"] == parse_json(R"([{"price":"100.10000000","qty":"2.00000000",
      "commission":"0.00400000","commissionAsset":"AB","tradeId":1}])"));
  CHECK(client.holds("AB") == "11.996+0");
  CHECK(client.holds("USDT") == "799.8+0");

  // An id is free again once its order has ended.
  CHECK(client.limit("SELL", "quantity=1&price=99&newClientOrderId=mine")["status"] == "FILLED");
  CHECK(client.holds("USDT") == "899.6+0");
  CHECK(client.get("order", "origClientOrderId=mine")["orderId"] == 2);
  CHECK(client.get("order", "orderId=1&origClientOrderId=other")["code"] == -2039);
  CHECK(client.order(3)["code"] == -2013);

  CHECK(client.market("BUY", "quoteOrderQty=50")["executedQty"] == "0.49900000");
  CHECK(client.market("BUY", "quoteOrderQty=30.03")["executedQty"] == "0.30000000");
  CHECK(client.market("BUY", "quantity=9")["msg"] ==
        "Account has insufficient balance for requested action.");
}

TEST_CASE("a simulated limit order locks its funds, and fills once the other side passes it") {
  SimCustomer client;
  CHECK(client.limit("BUY", "quantity=2&price=99&newClientOrderId=a")["status"] == "NEW");
  CHECK(client.holds("USDT") == "802+198");
  CHECK(client.limit("BUY", "quantity=1&price=90&newClientOrderId=a")["msg"] ==
        "Duplicate order sent.");
  client.quote(98.9);
  CHECK(client.get("openOrders").size() == 1);
  client.quote(97);
  CHECK(client.call("GET", "openOrders", "").empty());
  const Json trade = client.get("myTrades").at(0);
  CHECK((trade["price"] == "99.00000000" && trade["isMaker"] == true && trade["time"] == 5003));
  CHECK(client.holds("AB") == "11.998+0");
  CHECK(client.holds("USDT") == "802+0");
  CHECK(client.cancel("orderId=1")["code"] == -2011);

  client.limit("SELL", "quantity=3&price=120&newClientOrderId=b");
  CHECK(client.cancel("orderId=2&cancelRestrictions=ONLY_PARTIALLY_FILLED")["code"] == -2011);
  const Json cancelled = client.cancel("origClientOrderId=b&newClientOrderId=undo");
  CHECK((cancelled["origClientOrderId"] == "b" && cancelled["clientOrderId"] == "undo"));
  CHECK(client.get("order", "origClientOrderId=b")["status"] == "CANCELED");
  CHECK(client.holds("AB") == "11.998+0");

  CHECK(client.post("order", "side=BUY&type=LIMIT&timeInForce=IOC&quantity=1&price=97")
            .at("expiryReason") == "UNFILLED_IOC_QUANTITY_EXPIRED");
  CHECK(client.post("order", "side=BUY&type=LIMIT_MAKER&quantity=1&price=97.1")["msg"] ==
        "Order would immediately match and take.");
  CHECK(client.holds("USDT") == "802+0");
}

TEST_CASE("simulated fees are paid in BNB while there is enough") {
  sim::AccountOptions options = sim_options();
  options.fees_in_bnb = true;
  options.balances["BNB"] = Decimal::from(0.001);
  const bool traded = GENERATE(false, true);
  SimCustomer client(options, {"AB/USDT", "BNB/USDT"});
  if (traded) client.account.quote(1, 400, 401, 0);
  // 0.4 USDT, at 400 or at the fixed 500.
  client.market("SELL", "quantity=2");
  CHECK(client.holds("BNB") == (traded ? "none" : "0.0002+0"));
  CHECK(client.holds("USDT") == "1200+0");
  CHECK(client.market("SELL", "quantity=2")["fills"][0]["commissionAsset"] == "USDT");
  CHECK(client.holds("USDT") == "1399.6+0");
}

TEST_CASE("a simulated stop waits for the bid") {
  SimCustomer client;
  CHECK(client.stop("quantity=2&stopPrice=100")["msg"] == "Order would trigger immediately.");
  CHECK_FALSE(client.stop().contains("status"));
  CHECK((client.order(1)["isWorking"] == false && client.order(1)["workingTime"] == -1));
  client.post("order",
              "side=SELL&type=STOP_LOSS_LIMIT&timeInForce=GTC&quantity=1&stopPrice=95&price=94.5");
  client.stop("quantity=0.053&stopPrice=95");
  CHECK(client.holds("AB") == "6.947+3.053");
  client.quote(95.01);
  CHECK(client.get("myTrades").empty());

  client.quote(94);
  CHECK(client.order(1)["cummulativeQuoteQty"] == "188.00000000");
  // The price gapped past the second's limit, and left the third worth less than 5.
  CHECK((client.order(2)["status"] == "NEW" && client.order(2)["isWorking"] == true));
  CHECK(client.order(3)["expiryReason"] == "REJECTED");
  client.quote(96);
  CHECK(client.order(2)["cummulativeQuoteQty"] == "94.50000000");
  CHECK(client.holds("AB") == "7+0");

  sim::AccountOptions options = sim_options();
  options.market_stops = false;
  SimCustomer limited(options);
  CHECK(limited.stop()["msg"] == "Stop loss orders are not supported for this symbol.");
  CHECK_THAT(limited.send("GET", "exchangeInfo").body, has(R"("MARKET","STOP_LOSS_LIMIT")"));
}

TEST_CASE("a simulated OCO list locks its coins once, and ends as one") {
  SimCustomer client;
  CHECK_THAT(client.oco("abovePrice=100&belowStopPrice=95")["msg"], has("relationship"));
  CHECK_THAT(client.oco("abovePrice=110&belowStopPrice=100")["msg"], has("relationship"));
  const Json list = client.oco("abovePrice=110&belowStopPrice=95&listClientOrderId=both");
  CHECK((list["listOrderStatus"] == "EXECUTING" && list["orderReports"].size() == 2));
  CHECK(client.last.headers["x-mbx-order-count-10s"] == "6");
  CHECK(client.holds("AB") == "8+2");
  CHECK(client.oco("abovePrice=110&belowStopPrice=95&listClientOrderId=both")["code"] == -2010);
  CHECK(client.call("GET", "openOrderList", "").size() == 1);

  SECTION("at its target") {
    client.quote(111);
    CHECK(client.order(1)["expiryReason"] == "OCO_TRIGGER");
    CHECK(client.holds("USDT") == "1219.78+0");
    CHECK(client.holds("AB") == "8+0");
  }
  SECTION("at its stop") {
    client.quote(95);
    CHECK(client.order(2)["status"] == "EXPIRED");
    CHECK(client.holds("USDT") == "1189.62+0");
    CHECK(client.holds("AB") == "8+0");
  }
  SECTION("when cancelled") {
    const auto [route, params] = GENERATE(table<std::string, std::string>(
        {{"order", "orderId=2"}, {"orderList", "listClientOrderId=both"}, {"openOrders", ""}}));
    Json reply = client.call("DELETE", route, "symbol=ABUSDT&" + params);
    if (reply.is_array()) reply = Json(reply.at(0));
    CHECK(reply["listOrderStatus"] == "ALL_DONE");
    CHECK(reply["orderReports"][0]["status"] == "CANCELED");
    CHECK(reply["orderReports"][1]["status"] == "CANCELED");
    CHECK(client.holds("AB") == "10+0");
  }
  CHECK(client.call("GET", "openOrderList", "").empty());
  CHECK(client.call("GET", "orderList", "origClientOrderId=both")["listStatusType"] == "ALL_DONE");
}

TEST_CASE("the simulated cancelReplace may fail by halves") {
  SimCustomer client;
  client.stop("quantity=10&stopPrice=95");
  const auto replace = [&](int id, int price, const std::string& mode = "STOP_ON_FAILURE") {
    return client.post("order/cancelReplace",
                       fmt::format("side=SELL&type=STOP_LOSS&quantity=10&stopPrice={}&"
                                   "cancelOrderId={}&cancelReplaceMode={}",
                                   price, id, mode));
  };
  CHECK(replace(1, 96)["newOrderResponse"]["orderId"] == 2);
  CHECK(replace(1, 97)["data"]["newOrderResult"] == "NOT_ATTEMPTED");
  CHECK(client.last.status == 400);
  client.account.inject("refuse_stop");
  const Json half = replace(2, 97);
  CHECK((client.last.status == 409 && half["code"] == -2021));
  CHECK((half["data"]["cancelResult"] == "SUCCESS" && half["data"]["newOrderResult"] == "FAILURE"));
  CHECK(client.holds("AB") == "10+0");
  CHECK(replace(2, 97, "ALLOW_FAILURE")["data"]["newOrderResult"] == "SUCCESS");
}

TEST_CASE("the simulated account refuses bad orders in Binance's words") {
  SimCustomer client;
  const auto [params, refusal] = GENERATE(table<std::string, std::string>({
      {"type=LIMIT_MAKER&quantity=1&price=99.001", "Filter failure: PRICE_FILTER"},
      {"type=STOP_LOSS&quantity=1&stopPrice=101.001", "Filter failure: PRICE_FILTER"},
      {"type=LIMIT_MAKER&quantity=1&price=19.99", "Filter failure: PERCENT_PRICE_BY_SIDE"},
      {"type=LIMIT_MAKER&quantity=1&price=500.01", "Filter failure: PERCENT_PRICE_BY_SIDE"},
      {"type=STOP_LOSS&quantity=1&stopPrice=500.01", "Filter failure: PERCENT_PRICE_BY_SIDE"},
      {"type=STOP_LOSS_LIMIT&timeInForce=GTC&quantity=1&price=499&stopPrice=500.01",
       "Filter failure: PERCENT_PRICE_BY_SIDE"},
      {"type=MARKET&quantity=1.0001", "Filter failure: LOT_SIZE"},
      {"type=MARKET&quantity=0.001", "Filter failure: LOT_SIZE"},
      {"type=MARKET&quantity=90000000001", "Filter failure: MARKET_LOT_SIZE"},
      {"type=MARKET&quantity=0.049", "Filter failure: NOTIONAL"},
      {"type=LIMIT_MAKER&quantity=0.05&price=99.99", "Filter failure: NOTIONAL"},
      {"type=MARKET&quantity=1e1", "-1100"},
      {"type=MARKET&quantity=1&newClientOrderId=a.b", "-1100"},
      {"type=LIMIT&quantity=1&price=99", "-1102"},
      {"type=MARKET&quantity=1&colour=red", "-1104"},
      {"type=MARKET&quantity=1&price=99", "-1106"},
      {"type=MARKET&quantity=1.000000001", "-1111"},
      {"type=MARKET&quantity=1&timeInForce=GTC", "-1114"},
      {"type=ICEBERG&quantity=1", "-1116"},
      {"type=MARKET&quantity=1&recvWindow=60001", "-1131"},
  }));
  client.post(GENERATE("order", "order/test"), "side=BUY&" + params);
  CHECK(client.last.status == 400);
  CHECK_THAT(client.last.body, has(refusal));
  CHECK(client.get("allOrders").empty());
}

TEST_CASE("a simulated symbol's filters and status can change") {
  SimCustomer client;
  CHECK(client.post("order/test", "side=BUY&type=MARKET&quantity=0.05") == Json::object());
  for (int id = 1; id <= 5; ++id) CHECK(client.stop("quantity=1&stopPrice=95")["orderId"] == id);
  CHECK(client.oco()["msg"] == "Filter failure: MAX_NUM_ALGO_ORDERS");
  client.account.set_instrument(0, {.tick = Step::of(0.5)});
  CHECK(client.limit("BUY", "quantity=1&price=99.1")["code"] == -1013);
  CHECK_THAT(client.send("GET", "exchangeInfo?symbols=%5B%22ABUSDT%22%5D").body,
             has(R"("tickSize":"0.50000000")"));

  client.account.set_status(0, "HALT");
  client.quote(90);
  CHECK(client.market("BUY", "quantity=1")["msg"] == "Market is closed.");
  CHECK(client.cancel("orderId=1")["msg"] == "Market is closed.");
  client.account.set_status(0, "CANCEL_ONLY");
  CHECK(client.cancel("orderId=1")["status"] == "CANCELED");
  CHECK(client.holds("AB") == "6+4");
  client.account.set_status(0, "DELISTED");
  CHECK(client.holds("AB") == "10+0");
  CHECK(client.order(2)["code"] == -1121);
  CHECK(parse_json(client.send("GET", "exchangeInfo").body)["symbols"].empty());

  CHECK_THROWS_WITH(client.account.set_status(0, "HALTED"), has("HALT"));
  CHECK_THROWS_WITH(client.account.inject("lagg"), has("lag"));
  CHECK_THROWS_AS(client.account.set_fault("lag", 2), InputError);
  CHECK_THROWS_WITH(client.account.transfer("AB", Decimal::from(-11)), has("only 10"));
}

TEST_CASE("simulated trades and orders come in pages") {
  SimCustomer client;
  for (int order = 0; order < 4; ++order) {
    client.market("SELL", "quantity=1");
    client.quote(100);
  }
  const auto ids = [&](const std::string& route, const std::string& params) {
    std::vector<int> found;
    for (const Json& row : client.get(route, params)) found.push_back(row.at("orderId"));
    return found;
  };
  CHECK(ids("myTrades", "limit=2") == std::vector{3, 4});
  CHECK(ids("myTrades", "limit=2&fromId=2") == std::vector{2, 3});
  CHECK(ids("myTrades", "orderId=3&fromId=3") == std::vector{3});
  CHECK(ids("myTrades", "orderId=3&fromId=4").empty());
  CHECK(ids("myTrades", "startTime=5002&endTime=5003") == std::vector{2, 3});
  CHECK(ids("allOrders", "orderId=2&limit=1") == std::vector{2});
  CHECK(client.get("myTrades", "fromId=1&startTime=1")["code"] == -1128);
  CHECK(client.get("allOrders", "startTime=0&endTime=86400001")["code"] == -1127);
  CHECK(client.get("myTrades", "startTime=0&endTime=86400001")["code"] == -1127);
  CHECK(client.get("myTrades", "orderId=1&startTime=1")["code"] == -1128);
  for (const char* route : {"allOrders", "myTrades"}) {
    CHECK(ids(route, "limit=2") == std::vector{3, 4});
    CHECK(ids(route, "startTime=5002&limit=2") == std::vector{2, 3});
    CHECK(ids(route, "endTime=5003&limit=2") == std::vector{2, 3});
    client.wall += 60'000;
    CHECK(ids(route, "startTime=0&endTime=86400000") == std::vector{1, 2, 3, 4});
    CHECK(client.last.headers["x-mbx-used-weight-1m"] == "20");
  }
}

TEST_CASE("the simulated price band binds the stop of a list") {
  SimCustomer client;
  CHECK(client.oco("abovePrice=110&belowStopPrice=19.99")["code"] == -1013);
  CHECK(client.oco("abovePrice=110&belowStopPrice=20")["orders"].size() == 2);
}

TEST_CASE("the simulated order count can be asked for, and falls with each order that fills") {
  SimCustomer client;
  const auto counts = [&] {
    std::vector<int> found;
    for (const Json& row : client.call("GET", "rateLimit/order", "")) found.push_back(row["count"]);
    return found;
  };
  client.stop();
  client.limit("SELL", "quantity=1&price=110");
  CHECK(counts() == std::vector{2, 2});
  CHECK(client.last.headers["x-mbx-used-weight-1m"] == "40");
  client.quote(111);
  client.cancel("orderId=1");
  CHECK(counts() == std::vector{1, 1});
  client.wall += 10'000;
  CHECK(counts() == std::vector{0, 1});
}

TEST_CASE("the simulated account accepts Binance's signature vectors") {
  SimCustomer client(sim_options(), {"LTC/BTC"});
  client.wall = 1499827319559;
  client.quote(0.1);
  const std::string head = "order/test?symbol=LTCBTC&side=BUY&type=LIMIT&timeInForce=GTC";
  const std::string tail =
      "quantity=1&price=0.1&recvWindow=5000&timestamp=1499827319559&signature=";
  const std::string whole = "c8db56825ae71d6d79447849e617115f4a920fa2acdcab2b053c4b2838bd6b71";
  const std::string parted = "0fd168b8ddb4876a0358a8d14d0c9f3da0e9b20c5d52b2a00fcf7d1c602f9a77";
  client.account.set_instrument(0, {});
  const auto answer = [&](const std::string& signature, const std::string& key = "key") {
    return client.send("POST", head + "&" + tail + signature, "", key).body;
  };
  CHECK(answer(whole) == "{}");
  CHECK(answer(upper_case(whole)) == "{}");
  CHECK(client.send("POST", head, tail + parted).body == "{}");
  CHECK_THAT(answer(parted), has("-1022"));
  CHECK_THAT(answer(whole, ""), has("-2014"));
  CHECK_THAT(answer(whole, "other"), has("-2015"));
  for (const auto& [late_by, passes] :
       {std::pair(5000, true), {5001, false}, {-999, true}, {-1000, false}}) {
    client.wall = 1499827319559 + late_by;
    CHECK_THAT(answer(whole), has(passes ? "{}" : "-1021"));
  }

  sim::AccountOptions options = sim_options();
  options.api_secret = sim_public_key;
  SimCustomer modern(options, {"BTC/USDT"});
  modern.wall = 1668481559918;
  modern.quote(0.2);
  modern.account.set_instrument(0, {});
  const std::string target =
      "order/test?symbol=BTCUSDT&side=SELL&type=LIMIT&timeInForce=GTC&quantity=1&price=0.2&"
      "timestamp=1668481559918&recvWindow=5000&signature=";
  const std::string signature =
      "m5loLRxgkb9HyW0wkZ4KNrpck881bx5D0OrKNnPklvk4tlGjEJkhiP9DoyC0sc1lXA/TWugjVPrMb/bfNdmdBw==";
  CHECK(modern.send("POST", target + percent_encode(signature)).body == "{}");
  CHECK_THAT(modern.send("POST", target + percent_encode(lower_case(signature))).body,
             has("-1022"));

  options.api_secret = "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n";
  CHECK_THROWS_WITH(SimCustomer(options), has("not an Ed25519 public key"));
}

TEST_CASE("simulated rate limits refuse with 429, and ban a client that carries on") {
  sim::AccountOptions options = sim_options();
  options.weight_limit = 50;
  options.order_limit = 2;
  SimCustomer client(options);
  client.market("SELL", "quantity=1");  // A fill gives its count back.
  client.stop();
  client.stop();
  CHECK(client.last.headers["x-mbx-used-weight-1m"] == "0");
  client.wall += 2500;
  CHECK(client.stop()["code"] == -1015);
  CHECK((client.last.status == 429 && client.last.headers["retry-after"] == "8"));
  client.wall += 7500;
  CHECK(client.stop()["orderId"] == 4);

  client.get("myTrades");
  client.get("myTrades");
  client.get("myTrades", "orderId=1");
  CHECK(client.last.headers["x-mbx-used-weight-1m"] == "46");
  for (const char* ban : {"120", "240"}) {
    for (int refused = 0; refused < 6; ++refused) {
      CHECK(client.call("GET", "openOrders", "")["code"] == -1003);
      CHECK(client.last.status == 429);
    }
    client.order(1);
    CHECK((client.last.status == 418 && client.last.headers["retry-after"] == ban));
    client.wall += 119'999;
    CHECK(client.send("GET", "time").status == 418);
    client.wall += 1;
  }
  client.account.clear_faults();
  CHECK(client.order(1)["status"] == "FILLED");
}

TEST_CASE("the simulated user stream tells of each step") {
  SimCustomer client;
  client.connect();
  CHECK(client.ask("userDataStream.subscribe")["status"] == 401);
  CHECK(client.ask("session.logon", client.credentials())["status"] == 400);
  Json forged = client.credentials();
  forged["recvWindow"] = 6000;
  CHECK(client.ask("userDataStream.subscribe.signature", forged)["error"]["code"] == -1022);
  client.account.receive(client.connection, "[");
  CHECK(client.frames.back()["error"]["code"] == -1135);
  client.subscribe();
  CHECK(client.ask("userDataStream.subscribe.signature", client.credentials())["error"]["code"] ==
        -2035);

  client.limit("BUY", "quantity=1&price=90&newClientOrderId=a");
  CHECK(client.frames.at(1)["event"]["B"] ==
        parse_json(R"([{"a":"USDT","f":"910.00000000","l":"90.00000000"}])"));
  client.cancel("orderId=1&newClientOrderId=undo");
  CHECK((client.frames.at(2)["event"]["C"] == "a" && client.frames.at(2)["event"]["c"] == "undo"));
  client.heard();

  client.oco();
  CHECK(client.heard() == SimTexts{"listStatus", "NEW", "NEW", "outboundAccountPosition"});
  client.quote(94);
  const Json fill = client.frames.at(2)["event"];
  CHECK((fill["L"] == "94.00000000" && fill["n"] == "0.37600000" && fill["N"] == "USDT"));
  CHECK((fill["T"] == 5002 && fill["i"] == 2 && fill["g"] == 1 && fill["X"] == "FILLED"));
  CHECK(client.heard() ==
        SimTexts{"EXPIRED", "NEW", "TRADE", "listStatus", "outboundAccountPosition"});
  client.account.transfer("AB", Decimal::from(-1));
  CHECK(client.frames.at(0)["event"]["d"] == "-1.00000000");

  CHECK(client.ask("userDataStream.unsubscribe")["status"] == 200);
  client.market("SELL", "quantity=1");
  CHECK(client.heard().empty());
  CHECK(client.ask("userDataStream.unsubscribe")["error"]["code"] == -2036);
}

}  // namespace lockstep::test
