#include "daemon/engine/portfolio/fill_booker.hpp"

#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

namespace lockstep::engine {
namespace {

/// How an exit that the daemon did not order is journalled and reported.
struct UnorderedExit {
  const char* tag;
  const char* notice_kind;
  const char* how;
};

UnorderedExit unordered_exit(VenueExit::By by) {
  switch (by) {
    case VenueExit::By::closeout:
      return {margin_closeout, "risk", "was closed at the venue, for lack of margin"};
    case VenueExit::By::liquidation:
      return {venue_liquidation, "risk", "was liquidated, for lack of margin"};
    case VenueExit::By::deleveraging:
      return {venue_deleveraging, "risk", "was closed by the venue's automatic deleveraging"};
    case VenueExit::By::delisting:
      return {venue_delisting, "risk", "was settled by the venue, which has delisted the pair"};
    default:
      return {sale_by_hand, "operator", "was closed at the venue, and not by the daemon"};
  }
}

}  // namespace

bool FillBooker::book(const Fill& fill) {
  const Order& order = orders_.get(fill.order);
  if (order.fill_ids.contains(fill.venue_id)) return false;
  const int pair = order.ticket.pair;
  const auto& position = portfolio_.position(pair);
  if (fill.quantity > order.remaining() ||
      order.position != (position ? position->id() : order.ticket.id)) {
    throw std::logic_error(
        fmt::format("fill {} does not fit order {}", fill.venue_id, order.ticket.client_id));
  }
  // A real fill may be learnt of long after it happened, so only a paper one tells the time.
  if (!broker_.keeps_account) markets_.set_candle(fill.time);
  refusals_.on_fill(pair);
  orders_.add_fill(order, fill);

  const bool opens = !position;
  if (opens) {
    markets_.set_price(pair, fill.price.to_double());
    portfolio_.open(order, fill.price.to_double());
  }
  const Decimal held_before = portfolio_.quantity(pair);
  portfolio_.book(order, fill);
  unread_.on_fill(order, portfolio_.quantity(pair) - held_before);
  plans_.set(pair,
             order.ticket.role == OrderRole::entry ? after_entry(order, opens) : after_exit(order));
  return true;
}

void FillBooker::book(const VenueExit& exit) {
  using By = VenueExit::By;
  if (exit.pair >= markets_.count() || !portfolio_.position(exit.pair)) {
    throw std::logic_error(
        fmt::format("fill {} closes a position that is not held", exit.fill.venue_id));
  }
  OrderRole role = OrderRole::exit;
  if (exit.by == By::stop) role = OrderRole::stop;
  if (exit.by == By::target) role = OrderRole::target;
  std::string tag;
  if (role == OrderRole::exit) {
    const UnorderedExit kind = unordered_exit(exit.by);
    tag = kind.tag;
    outbox_.note(
        kind.notice_kind,
        fmt::format("{}: {} {}", markets_.name(exit.pair), exit.fill.quantity.text(), kind.how),
        true);
  }
  Fill fill = exit.fill;
  if (fill.price.is_zero() && fill.realized) {
    const auto& held = portfolio_.position(exit.pair)->trip().held;
    const double gain = fill.realized->to_double() / fill.quantity.to_double();
    fill.price = Decimal::from(std::round((held.entry_price + held.side * gain) * 1e8) / 1e8);
  }
  fill.order = orders_.add_unsent(exit.pair, role, fill.quantity, exit.level, std::move(tag),
                                  "made at the venue, and never sent");
  book(fill);
}

Plan FillBooker::after_entry(const Order& order, bool opened) const {
  const OrderTicket& ticket = order.ticket;
  const RoundTrip& trip = portfolio_.position(ticket.pair)->trip();
  Plan plan = plans_[ticket.pair];
  // From the first close on, the levels are the strategy's.
  const bool is_new = opened || trip.trade.entry_time > markets_.last_bar();
  if (order.position == ticket.id && is_new) {
    // The plan may have let go of an entry that filled while it was being cancelled.
    Entry entry = plan.entry;
    entry.side = ticket.side;
    plan.levels = markets_.rules(ticket.pair).first_levels(entry, trip.held.entry_price);
    // The plan may even hold a later signal by now, whose levels are not this order's.
    if (entry.signal_time != order.signal_time && !ticket.stop.is_zero())
      plan.levels = {ticket.stop.to_double()};
    // By the candle rules, a limit entry's target waits for the next candle.
    if (ticket.is_limit && broker_.fills_by_candle) plan.levels.target = 0;
  }
  if (order.state == OrderState::filled && plan.entry.placed) plan.drop_entry();
  return plan;
}

Plan FillBooker::after_exit(const Order& order) const {
  Plan plan = plans_[order.ticket.pair];
  if (order.ticket.role == OrderRole::exit) return plan;
  // A level was reached, so nothing is to be kept, and nothing more bought.
  if (order.state == OrderState::filled) plan.leave_whole(plan.exit ? plan.exit_tag : -1);
  if (plan.entry.placed) plan.drop_entry();
  return plan;
}

}  // namespace lockstep::engine
