// The part of the engine that moves a pair's orders toward its plan.
#include <algorithm>
#include <utility>

#include "daemon/engine/engine.hpp"

namespace lockstep {
namespace {

bool covers(const Order* order, double level, const Decimal& quantity) {
  if (order == nullptr) return level == 0;
  return level > 0 && order->ticket.price == Decimal::from(level) && order->remaining() == quantity;
}

/// A level that the strategy has dropped must go at the venue. Any other is about to be replaced,
/// or ends with its position.
Request::Kind withdrawal_of(double level, const Plan& plan, const Decimal& covered) {
  const bool leaves = covered <= Decimal() || plan.leaves_whole();
  return level == 0 && !leaves ? Request::Kind::cancel : Request::Kind::retire;
}

}  // namespace

Decimal Engine::Working::committed() const {
  const auto remaining = [&](OrderRole role) {
    return (*this)[role] == nullptr ? Decimal() : (*this)[role]->remaining();
  };
  return remaining(OrderRole::exit) +
         std::max(remaining(OrderRole::stop), remaining(OrderRole::target));
}

void Engine::converge(int pair) {
  // A rest that is too little to sell now may have been sold by an order that the journal lacks.
  if (working_[pair].awaits_history && !is_posting_) {
    const Order* const stop = working_[pair][OrderRole::stop];
    if (stop != nullptr && state_.pairs[pair].plan.leaves_whole())
      actions_.requests.push_back({Request::Kind::hurry, stop->ticket});
    return;
  }
  if (!working_[pair].awaits_history) book_hand_sale(pair);
  close_if_done(pair);
  if (is_posting_) return;
  converge_entry(pair);
  converge_exits(pair);
}

void Engine::converge_entry(int pair) {
  Working& working = working_[pair];
  const PairState& own = state_.pairs[pair];
  Order* const entry = working[OrderRole::entry];
  if (entry == nullptr || !is_resting(entry->state) || own.plan.entry.placed ||
      working.setbacks.cancel_refused || (working.catching_up && !is_live())) {
    return;
  }
  // Past its time it rests on, for as long as what it has bought is too little to sell.
  const bool would_strand = own.holding && own.holding->id() == entry->ticket.id &&
                            entry->ticket.is_limit && !own.plan.exit && !working.setbacks.passed &&
                            draining_ != Draining::for_good &&
                            state_.controls.allows(settings_.pairs[pair]) &&
                            coverable(pair, own.holding->quantity()).is_zero();
  if (!would_strand) cancel(*entry);
}

bool Engine::exits_must_wait(int pair) const {
  const Working& working = working_[pair];
  const bool must_hear_first = std::ranges::any_of(working.by_role, [](const Order* order) {
    if (order == nullptr) return false;
    const OrderTicket& ticket = order->ticket;
    if (ticket.role == OrderRole::entry) return ticket.at_market() && order->filled > Decimal();
    return !is_resting(order->state) || (ticket.role != OrderRole::exit && ticket.at_market());
  });
  if (must_hear_first || !working.listing.trades()) return true;
  const Order* const exit = working[OrderRole::exit];
  if (exit != nullptr && working.unread.orders.contains(exit->ticket.id)) return true;
  // Coins that are bare at a real venue cannot wait for the present.
  const auto& holding = state_.pairs[pair].holding;
  return working.catching_up && holding &&
         (!is_live() || working.committed() >= sellable(pair, holding->quantity()));
}

/// A move may be waiting for room in the venue's order limit, of which an exit needs less.
void Engine::put_exit_first(int pair) {
  Working& working = working_[pair];
  const Plan& plan = state_.pairs[pair].plan;
  const bool leaves = plan.leaves_whole() || working.setbacks.passed;
  if (!is_live() || !leaves || working.setbacks.exit_refused) return;
  for (Order* const order : {working[OrderRole::stop], working[OrderRole::target]}) {
    if (order == nullptr || order->state != OrderState::cancelling ||
        order->ticket.successors.levels == 0) {
      continue;
    }
    order->ticket.successors = {.exit = true};
    actions_.requests.push_back({Request::Kind::cancel, order->ticket});
  }
}

void Engine::handle(const StopNotFound& event) {
  const Order& stop = order_with(event.order);
  const int pair = stop.ticket.pair;
  // After a sale by hand, the coins may no longer be the position's.
  if (stop.state != OrderState::unknown || !sold_by_hand(pair).is_zero() ||
      !missing(pair).is_zero()) {
    return;
  }
  actions_.requests.push_back({Request::Kind::place, stop.ticket});
  const Order* const target = working_[pair][OrderRole::target];
  if (target != nullptr && target->ticket.venue_id.empty()) {
    actions_.requests.back().linked = target->ticket;
  }
}

void Engine::converge_exits(int pair) {
  put_exit_first(pair);
  if (exits_must_wait(pair)) return;
  Working& working = working_[pair];
  doubt_uncovered_coins(pair);
  const PairState& own = state_.pairs[pair];
  const RetryState& setbacks = working.setbacks;
  const Decimal held = own.holding ? own.holding->quantity() : Decimal();
  const Decimal present =
      std::min(held - sold_by_hand(pair), std::max(held - missing(pair), working.committed()));
  Decimal kept = own.plan.exit ? std::min(present, Decimal::from(own.plan.keep)) : present;
  if (would_strand_rest(pair)) kept = present;
  if (setbacks.passed) kept = Decimal();
  if (setbacks.exit_refused || (is_live() && working.is_closed)) kept = present;

  if (kept == present && kept > Decimal() && sold_by_hand(pair).is_zero()) {
    // A stop that is filling is left to finish, and so is an order that could not be placed again.
    const Order* const stop = working[OrderRole::stop];
    if ((stop != nullptr && stop->filled > Decimal()) || coverable(pair, kept).is_zero()) return;
  }
  // The exit waits until the stop and the target cover only the rest, or too much might be closed.
  const Order* const exit = working[OrderRole::exit];
  const Decimal unsold = exit == nullptr ? kept : std::min(kept, present - exit->remaining());
  if (!keep_levels(pair, coverable(pair, unsold)) || exit != nullptr) return;
  if (const Decimal sold = sellable(pair, present - kept); sold > Decimal()) {
    const bool is_asked_for = !setbacks.passed || own.plan.leaves_whole();
    place(pair, is_asked_for ? OrderRole::exit : *setbacks.passed, sold, Decimal());
  }
}

Levels Engine::levels_to_rest(int pair, const Decimal& quantity) const {
  const Working& working = working_[pair];
  const RetryState& setbacks = working.setbacks;
  Levels wanted;
  // A stop that has been passed can rest again if its exit failed and the price has come back.
  const bool can_rest = setbacks.passed != OrderRole::stop ||
                        (setbacks.exit_refused &&
                         !reaches_stop(levels_on_tick(pair), side_of(pair), exit_price(pair)));
  if (quantity > Decimal() && !setbacks.stop_refused && can_rest)
    wanted = {stop_to_rest(pair, quantity), levels_on_tick(pair).target};
  if (setbacks.passed || setbacks.target.bars(wanted.target) ||
      (wanted.stop > 0 && !working.listing.linked_orders)) {
    wanted.target = 0;
  }
  return wanted;
}

/// Cancels the stop and the target, unless the position would then be left with no stop.
void Engine::withdraw_levels(int pair, const Levels& wanted, const Decimal& quantity) {
  Working& working = working_[pair];
  Order* const stop = working[OrderRole::stop];
  Order* const target = working[OrderRole::target];
  const bool would_bare = stop != nullptr && wanted.stop > 0 && sold_by_hand(pair).is_zero() &&
                          !can_replace_stop(pair, wanted.stop, quantity);
  if (working.setbacks.cancel_refused || would_bare) return;
  const Plan& plan = state_.pairs[pair].plan;
  for (Order* const order : {stop, target}) {
    if (order == nullptr) continue;
    order->ticket.successors = {(wanted.stop > 0 ? 1 : 0) + (wanted.target > 0 ? 1 : 0),
                                state_.pairs[pair].holding && quantity < order->remaining()};
  }
  if (stop != nullptr) cancel(*stop, withdrawal_of(plan.levels.stop, plan, quantity));
  if (target != nullptr) cancel(*target, withdrawal_of(plan.levels.target, plan, quantity));
}

/// The stop and the target rest on the same coins, so they come and go together: if either is
/// wrong, both are cancelled, and their successors are placed once that is confirmed. Returns false
/// while wrong ones remain.
bool Engine::keep_levels(int pair, const Decimal& quantity) {
  Working& working = working_[pair];
  const Levels wanted = levels_to_rest(pair, quantity);
  const Order* const stop = working[OrderRole::stop];
  const Order* const target = working[OrderRole::target];
  if (covers(stop, wanted.stop, quantity) && covers(target, wanted.target, quantity)) return true;
  if (stop != nullptr || target != nullptr) {
    withdraw_levels(pair, wanted, quantity);
    return false;
  }

  working.sent = wanted;
  if (wanted.stop > 0) place(pair, OrderRole::stop, quantity, Decimal::from(wanted.stop));
  if (wanted.target > 0) place(pair, OrderRole::target, quantity, Decimal::from(wanted.target));
  if (wanted.stop > 0 && wanted.target > 0) {
    OrderTicket linked = std::move(actions_.requests.back().order);
    actions_.requests.pop_back();
    actions_.requests.back().linked = std::move(linked);
  }
  return true;
}

/// The tick may have changed since they were set.
Levels Engine::levels_on_tick(int pair) const {
  const Levels& levels = state_.pairs[pair].plan.levels;
  return is_live() ? Levels::rounded(levels.stop, levels.target, side_of(pair),
                                     settings_.instruments[pair].tick)
                   : levels;
}

/// As much of it as the venue takes in one order, which may be none. Paper fills anything.
Decimal Engine::sellable(int pair, const Decimal& quantity, bool rests) const {
  if (!is_live()) return quantity;
  const Working& working = working_[pair];
  const Instrument& instrument = settings_.instruments[pair];
  const Listing& listing = working.listing;
  const double largest = rests && listing.max_resting_quantity > 0 ? listing.max_resting_quantity
                                                                   : listing.max_quantity;
  const Decimal part = (largest > 0 ? std::min(quantity, Decimal::from(largest)) : quantity)
                           .truncated(Decimal::from(instrument.lot.size()));
  const bool is_enough = part > Decimal() && part >= Decimal::from(instrument.min_quantity) &&
                         part * Decimal::from(working.bid) >= Decimal::from(instrument.min_value);
  return is_enough ? part : Decimal();
}

/// The same for its stop, which must meet the minimum at its own price, or limit.
Decimal Engine::coverable(int pair, const Decimal& quantity) const {
  const Listing& listing = working_[pair].listing;
  Decimal part = sellable(pair, quantity, true);
  const double stop = levels_on_tick(pair).stop;
  if (stop == 0) return part;
  const Decimal price = listing.market_stops ? Decimal::from(stop) : listing.limit_of_stop(stop);
  return part * price >= Decimal::from(listing.instrument.min_value) ? part : Decimal();
}

void Engine::withdraw_entry(int pair) {
  Plan plan = state_.pairs[pair].plan;
  if (plan.entry.placed) plan.drop_entry();
  set_plan(pair, plan);
}

/// Lets what was refused be tried again. Returns whether there was any.
bool Engine::forgive(int pair) {
  RetryState& setbacks = working_[pair].setbacks;
  const bool any = setbacks.any_refusal();
  setbacks.stop_refused = setbacks.exit_refused = setbacks.cancel_refused = false;
  setbacks.unasked_ends = 0;
  return any;
}

}  // namespace lockstep
