#include "daemon/engine/protection/stops.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::engine {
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

void Stops::RefusedLevel::note(double refused, int most_doublings) {
  times = std::exchange(level, refused) == refused ? std::min(times + 1, most_doublings) : 0;
  snapshots_left = std::int64_t{1} << times;
}

bool Stops::is_due(int pair) const {
  const PairMarket& market = markets_[pair];
  if (!portfolio_.position(pair) || passed(pair) == OrderRole::stop || !market.is_quoted ||
      !market.listing.trades() || sync_.awaits_history(pair)) {
    return false;
  }
  const double side = portfolio_.side(pair);
  return reaches_stop(filters_.levels_on_tick(pair), side, market.exit_price(-side));
}

bool Stops::is_stop_barred(int pair, double level, const Decimal& quantity) const {
  return pairs_[pair].refused_stop.bars(level) || !filters_.takes_stop(pair, level, quantity);
}

bool Stops::would_strand_rest(int pair) const {
  const Plan& plan = plans_[pair];
  return broker_.enforces_rules && plan.exit && plan.keep > 0 &&
         orders_.working(pair, OrderRole::stop) != nullptr &&
         filters_.coverable(pair, Decimal::from(plan.keep)).is_zero();
}

/// The stop and the target rest on the same coins, so they come and go together: if either is
/// wrong, both are cancelled, and their successors are placed once that is confirmed.
bool Stops::keep_resting(int pair, const Decimal& quantity) {
  const Levels wanted = levels_to_rest(pair, quantity);
  const Order* const stop = orders_.working(pair, OrderRole::stop);
  const Order* const target = orders_.working(pair, OrderRole::target);
  if (covers(stop, wanted.stop, quantity) && covers(target, wanted.target, quantity)) return true;
  if (stop != nullptr || target != nullptr) {
    withdraw(pair, wanted, quantity);
    return false;
  }
  pairs_[pair].sent = wanted;
  orders_.place_levels(pair, quantity, wanted);
  return true;
}

Levels Stops::levels_to_rest(int pair, const Decimal& quantity) const {
  const PairStops& own = pairs_[pair];
  const Levels planned = filters_.levels_on_tick(pair);
  // A stop that has been passed can rest again if its exit failed and the price has come back.
  const bool can_rest =
      own.passed != OrderRole::stop ||
      (refusals_[pair].exit_refused &&
       !reaches_stop(planned, portfolio_.side(pair), portfolio_.exit_price(pair)));
  Levels wanted;
  if (quantity > Decimal() && !refusals_[pair].stop_refused && can_rest)
    wanted = {stop_to_rest(pair, quantity), planned.target};
  if (own.passed || own.refused_target.bars(wanted.target) ||
      (wanted.stop > 0 && !markets_[pair].listing.linked_orders)) {
    wanted.target = 0;
  }
  return wanted;
}

/// Returns the plan's stop or, where the venue will not take that, the last one that it took.
double Stops::stop_to_rest(int pair, const Decimal& quantity) const {
  const double accepted = pairs_[pair].accepted_stop;
  const double wanted = filters_.levels_on_tick(pair).stop;
  if (wanted == 0 || accepted == 0 || !is_stop_barred(pair, wanted, quantity)) return wanted;
  const double earlier =
      Levels::rounded(accepted, 0, portfolio_.side(pair), markets_.instrument(pair).tick).stop;
  const bool rests = orders_.working(pair, OrderRole::stop) != nullptr;
  return rests || filters_.takes_stop(pair, earlier, quantity) ? earlier : wanted;
}

/// Cancels the stop and the target, unless the position would then be left with no stop.
void Stops::withdraw(int pair, const Levels& wanted, const Decimal& quantity) {
  const Order* const stop = orders_.working(pair, OrderRole::stop);
  const Order* const target = orders_.working(pair, OrderRole::target);
  const bool would_bare = stop != nullptr && wanted.stop > 0 &&
                          controls_.sold_by_hand(pair).is_zero() &&
                          !filters_.takes_stop(pair, wanted.stop, quantity);
  if (refusals_[pair].cancel_refused || would_bare) return;
  const int levels = (wanted.stop > 0 ? 1 : 0) + (wanted.target > 0 ? 1 : 0);
  for (const Order* const order : {stop, target}) {
    if (order == nullptr) continue;
    const bool exit_follows = portfolio_.position(pair) && quantity < order->remaining();
    orders_.set_successors(*order, {levels, exit_follows});
  }
  const Plan& plan = plans_[pair];
  if (stop != nullptr) orders_.cancel(*stop, withdrawal_of(plan.levels.stop, plan, quantity));
  if (target != nullptr) orders_.cancel(*target, withdrawal_of(plan.levels.target, plan, quantity));
}

