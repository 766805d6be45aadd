#include "daemon/engine/reconciliation/hand_sales.hpp"

#include <algorithm>

namespace lockstep::engine {

std::string HandSales::accept(int pair, const Instruction& instruction) {
  const std::string& name = markets_.name(pair);
  if (markets_.account().on_margin()) {
    throw InputError("on a margin account, what is closed by hand is booked by itself");
  }
  if (!portfolio_.position(pair) || portfolio_.side(pair) < 0)
    throw InputError("{} has no long position", name);
  const Decimal missing = reconciler_.missing(pair);
  const Decimal quantity =
      instruction.quantity.value_or(missing.is_zero() ? portfolio_.quantity(pair) : missing);
  check(pair, quantity, instruction);
  Controls controls = controls_.get();
  const HandSale sale{quantity.text(), instruction.proceeds.text()};
  if (!controls.hand_sales.emplace(name, sale).second) {
    throw InputError(
        "a sale of {} has been accepted already, and waits for its stop to be cancelled", name);
  }
  controls_.set(controls);
  return fmt::format("the sale of {} of {} for {}", sale.quantity, name, sale.proceeds);
}

/// A booked sale cannot be taken back, so a slip of the hand is caught here.
void HandSales::check(int pair, const Decimal& quantity, const Instruction& instruction) const {
  const LivePosition& position = *portfolio_.position(pair);
  if (quantity <= Decimal() || quantity > position.quantity()) {
    throw InputError("the position in {} is {}, so {} cannot have been sold", markets_.name(pair),
                     position.quantity().text(), quantity.text());
  }
  if (const OrderMismatch* const mismatch = reconciler_.mismatch_in(pair))
    throw InputError("the sale cannot be booked, because {}", mismatch->text);
  constexpr double leeway = 1.25;
  const double price = instruction.proceeds.to_double() / quantity.to_double();
  const double bought_at = position.trip().held.entry_price;
  const double bid = markets_[pair].bid;
  if (!instruction.force &&
      (price * leeway < std::min(bought_at, bid) || price > leeway * std::max(bought_at, bid))) {
    throw InputError(
        "{} for {} is a price of {:.8g}, but the position was bought at {:.8g} and the market is "
        "at {:.8g}; give all that the sale brought in or, if that is right, add --force",
        instruction.proceeds.text(), quantity.text(), price, bought_at, bid);
  }
}

bool HandSales::book_if_ready(int pair) {
  const Decimal quantity = controls_.sold_by_hand(pair);
  if (quantity.is_zero()) return false;
  const Decimal held = portfolio_.quantity(pair);
  if (quantity <= held && (orders_.working(pair, OrderRole::exit) != nullptr ||
                           quantity > held - orders_.committed(pair))) {
    return false;
  }

  const std::string& name = markets_.name(pair);
  Controls controls = controls_.get();
  const Decimal proceeds =
      Decimal::parse(controls.hand_sales.extract(name).mapped().proceeds).value();
  controls.doubted_coins.erase(name);
  controls_.set(controls);
  if (quantity > held) {
    outbox_.note(
        "operator",
        name + ": the sale by hand is not booked, because the daemon's own order sold first", true);
    return false;
  }
  reconciler_.on_sold_by_hand(pair, quantity);
  book(pair, quantity, proceeds, markets_.candle(), "booked by an operator, and never sent");
  return true;
}

void HandSales::book(int pair, const Decimal& quantity, const Decimal& proceeds, Millis time,
                     const std::string& note) {
  if (filters_.sellable(pair, portfolio_.quantity(pair) - quantity).is_zero())
    plans_.leave_whole(pair, operators_tag);
  const OrderId order =
      orders_.add_unsent(pair, OrderRole::exit, quantity, Decimal(), sale_by_hand, note);
  booker_.book(Fill{.order = order,
                    .venue_id = "by hand",
                    .time = std::max(time, portfolio_.position(pair)->trip().last_fill_time),
                    .quantity = quantity,
                    .price = Decimal::from(proceeds.to_double() / quantity.to_double()),
                    .stated_value = proceeds});
}

}  // namespace lockstep::engine
