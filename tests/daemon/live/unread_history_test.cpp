// The venue's order history cannot be read at the start.
#include "daemon/live/adopting_fixture.hpp"

namespace lockstep::test {

TEST_CASE_METHOD(Adopting, "a position can be closed while the venue's history cannot be read") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  world->weather.stand_in = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.find("allOrders") == std::string::npos) return std::nullopt;
    return HttpResponse::json(400, R"({"code":-1020,"msg":"This operation is not supported."})");
  };
  restart();
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  world->wait(500);
  CHECK(deals() == "+-");
}

TEST_CASE_METHOD(Adopting, "without the history, close sells what a smaller stop covers") {
  begin_to_halve();
  take_backup();
  const bool was_repeated = GENERATE(true, false);
  if (was_repeated) quote(99.99, 12000);
  REQUIRE(deals() == (was_repeated ? "+-" : "+"));
  lose_requests("allOrders");
  restore();
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  quote(99.99, 12000);
  CHECK(held() == "0.499");
  // The next start finds nothing new, and must not forget the doubt.
  world->weather = {};
  restart();
  CHECK_THAT(venue_orders(), Catch::Matchers::EndsWith("MARKET SELL 0.5 FILLED"));
  CHECK_THAT(join(world->engine().entry_blocks()), has("0.499 AAA of the position"));
  if (was_repeated) {
    world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(49.84511499)});
  } else {
    world->instruct({Instruction::Kind::resume});
  }
  quote(99.99);
  CHECK(held() == "0");
  CHECK(deals() == "+--");
}

TEST_CASE_METHOD(Adopting, "coins are doubted only until the history shows that none were sold") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  die_unanswered({.add = true, .stop = 90});
  const std::string sale = GENERATE("", "type=MARKET", "type=LIMIT_MAKER&price=110");
  const bool is_sold = !sale.empty();
  come_back([&](SimulatedDaemon& /*daemon*/) {
    if (is_sold) world->by_hand("POST", "order?symbol=AAAUSDT&side=SELL&quantity=0.999&" + sale);
    lose_requests("allOrders");
  });
  quote(99.99, 12000);
  REQUIRE(doubted() == "0.999");
  world->weather = {};
  quote(99.99, 4000);
  CHECK(doubted() == (is_sold ? "0.999" : "0"));
  CHECK_THAT(venue_orders(),
             has(is_sold ? "STOP_LOSS SELL 0.999 NEW" : "STOP_LOSS SELL 1.998 NEW"));
}

TEST_CASE_METHOD(Adopting, "an addition that the backup lacks is not passed over in silence") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  take_backup();
  die_unanswered({.add = true, .stop = 90});
  const bool is_listed = GENERATE(true, false);
  lose_requests(is_listed ? "myTrades" : "allOrders");
  restore();
  world->instruct({Instruction::Kind::resume});
  quote(99.99, 12000);
  world->weather = {};
  quote(99.99, 4000);
  CHECK(held() == (is_listed ? "1.998" : "0.999"));
  CHECK(world->engine().state().controls.other_daemon.empty() == is_listed);
}

TEST_CASE_METHOD(Adopting, "without the history, what a limit entry bought unseen is doubted") {
  begin_to_fill();
  come_back([&](SimulatedDaemon& /*daemon*/) {
    quote(98.5);
    lose_requests("allOrders");
  });
  quote(99.99, 12000);
  CHECK(doubted() != "0");
  CHECK_THAT(venue_orders(), !has("SELL 1.008"));
  world->weather = {};
  quote(99.99, 4000);
  CHECK_THAT(venue_orders(), Catch::Matchers::EndsWith("STOP_LOSS SELL 1.008 NEW at 90"));
}

TEST_CASE_METHOD(Adopting, "without the history, a stop that ends beside an entry is put back") {
  begin_to_fill();
  const double covered = record().stops.at(0).quantity;
  come_back([&](SimulatedDaemon& /*daemon*/) { lose_requests("allOrders"); });
  quote(99.99, 12000);
  const bool ends_entry_too = GENERATE(true, false);
  world->by_hand("DELETE",
                 ends_entry_too ? "openOrders?symbol=AAAUSDT" : "order?symbol=AAAUSDT&orderId=2");
  quote(99.99, 4000);
  CHECK(doubted() == "0");
  REQUIRE(record().stops.size() == 1);
  CHECK(record().stops.front().quantity == covered);
}

TEST_CASE_METHOD(Adopting, "without the history, an addition that had no stop yet is doubted") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  world->weather.stand_in = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.method != "DELETE") return std::nullopt;
    return HttpResponse{502, "<html>"};
  };
  signal({.add = true, .stop = 90});
  REQUIRE(held() == "1.998");
  come_back([&](SimulatedDaemon& /*daemon*/) {
    sell_by_hand("0.999");
    lose_requests("allOrders");
  });
  quote(99.99, 12000);
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  quote(99.99, 12000);
  CHECK_THAT(venue_orders(), !has("SELL 1.998"));
  CHECK(deals() == "++--");
  CHECK(doubted() == "0.999");
}

TEST_CASE_METHOD(Adopting, "without the history, close follows a partial exit that was made") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  die_unanswered({.halve = true, .stop = 90});
  REQUIRE(count("orders WHERE working AND role = 'exit'") == 1);
  lose_requests("allOrders");
  world->start();
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  quote(99.99, 15000);
  CHECK(held() == "0");
  CHECK(deals() == "+--");
  check_books();
}

}  // namespace lockstep::test