/// The daemon stands in for a stop or a target that does not rest at the venue, and for a stop
/// whose limit the price has jumped over.
bool Stops::watch(int pair) {
  if (broker_.guarantees_fills || !portfolio_.position(pair) || passed(pair) == OrderRole::stop ||
      sync_.awaits_history(pair)) {
    return false;
  }
  Levels watched = filters_.levels_on_tick(pair);
  const PairMarket& market = markets_[pair];
  const double side = portfolio_.side(pair);
  const double price = market.exit_price(side);
  // An order that rests at an earlier level, because it cannot be moved, does not count.
  const auto rests = [&](OrderRole role, double level, double direction) {
    const Order* const order = orders_.working(pair, role);
    return order != nullptr &&
           (!is_resting(order->state) || order->ticket.at_market() || market.catching_up ||
            !is_looser(order->ticket.price.to_double(), level, direction));
  };
  if (rests(OrderRole::target, watched.target, -side) || passed(pair)) watched.target = 0;
  if (rests(OrderRole::stop, watched.stop, side) && reaches_stop(watched, side, price)) {
    const Listing& listing = market.listing;
    watched.stop = listing.market_stops ? 0 : listing.limit_of_stop(watched.stop).to_double();
  }
  const bool is_stop = reaches_stop(watched, side, price);
  if (!is_stop && !passes_target(watched, side, price)) return false;
  pass_level(pair, is_stop ? OrderRole::stop : OrderRole::target);
  return true;
}

void Stops::pass_level(int pair, OrderRole level) {
  if (!portfolio_.position(pair)) return;
  if (passed(pair) != OrderRole::stop) pairs_[pair].passed = level;
  plans_.withdraw_entry(pair);
}

void Stops::recover() {
  for (const auto& [id, order] : orders_.all()) {
    if (order.ticket.role == OrderRole::stop && !order.ticket.venue_id.empty())
      pairs_[order.ticket.pair].accepted_stop = order.ticket.price.to_double();
  }
}

void Stops::on_accepted(const Order& order) {
  const OrderTicket& ticket = order.ticket;
  if (&order == orders_.working(ticket.pair, OrderRole::stop) && !ticket.at_market())
    pairs_[ticket.pair].accepted_stop = ticket.price.to_double();
}

void Stops::on_refused(const OrderTicket& refused) {
  PairStops& own = pairs_[refused.pair];
  const double level = refused.price.to_double();
  if (refused.role == OrderRole::target) {
    own.refused_target.note(level);
    return;
  }
  // A stop that was refused along with a target is first tried alone.
  if (own.sent.target != 0) return;
  constexpr int most_doublings = 3;
  const bool can_go_back = own.accepted_stop > 0 && own.accepted_stop != level &&
                           filters_.takes_stop(refused.pair, own.accepted_stop, refused.quantity);
  if (can_go_back) own.refused_stop.note(level, most_doublings);
  refusals_.set_stop_refused(refused.pair, !can_go_back);
}

void Stops::on_refused_as_passed(const OrderTicket& refused) {
  const int pair = refused.pair;
  PairStops& own = pairs_[pair];
  // A stop that was to guard the position until its exit's next try must not be tried in a loop.
  if (own.passed == OrderRole::stop) refusals_.set_stop_refused(pair, true);
  const Levels& sent = own.sent;
  const double price = portfolio_.exit_price(pair);
  const bool is_stop = sent.target == 0 || reaches_stop(sent, refused.side, price);
  if (!is_stop && sent.stop > 0 && refused.side * price < refused.side * sent.target) {
    // Neither the refusal nor the last known price tells which it was, so the stop is tried alone.
    if (refused.role == OrderRole::target) own.refused_target.note(sent.target);
    return;
  }
  // If the plan has newer levels by now, they get their own try.
  const Levels now = filters_.levels_on_tick(pair);
  if ((sent.stop == 0 || sent.stop == now.stop) &&
      (sent.target == 0 || sent.target == now.target)) {
    pass_level(pair, is_stop ? OrderRole::stop : OrderRole::target);
  } else if (sent.stop == own.accepted_stop && is_stop) {
    own.accepted_stop = 0;
  } else if (sent.target == now.target && !is_stop) {
    pass_level(pair, OrderRole::target);
  }
}

bool Stops::on_snapshot(int pair) {
  const bool target_is_due = --pairs_[pair].refused_target.snapshots_left == 0;
  const bool stop_is_due = --pairs_[pair].refused_stop.snapshots_left == 0;
  return target_is_due || stop_is_due;
}

void Stops::forget_refused_levels(int pair) {
  pairs_[pair].refused_stop = pairs_[pair].refused_target = {};
}

}  // namespace lockstep::engine
