#include <random>
#include <set>

#include "support/servers/usdm_customer.hpp"

namespace lockstep::test {

TEST_CASE("a USD-M error that says an order failed is true, and an unknown outcome goes either way",
          "[usdm]") {
  const auto replies = [](const char* fault, const std::string& position) {
    UsdmCustomer client;
    client.account.set_fault(fault, 1);
    std::set<std::string> seen;
    for (int count = 0; count < 40; ++count) {
      const std::string message = client.market("BUY", "quantity=1")["msg"];
      seen.insert(fmt::format("{} {}", client.last_reply.status, message.substr(0, 13)));
    }
    CHECK(client.position() == position);
    return seen;
  };
  const std::set<std::string> unknown{"400 Timeout waiti", "408 Timeout waiti", "503 An unexpected",
                                      "503 Unknown error"};
  CHECK(replies("server_error", "40") == unknown);
  std::set<std::string> failed = replies("unavailable", "none");
  CHECK((failed.erase("503 Service Unava") == 1 && failed.erase("503 Internal erro") == 1));
  CHECK((!failed.empty() && std::ranges::includes(unknown, failed)));
}

TEST_CASE("an overloaded USD-M venue still takes exits and cancellations", "[usdm]") {
  UsdmCustomer client;
  client.market("BUY", "quantity=2");
  client.account.set_fault("overload", 1);
  CHECK(client.market("BUY", "quantity=1")["code"] == -1008);
  CHECK(client.stop()["algoId"] == 1);
  CHECK(client.remove("algoOrder", "algoId=1")["code"] == "200");
  CHECK(client.market("SELL", "quantity=2&reduceOnly=true")["status"] == "FILLED");
}

TEST_CASE("a USD-M stop can be unfindable, rejected, unfilled or too quick to cancel", "[usdm]") {
  UsdmCustomer client;
  client.market("BUY", "quantity=2");
  client.stop();
  client.subscribe();
  SECTION("stop_not_found") {
    client.account.inject("stop_not_found", 2);
    CHECK(client.algo(1)["code"] == -2013);
    CHECK(client.remove("algoOrder", "algoId=1")["code"] == -2011);
    CHECK(client.get("openAlgoOrders").size() == 1);
  }
  SECTION("stop_fails") {
    client.account.inject("stop_fails");
    client.price(95);
    CHECK(client.heard() == SimTexts{"algo TRIGGERING", "algo REJECTED"});
    CHECK(client.position() == "2");
  }
  SECTION("stop_expires") {
    client.account.inject("stop_expires");
    client.price(95);
    CHECK(
        (client.algo(1)["algoStatus"] == "FINISHED" && plain(client.algo(1)["actualQty"]) == "0"));
    CHECK(client.position() == "2");
  }
  SECTION("expire") {
    client.account.inject("expire");
    client.price(95);
    const double sold = std::stod(plain(client.algo(1)["actualQty"]));
    CHECK((sold > 0 && sold < 2 && std::stod(client.position()) == about(2 - sold)));
  }
  SECTION("cancel_race") {
    client.account.inject("cancel_race");
    CHECK(client.remove("algoOrder", "algoId=1")["code"] == -2011);
    CHECK(client.position() == "none");
  }
}

TEST_CASE(
    "late funding is posted after its position has closed, and dated just after its settlement",
    "[usdm]") {
  UsdmCustomer client(usdm_options(1000, 0));
  client.isolate(10);
  client.market("BUY", "quantity=2");
  client.account.inject("late_funding");
  const Millis settled = client.market_time;
  client.account.settle_funding(0, {settled, 0.001});
  client.price(101);
  client.market("SELL", "quantity=3");
  CHECK(client.incomes() == SimTexts{"REALIZED_PNL 2"});
  client.market_time += millis_per_minute;
  client.price(101);
  CHECK(client.incomes() == SimTexts{"REALIZED_PNL 2", "FUNDING_FEE -0.2"});
  CHECK(client.get("income")[1]["time"] == settled + 5000);
  CHECK(client.position("isolatedWallet") == "10.1");
}

TEST_CASE("USD-M events can be lost, late or repeated, and queries can lag", "[usdm]") {
  UsdmCustomer client;
  client.subscribe();
  const auto heard_with = [&](const char* fault) {
    client.account.inject(fault);
    client.market("BUY", "quantity=1");
    client.wall += 3000;
    client.price(100);
    return client.heard();
  };
  CHECK(heard_with("drop_event") == SimTexts{"TRADE"});
  CHECK(heard_with("late_event") == SimTexts{"TRADE", "NEW"});
  CHECK(heard_with("repeat_event") == SimTexts{"NEW", "TRADE", "NEW"});

  client.account.inject("lag");
  client.account.inject("late_event");
  client.market("BUY", "quantity=1");
  CHECK((client.position() == "3" && client.get("order", "orderId=4")["code"] == -2013));
  client.account.receive(client.connection, R"({"method":"REPLAY_SYNC","id":1})");
  CHECK(client.heard() == SimTexts{"TRADE", "NEW", "replaySync"});
  client.wall += 1000;
  CHECK(client.position() == "4");

  CHECK(heard_with("key_expires") == SimTexts{"listenKeyExpired"});
  client.subscribe();
  CHECK(heard_with("silent_stream").empty());
  CHECK((heard_with("cut_user_stream").empty() && client.cuts == 1));
}

TEST_CASE("a venue refuses the faults that it does not have", "[usdm]") {
  CHECK_THROWS_WITH(UsdmCustomer().account.inject("terminate"), has("has no fault"));
  CHECK_THROWS_WITH(SimCustomer().account.inject("late_funding"), has("has no fault"));
}

TEST_CASE("under any orders and faults, a USD-M wallet equals the cash flow of its trades",
          "[usdm]") {
  const unsigned seed = GENERATE(range(0U, 10U));
  sim::AccountOptions options = usdm_options();
  options.seed = seed;
  UsdmCustomer client(options);
  if (seed % 2 == 0) client.isolate(25);
  for (const char* fault :
       {"split_fill", "partial_fill", "expire", "late_funding", "deleverage", "venue_cancel"}) {
    client.account.set_fault(fault, 0.1);
  }
  std::mt19937 random(seed);
  int cents = 10'000;
  for (int turn = 0; turn < 150; ++turn) {
    client.wall += millis_per_second;
    const std::string side = random() % 2 == 0 ? "BUY" : "SELL";
    const double quantity = static_cast<double>(100 + random() % 9000) / 1000;
    const std::string size = fmt::format("quantity={}&reduceOnly={}", quantity, random() % 2 == 0);
    const double near = (cents + static_cast<int>(random() % 400) - 200) / 100.0;
    if (turn % 3 == 0) client.market(side, size);
    if (turn % 3 == 1) client.limit(side, fmt::format("{}&price={}", size, near));
    if (turn % 3 == 2) client.stop(fmt::format("{}&triggerPrice={}", size, near));
    cents += static_cast<int>(random() % 600) - 300;
    client.price(cents / 100.0);
    if (turn % 8 == 0) client.account.settle_funding(0, {client.market_time, 0.0003});
  }
  client.account.clear_faults();

  namespace usdm = sim::binance::usdm;
  const usdm::History& records = client.account.records();
  Decimal cash = records.holdings.positions[0].cost;
  Decimal coins;
  REQUIRE(records.pairs[0].trades.size() > 20);
  for (const usdm::Trade& trade : records.pairs[0].trades) {
    const Decimal bought =
        trade.side == sim::binance::Side::buy ? trade.quantity : Decimal() - trade.quantity;
    coins += bought;
    cash -= bought * trade.price + trade.fee;
    CHECK((!trade.reduce_only || trade.opened.is_zero()));
  }
  Decimal incomes;
  for (const usdm::Income& income : records.incomes) {
    incomes += income.amount;
    if (!income.trade) cash += income.amount;
  }
  CHECK(coins.text() == records.holdings.positions[0].amount.text());
  CHECK(incomes.text() == records.holdings.wallet.text());
  // A bankruptcy price is off the tick, so its value is cut to eight decimals.
  CHECK(cash.to_double() == Approx(incomes.to_double()).epsilon(0).margin(1e-6));
}

}  // namespace lockstep::test
