#include "exchange/paper/paper_broker.hpp"

#include <utility>

#include "support/catch.hpp"
#include "support/rough.hpp"

namespace lockstep::test {

TEST_CASE(
    "on quotes, an order that rested fills at its price, and one that crosses at the market") {
  const auto [role, before, after, price, fee] =
      GENERATE(table<OrderRole, double, double, std::string, std::string>({
          {OrderRole::target, 99, 110, "100", "0"},
          {OrderRole::target, 109, 110, "110", "1.1"},
          {OrderRole::entry, 101, 90, "100", "0"},
          {OrderRole::entry, 90, 80, "90", "0.9"},
      }));
  OrderTicket order{1, "a", 0, role, Decimal::from(1), Decimal::from(100), hour(0)};
  order.is_limit = true;
  std::vector<Fill> fills;
  bool is_placed = false;
  // As the engine does, the test places the order when it hears the first quote.
  PaperBroker broker(PaperFills::quotes, {.maker_fee = 0, .taker_fee = 0.01}, {Instrument{}},
                     [&](const BrokerEvent& event) {
                       if (const auto* fill = std::get_if<Fill>(&event)) fills.push_back(*fill);
                       if (!std::exchange(is_placed, true)) broker.place(order);
                     });
  for (const double quoted : {before, after}) broker.observe(Quote{0, quoted, quoted, hour(0)});
  REQUIRE(fills.size() == 1);
  CHECK(fills[0].price.text() == price);
  CHECK(fills[0].fee.text() == fee);
}

TEST_CASE("by candle, all pairs take each step before any takes the next") {
  std::string events;
  const auto note = [&](const BrokerEvent& event) {
    if (const auto* fill = std::get_if<Fill>(&event))
      events += fill->venue_id + " at " + fill->price.text() + "; ";
    if (std::holds_alternative<PriceRanges>(event)) events += "margin; ";
  };
  PaperBroker broker(PaperFills::candle, {.slippage = 0}, std::vector<Instrument>(4), note);
  OrderId id = 0;
  const auto place = [&](const char* name, int pair, OrderRole role, double price, bool is_limit) {
    broker.place(
        {++id, name, pair, role, Decimal::from(1), Decimal::from(price), hour(0), 1, is_limit});
  };
  place("addition", 0, OrderRole::entry, 97, true);
  place("stop", 0, OrderRole::stop, 95, false);
  place("target", 0, OrderRole::target, 105, true);
  place("entry", 1, OrderRole::entry, 99, false);
  place("gap", 2, OrderRole::stop, 101, false);
  place("exit", 3, OrderRole::exit, 0, false);

  // The candle reaches both of the first pair's levels, so its stop wins.
  const Candle candle{hour(1), 100, 110, 90, 100};
  broker.observe(Bar{hour(1), {candle, candle, candle, candle}});
  CHECK(events ==
        "paper-gap at 100; paper-exit at 100; paper-entry at 100; margin; paper-addition at 97; "
        "paper-stop at 95; ");
}

}  // namespace lockstep::test
