#include <map>
#include <set>

#include "support/catch.hpp"
#include "support/servers/sim_customer.hpp"

namespace lockstep::test {

TEST_CASE("simulated faults of a request") {
  SimCustomer client;
  const auto sell_under = [&](std::string_view fault) {
    client.account.inject(fault);
    return client.market("SELL", "quantity=1");
  };
  std::string held = "9+0";
  SECTION("lost_reply") {
    sell_under("lost_reply");
    CHECK(client.last.hang_up);
  }
  SECTION("slow_reply") {
    sell_under("slow_reply");
    CHECK(client.last.delay.count() >= 500);
  }
  SECTION("server_error") {
    std::set<unsigned> statuses;
    client.account.set_fault("server_error", 1);
    for (int order = 0; order < 50; ++order) {
      const Json reply = client.market("SELL", "quantity=0.1");
      CHECK(reply.is_discarded() == (client.last.status == 502));
      statuses.insert(client.last.status);
    }
    CHECK(statuses == std::set<unsigned>{408, 500, 502, 503, 504});
    held = "5+0";
  }
  SECTION("overload") {
    CHECK(sell_under("overload")["code"] == -1008);
    CHECK(client.last.status == 503);
    held = "10+0";
  }
  SECTION("rate_limit") {
    sell_under("rate_limit");
    CHECK((client.last.status == 429 && client.last.headers["retry-after"] == "1"));
    client.wall += 999;
    client.connect();
    CHECK(client.ask("ping")["error"]["data"]["retryAfter"] == client.wall + 1);
    client.wall += 1;
    held = "10+0";
  }
  SECTION("order_pause") {
    client.stop();
    CHECK(sell_under("order_pause")["code"] == -1015);
    CHECK((client.last.status == 429 && client.last.headers["retry-after"] == "5"));
    CHECK(client.cancel("orderId=1")["status"] == "CANCELED");
    client.wall += 4999;
    CHECK(client.stop()["code"] == -1015);
    client.wall += 1;
    client.market("SELL", "quantity=1");
  }
  SECTION("orders_used") {
    client.account.inject("orders_used");
    CHECK(client.oco()["code"] == -1015);
    client.stop();
    CHECK(client.stop()["code"] == -1015);
    held = "8+2";
  }
  SECTION("lag") {
    sell_under("lag");
    client.wall += 999;
    CHECK(client.order(1)["code"] == -2013);
    CHECK(client.get("myTrades").empty());
    CHECK(client.holds("AB") == "10+0");
    client.wall += 1;
  }
  SECTION("clock") {
    CHECK(sell_under("clock")["code"] == -1021);
    const Json time = parse_json(client.send("GET", "time").body);
    CHECK(time["serverTime"] == 5001);
    client.clock_error = time["replay"]["wallTime"].get<Millis>() - client.wall;
    CHECK(client.market("SELL", "quantity=1")["status"] == "FILLED");
    client.account.clear_faults();
    client.clock_error = 0;
  }
  CHECK(client.holds("AB") == held);
}

TEST_CASE("simulated faults of matching") {
  SimCustomer client;
  const auto executed = [&](int id) {
    return SimCustomer::amount(client.order(id)["executedQty"]);
  };
  const auto is_part = [](const Decimal& part) {
    return part > Decimal() && part < Decimal::from(2);
  };
  SECTION("cancel_race") {
    client.account.inject("cancel_race", 2);
    client.limit("SELL", "quantity=2&price=110");
    client.stop();
    CHECK(client.cancel("orderId=1")["code"] == -2011);
    CHECK(client.cancel("orderId=2")["code"] == -2011);
    CHECK(client.holds("USDT") == "1419.38+0");
  }
  SECTION("split_fill") {
    client.account.inject("split_fill");
    CHECK(client.market("SELL", "quantity=2")["fills"].size() > 1);
    CHECK(client.holds("USDT") == "1199.6+0");
  }
  SECTION("partial_fill") {
    client.account.inject("partial_fill");
    client.oco();
    client.quote(111);
    CHECK(is_part(executed(2)));
    CHECK(client.order(1)["status"] == "EXPIRED");
    CHECK(client.holds("AB") == "8+" + (Decimal::from(2) - executed(2)).text());
    client.quote(111);
    CHECK(client.holds("USDT") == "1219.78+0");
  }
  SECTION("expire") {
    client.account.inject("expire");
    CHECK(client.market("SELL", "quantity=2")["status"] == "EXPIRED");
    CHECK(is_part(executed(1)));
    CHECK(client.holds("AB") == (Decimal::from(10) - executed(1)).text() + "+0");
  }
  SECTION("no_fill") {
    client.account.inject("no_fill");
    CHECK(client.market("SELL", "quantity=2")["expiryReason"] ==
          "EXECUTION_RULE_PRICE_RANGE_EXCEEDED");
    CHECK(client.holds("AB") == "10+0");
  }
  SECTION("stop_fails, stop_expires and venue_cancel") {
    const auto [fault, reason] = GENERATE(
        table<std::string, std::string>({{"stop_fails", "REJECTED"},
                                         {"stop_expires", "EXECUTION_RULE_PRICE_RANGE_EXCEEDED"},
                                         {"venue_cancel", "EXCHANGE_CANCELED"}}));
    client.account.inject(fault);
    client.oco();
    client.quote(90);
    CHECK(client.order(1)["expiryReason"] == reason);
    CHECK(client.order(2)["status"] == "EXPIRED");
    CHECK(client.holds("AB") == "10+0");
  }
}

TEST_CASE("simulated faults of the user stream") {
  const auto [fault, heard, cuts] = GENERATE(
      table<std::string, SimTexts, int>({{"drop_event", {"TRADE", "outboundAccountPosition"}, 0},
                                         {"cut_user_stream", {}, 1},
                                         {"shutdown", {"serverShutdown"}, 1},
                                         {"terminate", {"eventStreamTerminated"}, 0}}));
  SimCustomer client;
  client.subscribe();
  client.account.inject(fault);
  if (GENERATE(false, true)) client.quote(100);
  client.market("SELL", "quantity=1");
  CHECK(client.heard() == heard);
  CHECK(client.cuts == cuts);
}

TEST_CASE("under faults the simulated books add up, and one seed gives one history") {
  const auto history = [](std::uint32_t seed) {
    sim::AccountOptions options = sim_options();
    options.seed = seed;
    SimCustomer client(options);
    for (const char* fault : {"cancel_race", "split_fill", "partial_fill", "expire", "refuse_stop",
                              "stop_fails", "venue_cancel", "lag", "lost_reply"}) {
      client.account.set_fault(fault, 0.2);
    }
    for (int round = 0; round < 60; ++round) {
      client.wall += 1000;
      client.quote(100);
      client.market("BUY", "quantity=1.237");
      client.limit("BUY", "quantity=0.731&price=97.13");
      client.post("order", "side=BUY&type=STOP_LOSS&quantity=0.111&stopPrice=105");
      client.oco();
      client.quote(round % 3 == 0 ? 111.17 : 94.03);
      client.call("DELETE", "openOrders", "symbol=ABUSDT");
    }
    client.account.clear_faults();
    client.call("DELETE", "openOrders", "symbol=ABUSDT");

    std::map<std::string, Decimal> held = options.balances;
    const Json trades = client.get("myTrades", "limit=1000");
    for (const Json& trade : trades) {
      const Decimal sign = Decimal::from(trade["isBuyer"] == true ? 1 : -1);
      held["AB"] += sign * SimCustomer::amount(trade["qty"]);
      held["USDT"] -= sign * SimCustomer::amount(trade["quoteQty"]);
      held[trade["commissionAsset"]] -= SimCustomer::amount(trade["commission"]);
    }
    CHECK(trades.size() > 100);
    for (const auto& [asset, amount] : held) CHECK(client.holds(asset) == amount.text() + "+0");
    return to_text(trades);
  };
  const std::string first = history(1);
  CHECK(history(1) == first);
  CHECK(history(2) != first);
}

}  // namespace lockstep::test
