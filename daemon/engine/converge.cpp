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
  const bool leaves = covered <= Decimal() || (plan.exit && plan.keep == 0);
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
  book_hand_sale(pair);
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
  const bool would_strand = own.holding && entry->ticket.is_limit && !own.plan.exit &&
                            !working.setbacks.passed &&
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
  // The position may have been sold since, and then the coins are not its own.
  if (state_.controls.paused.starts_with(restored_from_backup)) return true;
  // Coins that are bare at a real venue cannot wait for the present.
  const auto& holding = state_.pairs[pair].holding;
  return working.catching_up && holding &&
         (!is_live() || working.committed() >= sellable(pair, holding->quantity()));
}

/// A move may be waiting for room in the venue's order limit, of which an exit needs less.
void Engine::put_exit_first(int pair) {
  Working& working = working_[pair];
  const Plan& plan = state_.pairs[pair].plan;
  const bool leaves = (plan.exit && plan.keep == 0) || working.setbacks.passed;
  if (!is_live() || !leaves || working.setbacks.exit_refused || !journal_has_room_) return;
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
  // After a restore or a sale by hand, the coins may no longer be the position's.
  if (stop.state != OrderState::unknown || !sold_by_hand(pair).is_zero() ||
      state_.controls.paused.starts_with(restored_from_backup)) {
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
  const PairState& own = state_.pairs[pair];
  const Setbacks& setbacks = working.setbacks;
  const Decimal held = own.holding ? own.holding->quantity() : Decimal();
  const Decimal present =
      std::min(held - sold_by_hand(pair), std::max(held - working.missing, working.committed()));
  Decimal kept = own.plan.exit ? std::min(present, Decimal::from(own.plan.keep)) : present;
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
    const bool is_asked_for = !setbacks.passed || (own.plan.exit && own.plan.keep == 0);
    place(pair, is_asked_for ? OrderRole::exit : *setbacks.passed, sold, Decimal());
  }
}

/// The stop and the target rest on the same coins, so they come and go together: if either is
/// wrong, both are cancelled, and their successors are placed once that is confirmed. Returns false
/// while wrong ones remain.
bool Engine::keep_levels(int pair, const Decimal& quantity) {
  Working& working = working_[pair];
  const Setbacks& setbacks = working.setbacks;
  Levels wanted;
  // A stop that has been passed can rest again if its exit failed and the price has come back.
  const bool can_rest = setbacks.passed != OrderRole::stop ||
                        (setbacks.exit_refused &&
                         !reaches_stop(levels_on_tick(pair), side_of(pair), exit_price(pair)));
  if (quantity > Decimal() && !setbacks.stop_refused && can_rest) wanted = levels_on_tick(pair);
  if (setbacks.passed || setbacks.target.bars(wanted.target) ||
      (wanted.stop > 0 && !working.listing.linked_orders)) {
    wanted.target = 0;
  }

  Order* const stop = working[OrderRole::stop];
  Order* const target = working[OrderRole::target];
  if (covers(stop, wanted.stop, quantity) && covers(target, wanted.target, quantity)) return true;
  if (stop != nullptr || target != nullptr) {
    if (setbacks.cancel_refused || (!journal_has_room_ && has_stop_order(pair))) return false;
    const Plan& plan = state_.pairs[pair].plan;
    for (Order* const order : {stop, target}) {
      if (order == nullptr) continue;
      order->ticket.successors = {(wanted.stop > 0 ? 1 : 0) + (wanted.target > 0 ? 1 : 0),
                                  state_.pairs[pair].holding && quantity < order->remaining()};
    }
    if (stop != nullptr) cancel(*stop, withdrawal_of(plan.levels.stop, plan, quantity));
    if (target != nullptr) cancel(*target, withdrawal_of(plan.levels.target, plan, quantity));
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
Decimal Engine::sellable(int pair, const Decimal& quantity) const {
  if (!is_live()) return quantity;
  const Working& working = working_[pair];
  const Instrument& instrument = settings_.instruments[pair];
  const double largest = working.listing.max_quantity;
  const Decimal part = (largest > 0 ? std::min(quantity, Decimal::from(largest)) : quantity)
                           .truncated(Decimal::from(instrument.lot.size()));
  const bool is_enough = part > Decimal() && part >= Decimal::from(instrument.min_quantity) &&
                         part * Decimal::from(working.bid) >= Decimal::from(instrument.min_value);
  return is_enough ? part : Decimal();
}

/// The same for its stop, which must meet the minimum at its own price, or limit.
Decimal Engine::coverable(int pair, const Decimal& quantity) const {
  const Listing& listing = working_[pair].listing;
  Decimal part = sellable(pair, quantity);
  const double stop = levels_on_tick(pair).stop;
  if (stop == 0) return part;
  const Decimal price = listing.market_stops ? Decimal::from(stop) : listing.limit_of_stop(stop);
  return part * price >= Decimal::from(listing.instrument.min_value) ? part : Decimal();
}

/// Stands in for a stop or a target that does not rest at the venue, and for a stop whose limit the
/// price has jumped over.
void Engine::watch_levels(int pair) {
  Working& working = working_[pair];
  if (!state_.pairs[pair].holding || working.setbacks.passed == OrderRole::stop) return;
  Levels unwatched = levels_on_tick(pair);
  if (working[OrderRole::target] != nullptr || working.setbacks.passed) unwatched.target = 0;
  const double side = side_of(pair);
  const double price = exit_price(pair);
  if (working[OrderRole::stop] != nullptr && reaches_stop(unwatched, side, price)) {
    const Listing& listing = working.listing;
    unwatched.stop = listing.market_stops ? 0 : listing.limit_of_stop(unwatched.stop).to_double();
  }
  const bool is_stop = reaches_stop(unwatched, side, price);
  if (!is_stop && !passes_target(unwatched, side, price)) return;
  pass_level(pair, is_stop ? OrderRole::stop : OrderRole::target);
  converge(pair);
}

void Engine::pass_level(int pair, OrderRole level) {
  if (!state_.pairs[pair].holding) return;
  Working& working = working_[pair];
  if (working.setbacks.passed != OrderRole::stop) working.setbacks.passed = level;
  withdraw_entry(pair);
}

void Engine::withdraw_entry(int pair) {
  Plan plan = state_.pairs[pair].plan;
  if (plan.entry.placed) plan.drop_entry();
  set_plan(pair, plan);
}

/// Lets what was refused be tried again. Returns whether there was any.
bool Engine::forgive(int pair) {
  Setbacks& setbacks = working_[pair].setbacks;
  const bool any = setbacks.any_refusal();
  setbacks.stop_refused = setbacks.exit_refused = setbacks.cancel_refused = false;
  setbacks.unasked_ends = 0;
  return any;
}

Protection Engine::protection(int pair) const {
  const PairState& own = state_.pairs[pair];
  if (!own.holding) return Protection::no_stop;
  const Working& working = working_[pair];
  const Order* const stop = working[OrderRole::stop];
  const Decimal& held = own.holding->quantity();
  if (stop != nullptr && is_resting(stop->state) &&
      working.committed() >=
          held.truncated(Decimal::from(settings_.instruments[pair].lot.size()))) {
    return Protection::resting;
  }
  if (stop != nullptr && !is_resting(stop->state)) return Protection::unknown;
  if (coverable(pair, held).is_zero()) return Protection::too_small;
  if (own.plan.levels.stop == 0) return Protection::no_stop;
  return trouble_.empty() && working.listing.trades() ? Protection::watched : Protection::bare;
}

}  // namespace lockstep
