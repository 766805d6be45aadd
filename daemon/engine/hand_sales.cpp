// The part of the engine that books what an operator has sold outside the daemon.
#include <algorithm>

#include "daemon/engine/engine.hpp"

namespace lockstep {

std::string Engine::accept_sale(int pair, const Instruction& instruction) {
  const PairState& own = state_.pairs[pair];
  Working& working = working_[pair];
  const std::string& name = settings_.pairs[pair];
  if (settings_.terms.on_margin()) {
    throw InputError("on a margin account, what is closed by hand is booked by itself");
  }
  if (!own.holding || own.holding->trip().held.side < 0)
    throw InputError("{} has no long position", name);
  const Decimal held = own.holding->quantity();
  const Decimal quantity =
      instruction.quantity.value_or(missing(pair).is_zero() ? held : missing(pair));
  check_sale(pair, quantity, instruction);
  Controls controls = state_.controls;
  const std::string sale = fmt::format("the sale of {} of {} for {}", quantity.text(), name,
                                       instruction.proceeds.text());
  if (!controls.hand_sales.emplace(name, HandSale{quantity.text(), instruction.proceeds.text()})
           .second) {
    throw InputError(
        "a sale of {} has been accepted already, and waits for its stop to be cancelled", name);
  }
  set_controls(controls);
  forgive(pair);
  working.catching_up = false;
  converge(pair);
  return state_.controls.hand_sales.contains(name)
             ? sale + " will be booked once its stop and target are cancelled"
             : "booked " + sale;
}

/// A booked sale cannot be taken back, so a slip of the hand is caught here.
void Engine::check_sale(int pair, const Decimal& quantity, const Instruction& instruction) const {
  const LivePosition& holding = *state_.pairs[pair].holding;
  const Working& working = working_[pair];
  if (quantity <= Decimal() || quantity > holding.quantity()) {
    throw InputError("the position in {} is {}, so {} cannot have been sold", settings_.pairs[pair],
                     holding.quantity().text(), quantity.text());
  }
  for (const std::string& mismatch : mismatched_orders_) {
    const bool is_ours = std::ranges::any_of(working.by_role, [&](const Order* order) {
      return order != nullptr && mismatch.find(order->ticket.client_id) != std::string::npos;
    });
    if (is_ours) throw InputError("the sale cannot be booked, because {}", mismatch);
  }
  constexpr double leeway = 1.25;
  const double price = instruction.proceeds.to_double() / quantity.to_double();
  const double bought_at = holding.trip().held.entry_price;
  if (!instruction.force && (price * leeway < std::min(bought_at, working.bid) ||
                             price > leeway * std::max(bought_at, working.bid))) {
    throw InputError(
        "{} for {} is a price of {:.8g}, but the position was bought at {:.8g} and the market is "
        "at {:.8g}; give all that the sale brought in or, if that is right, add --force",
        instruction.proceeds.text(), quantity.text(), price, bought_at, working.bid);
  }
}

Decimal Engine::sold_by_hand(int pair) const {
  const auto sale = state_.controls.hand_sales.find(settings_.pairs[pair]);
  return sale == state_.controls.hand_sales.end() ? Decimal()
                                                  : Decimal::parse(sale->second.quantity).value();
}

void Engine::book_hand_sale(int pair) {
  const Decimal quantity = sold_by_hand(pair);
  if (quantity.is_zero()) return;
  const PairState& own = state_.pairs[pair];
  Working& working = working_[pair];
  const Decimal held = own.holding ? own.holding->quantity() : Decimal();
  if (quantity <= held &&
      (working[OrderRole::exit] != nullptr || quantity > held - working.committed()))
    return;

  Controls controls = state_.controls;
  const Decimal proceeds =
      Decimal::parse(controls.hand_sales.extract(settings_.pairs[pair]).mapped().proceeds).value();
  controls.doubted_coins.erase(settings_.pairs[pair]);
  set_controls(controls);
  if (quantity > held) {
    note("operator",
         settings_.pairs[pair] +
             ": the sale by hand is not booked, because the daemon's own order sold first",
         true);
    return;
  }
  working.lacking = std::max(Decimal(), working.lacking - quantity);
  book_sale(pair, quantity, proceeds, candle_, "booked by an operator, and never sent");
  update_differences();
}

void Engine::book_sale(int pair, const Decimal& quantity, const Decimal& proceeds, Millis time,
                       const char* note) {
  const PairState& own = state_.pairs[pair];
  if (sellable(pair, own.holding->quantity() - quantity).is_zero()) {
    Plan plan = own.plan;
    plan.leave_whole(operators_tag);
    set_plan(pair, plan);
  }
  Order& order = create(pair, OrderRole::exit, quantity, Decimal());
  order.tag = sale_by_hand;
  apply(order, OrderEvent::placed, note);
  handle(Fill{.order = order.ticket.id,
              .venue_id = "by hand",
              .time = std::max(time, own.holding->trip().last_fill_time),
              .quantity = quantity,
              .price = Decimal::from(proceeds.to_double() / quantity.to_double()),
              .stated_value = proceeds});
}

}  // namespace lockstep
