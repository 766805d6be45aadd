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
  // As the engine does, it places the order when it is offered a quote.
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

}  // namespace lockstep::test
