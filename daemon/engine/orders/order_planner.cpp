#include "daemon/engine/orders/order_planner.hpp"

#include <algorithm>

namespace lockstep::engine {

void OrderPlanner::update_entry(int pair) {
  const Plan& plan = plans_[pair];
  const Order* const entry = orders_.working(pair, OrderRole::entry);
  if (entry == nullptr || !is_resting(entry->state) || plan.entry.placed ||
      refusals_[pair].cancel_refused || (markets_[pair].catching_up && !broker_.keeps_account)) {
    return;
  }
  // An expired limit entry is kept open while what it has bought is too little to sell.
  const auto& position = portfolio_.position(pair);
  const bool would_strand = position && position->id() == entry->ticket.id &&
                            entry->ticket.is_limit && !plan.exit && !stops_.passed(pair) &&
                            controls_.draining() != Draining::for_good && controls_.allows(pair) &&
                            filters_.coverable(pair, position->quantity()).is_zero();
  if (!would_strand) orders_.cancel(*entry);
}

void OrderPlanner::update_exits(int pair) {
  put_exit_first(pair);
  // A liquidation can overtake an exit, and a paper broker fills whatever it has been given.
  if (const Order* const overtaken = orders_.working(pair, OrderRole::exit);
      broker_.guarantees_fills && overtaken != nullptr && is_resting(overtaken->state) &&
      portfolio_.quantity(pair).is_zero()) {
    orders_.cancel(*overtaken);
  }
  if (exits_must_wait(pair)) return;
  unread_.doubt_uncovered_coins(pair);
  // `present` is the part of the position that is known to be still in the account.
  const Decimal held = portfolio_.quantity(pair);
  const Decimal sold_by_hand = controls_.sold_by_hand(pair);
  const Decimal present = std::min(
      held - sold_by_hand, std::max(held - reconciler_.missing(pair), orders_.committed(pair)));
  const Decimal kept = quantity_to_keep(pair, present);

  if (kept == present && kept > Decimal() && sold_by_hand.is_zero()) {
    // A stop that is filling is left to finish, and so is an order that could not be placed again.
    const Order* const stop = orders_.working(pair, OrderRole::stop);
    if ((stop != nullptr && stop->filled > Decimal()) || filters_.coverable(pair, kept).is_zero())
      return;
  }
  // The exit waits until the stop and the target cover only the rest, or too much might be closed.
  const Order* const exit = orders_.working(pair, OrderRole::exit);
  const Decimal unsold = exit == nullptr ? kept : std::min(kept, present - exit->remaining());
  if (!stops_.keep_resting(pair, filters_.coverable(pair, unsold)) || exit != nullptr) return;
  if (const Decimal sold = filters_.sellable(pair, present - kept); sold > Decimal()) {
    // A sale in place of a passed stop or target takes that level's role.
    const OrderRole role = plans_[pair].leaves_whole()
                               ? OrderRole::exit
                               : stops_.passed(pair).value_or(OrderRole::exit);
    orders_.place(pair, role, sold, Decimal());
  }
}

Decimal OrderPlanner::quantity_to_keep(int pair, const Decimal& present) const {
  if (refusals_[pair].exit_refused || (broker_.enforces_rules && markets_[pair].is_closed))
    return present;
  if (stops_.passed(pair)) return {};
  const Plan& plan = plans_[pair];
  if (!plan.exit || stops_.would_strand_rest(pair)) return present;
  return std::min(present, Decimal::from(plan.keep));
}

bool OrderPlanner::exits_must_wait(int pair) const {
  const bool must_hear_first = std::ranges::any_of(orders_.working(pair), [](const Order* order) {
    if (order == nullptr) return false;
    const OrderTicket& ticket = order->ticket;
    if (ticket.role == OrderRole::entry) return ticket.at_market() && order->filled > Decimal();
    return !is_resting(order->state) || (ticket.role != OrderRole::exit && ticket.at_market());
  });
  if (must_hear_first || !markets_[pair].listing.trades()) return true;
  const Order* const exit = orders_.working(pair, OrderRole::exit);
  if (exit != nullptr && unread_.follows(*exit)) return true;
  // Orders wait for fresh market data, except where coins at a real venue have no stop on them.
  const auto& position = portfolio_.position(pair);
  return markets_[pair].catching_up && position &&
         (!broker_.keeps_account ||
          orders_.committed(pair) >= filters_.sellable(pair, position->quantity()));
}

void OrderPlanner::put_exit_first(int pair) {
  const bool leaves = plans_[pair].leaves_whole() || stops_.passed(pair);
  if (!broker_.enforces_rules || !leaves || refusals_[pair].exit_refused) return;
  // An exit that can only reduce the position need not wait to hear whether the venue has the stop.
  if (const Order* const stop = orders_.working(pair, OrderRole::stop);
      broker_.exits_only_reduce && stop != nullptr && !stop->ticket.at_market() &&
      stop->state == OrderState::unknown) {
    orders_.send(Request::Kind::retire, *stop);
  }
  // Moving a level may be waiting for room in the venue's order limit, and an exit needs less room.
  for (const OrderRole role : {OrderRole::stop, OrderRole::target}) {
    const Order* const order = orders_.working(pair, role);
    if (order == nullptr || order->state != OrderState::cancelling ||
        order->ticket.successors.levels == 0) {
      continue;
    }
    orders_.set_successors(*order, {.exit = true});
    orders_.send(Request::Kind::cancel, *order);
  }
}

void OrderPlanner::hurry_history(int pair) {
  const Order* const stop = orders_.working(pair, OrderRole::stop);
  if (stop != nullptr && plans_[pair].leaves_whole()) orders_.send(Request::Kind::hurry, *stop);
}

void OrderPlanner::resend(const StopNotFound& lost) {
  const Order& stop = orders_.get(lost.order);
  const int pair = stop.ticket.pair;
  // After a sale by hand, the coins may no longer be the position's.
  if (stop.state != OrderState::unknown || !controls_.sold_by_hand(pair).is_zero() ||
      !reconciler_.missing(pair).is_zero()) {
    return;
  }
  const Order* const target = orders_.working(pair, OrderRole::target);
  const bool is_target_lost = target != nullptr && target->ticket.venue_id.empty();
  orders_.send(Request::Kind::place, stop, is_target_lost ? target : nullptr);
}

}  // namespace lockstep::engine
