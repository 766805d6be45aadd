// The part of the engine that books fills and closes positions.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "daemon/engine/engine.hpp"
#include "data/pair.hpp"

namespace lockstep {

void Engine::handle(const Fill& reported) {
  Order& order = order_with(reported.order);
  if (order.fill_ids.contains(reported.venue_id)) return;
  const int pair = order.ticket.pair;
  PairState& own = state_.pairs[pair];
  if (reported.quantity > order.remaining() ||
      (own.holding ? own.holding->id() != order.position : order.position != order.ticket.id)) {
    throw std::logic_error(
        fmt::format("fill {} does not fit order {}", reported.venue_id, order.ticket.client_id));
  }
  // A real fill may be learnt of long after it happened.
  if (!is_live()) candle_ = reported.time;
  order.fill_ids.insert(reported.venue_id);
  order.filled += reported.quantity;
  working_[pair].setbacks.unasked_ends = 0;
  apply(order,
        order.filled == order.ticket.quantity ? OrderEvent::filled : OrderEvent::partly_filled);

  const bool opens = !own.holding;
  if (opens) {
    own.holding.emplace(order, settings_.pairs[pair], own.dust);
    working_[pair].bid = working_[pair].ask = own.last_close = reported.price.to_double();
    set_dust(pair, Decimal());
  }
  const Fill fill = valued(reported, order);
  const Decimal held_before = own.holding->quantity();
  const LivePosition::Booked booked = own.holding->book(order, fill, settings_.terms);
  if (Unread& unread = working_[pair].unread; unread.orders.contains(order.ticket.id))
    unread.uncovered += own.holding->quantity() - held_before;
  own.holding->set_rate(working_[pair].rate);
  state_.cash += booked.cash;
  cash_ = state_.cash.to_double();
  const bool tells_rate =
      (booked.outside.amount.is_zero() || is_defined(fill.fee_value)) && order.tag != sale_by_hand;
  actions_.records.emplace_back(
      FillBooked{order, fill, state_.cash, own.holding->dust_taken(), booked.fee,
                 tells_rate ? booked.fee / (fill.value().to_double() * fill.rate) : undefined,
                 working_[pair].spread});
  if (booked.outside.amount != Decimal()) {
    OutsideFee& total = state_.outside_fees[fill.fee_asset];
    total = {total.amount + booked.outside.amount, total.value + booked.outside.value};
    actions_.records.emplace_back(OutsideFeePaid{fill.fee_asset, total});
  }

  set_plan(pair,
           order.ticket.role == OrderRole::entry ? after_entry(order, opens) : after_exit(order));
  converge(pair);
}

/// Works out what a real venue would have stated.
Fill Engine::valued(Fill fill, const Order& order) const {
  const int pair = order.ticket.pair;
  if (!is_defined(fill.rate)) fill.rate = is_defined(working_[pair].rate) ? working_[pair].rate : 1;
  if (fill.realized) return fill;
  const RoundTrip& trip = state_.pairs[pair].holding->trip();
  fill.holding_cost = Decimal::from(trip.holding_cost(settings_.terms, fill.time, fill.rate));
  if (!settings_.terms.on_margin()) return fill;
  fill.fee = Decimal::from(fill.fee.to_double() * fill.rate);
  const bool is_entry = order.ticket.role == OrderRole::entry;
  fill.realized = Decimal::from(
      is_entry ? 0 : trip.gain(fill.quantity.to_double(), fill.price.to_double()) * fill.rate);
  return fill;
}

Plan Engine::after_entry(const Order& order, bool opened) const {
  const OrderTicket& ticket = order.ticket;
  const PairState& own = state_.pairs[ticket.pair];
  Plan plan = own.plan;
  // From the first close on, the levels are the strategy's.
  const bool is_new = opened || own.holding->trip().trade.entry_time > state_.last_bar;
  if (order.position == ticket.id && is_new) {
    // The plan may have let go of an entry that filled while it was being cancelled.
    Entry entry = plan.entry;
    entry.side = ticket.side;
    plan.levels = rules(ticket.pair).first_levels(entry, own.holding->trip().held.entry_price);
    // It may even hold a later signal by now, whose levels are not this order's.
    if (entry.signal_time != order.signal_time && !ticket.stop.is_zero())
      plan.levels = {ticket.stop.to_double()};
    // By the candle rules, a limit entry's target waits for the next candle.
    if (ticket.is_limit && settings_.fills == PaperFills::candle) plan.levels.target = 0;
  }
  if (order.state == OrderState::filled && plan.entry.placed) plan.drop_entry();
  return plan;
}

Plan Engine::after_exit(const Order& order) const {
  const OrderTicket& ticket = order.ticket;
  const PairState& own = state_.pairs[ticket.pair];
  Plan plan = own.plan;
  if (ticket.role == OrderRole::exit) return plan;
  // A level was reached, so nothing is to be kept, and nothing more bought.
  if (order.state == OrderState::filled) plan.leave_whole(plan.exit ? plan.exit_tag : -1);
  if (plan.entry.placed) plan.drop_entry();
  return plan;
}

/// A position closes when it is sold, or is to be sold and the rest is too little for the venue.
void Engine::close_if_done(int pair) {
  PairState& own = state_.pairs[pair];
  Working& working = working_[pair];
  if (!own.holding) return;
  Plan plan = own.plan;
  const Decimal rest = own.holding->quantity();
  if (plan.exit && plan.keep > 0 && working[OrderRole::exit] == nullptr &&
      sellable(pair, rest - Decimal::from(plan.keep)) <= Decimal()) {
    plan.exit = false;
    set_plan(pair, plan);
  }
  const bool is_leaving = plan.leaves_whole() || working.setbacks.passed;
  if (working[OrderRole::entry] != nullptr || (rest != Decimal() && !is_leaving)) return;
  // An order from before the lot grew can still sell less than one.
  const bool is_on_sale = std::ranges::any_of(working.by_role, [&](const Order* order) {
    return order != nullptr && order->remaining() <= rest;
  });
  const bool is_dust =
      rest.is_zero() ||
      (!is_on_sale && rest < Decimal::from(settings_.instruments[pair].lot.size()));
  if (is_dust || (working.is_idle() && !working.is_sold_later() && sellable(pair, rest).is_zero()))
    close(pair);
}

/// What is left becomes dust.
void Engine::close(int pair) {
  PairState& own = state_.pairs[pair];
  Working& working = working_[pair];
  Plan plan = own.plan;
  const Decimal rest = own.holding->quantity();
  Trade trade = own.holding->as_trade(exit_price(pair), candle_);
  trade.pair = pair;
  const bool sold_nothing = own.holding->trip().left == 0;
  actions_.records.emplace_back(
      TradeClosed{own.holding->id(), trade, own.holding->entry_tag(),
                  sold_nothing && plan.exit ? exit_tag(pair) : own.holding->exit_tag(),
                  own.holding->dust_taken()});
  if (!rest.is_zero() && rest >= Decimal::from(settings_.instruments[pair].lot.size())) {
    note("stranded",
         fmt::format(
             "{}: {} {} is under the venue's minimum, and will be sold with the next position",
             settings_.pairs[pair], rest.text(), base_asset(settings_.pairs[pair])),
         true);
  }
  ++state_.closed_trades;
  own.last_exit_time = static_cast<double>(trade.exit_time);
  own.last_profit = trade.profit;
  own.holding.reset();
  set_dust(pair, rest);
  working.setbacks = {.cancel_refused = working.setbacks.cancel_refused};
  plan.position_closed();
  set_plan(pair, plan);
  working.accepted_stop = 0;
  working.unmet = {};
  if (missing(pair).is_zero()) return;
  working.lacking = {};
  doubt_coins(pair, {});
}

void Engine::set_dust(int pair, const Decimal& dust) {
  if (std::exchange(state_.pairs[pair].dust, dust) == dust) return;
  actions_.records.emplace_back(DustChanged{pair, dust});
}

}  // namespace lockstep
