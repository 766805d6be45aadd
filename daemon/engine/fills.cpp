// The half of the engine that sizes entries and books fills.
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "daemon/engine/engine.hpp"

namespace lockstep {

void Engine::handle(const Offer& offer) {
  candle_ = offer.time;
  delay_ = offer.delay;
  const int pair = offer.pair;
  Working& working = working_.at(pair);
  working.held_back.reset();
  if (std::exchange(working.catching_up, false)) converge(pair);
  const PairState& own = state_.pairs[pair];
  if (own.plan.entry.side == 0 || own.plan.entry.placed) return;

  Plan plan = own.plan;
  Entry& entry = plan.entry;
  const bool in_the_way = entry.adds ? working[OrderRole::entry] != nullptr
                                     : own.holding || working.by_role != Working{}.by_role;
  const double at_market = entry.side > 0 ? offer.ask : offer.bid;
  const double price = entry.limit > 0 ? entry.limit : at_market;
  if (is_late(offer.delay, settings_.timeframe)) {
    skip_entry(pair, plan, "no quote came in time");
  } else if (in_the_way) {
    // A reversal waits for its exit, until the next offer.
    return;
  } else if (must_wait(pair)) {
    working.held_back = offer;
    any_held_back_ = true;
  } else if (const Decimal quantity = size_entry(pair, price); quantity > Decimal()) {
    place(pair, OrderRole::entry, quantity, Decimal::from(price));
    entry.placed = true;
  } else {
    skip_entry(
        pair, plan,
        "no slot is free, the price has passed its stop, or no size fits the cash and the minimum");
  }
  set_plan(pair, plan);
}

/// Quotes come in any order. As in a backtest, exits go first and then entries in turn, but a pair
/// whose quote is slow to come holds the others up only for a while.
bool Engine::must_wait(int pair) const {
  constexpr Millis patience = 10 * millis_per_second;
  if (settings_.fills == PaperFills::candle ||
      delay_ >= std::min(patience, settings_.timeframe / 2)) {
    return false;
  }
  bool earlier = true;
  return std::ranges::any_of(turns_, [&](int other) {
    earlier = earlier && other != pair;
    const Plan& plan = state_.pairs[other].plan;
    const bool can_act = other != pair && !working_[other].in_hole && !working_[other].refused;
    return can_act && (plan.exit || (earlier && plan.entry.side != 0 && !plan.entry.placed));
  });
}

void Engine::release_entries() {
  if (!std::exchange(any_held_back_, false)) return;
  for (const int pair : turns_) {
    if (std::optional<Offer> offer = working_[pair].held_back) {
      offer->delay = delay_;
      handle(*offer);
    }
  }
}

Decimal Engine::size_entry(int pair, double price) {
  const auto unit_cost = [&](const Decimal& at, bool is_limit) {
    return at * (Decimal::from(1) + Decimal::from(settings_.terms.fee_rate(is_limit)));
  };
  Decimal free_cash = state_.cash;
  double free_slots = settings_.terms.slots(static_cast<int>(working_.size()));
  for (std::size_t other = 0; other < working_.size(); ++other) {
    const Order* entry = working_[other][OrderRole::entry];
    const auto& holding = state_.pairs[other].holding;
    if (entry != nullptr || holding) free_slots -= 1;
    if (holding) free_cash -= Decimal::from(holding->trip().tied_cash());
    if (entry != nullptr) {
      const OrderTicket& ticket = entry->ticket;
      free_cash -= (ticket.quantity - entry->filled) * unit_cost(ticket.price, ticket.is_limit);
    }
  }

  const Plan& plan = state_.pairs[pair].plan;
  double quantity = rules(pair).entry_quantity(plan.entry, price, plan.levels.stop,
                                               {free_cash.to_double(), free_slots, state_.equity});
  // Spending everything in doubles can overdraw an exact ledger in the last digit.
  const Decimal each = unit_cost(Decimal::from(price), plan.entry.limit > 0);
  while (settings_.instruments[pair].lot.units == 0 && quantity > 0 &&
         Decimal::from(quantity) * each > free_cash) {
    quantity = std::nextafter(quantity, 0.0);
  }
  return Decimal::from(quantity);
}

void Engine::handle(const Fill& reported) {
  Order& order = order_with(reported.order);
  if (order.fill_ids.contains(reported.venue_id)) return;
  const int pair = order.ticket.pair;
  PairState& own = state_.pairs[pair];
  if (order.filled + reported.quantity > order.ticket.quantity ||
      (own.holding ? own.holding->id() != order.position : order.position != order.ticket.id)) {
    throw std::logic_error(
        fmt::format("fill {} does not fit order {}", reported.venue_id, order.ticket.client_id));
  }
  candle_ = reported.time;
  order.fill_ids.insert(reported.venue_id);
  order.filled += reported.quantity;
  apply(order,
        order.filled == order.ticket.quantity ? OrderEvent::filled : OrderEvent::partly_filled);

  if (!own.holding) {
    own.holding.emplace(order.position, order.signal_time, order.tag);
    own.last_close = reported.price.to_double();
  }
  Fill fill = reported;
  fill.fee += Decimal::from(own.holding->trip().holding_cost(settings_.terms, fill.time));
  state_.cash += own.holding->book(order.ticket, fill, settings_.terms);
  cash_ = state_.cash.to_double();
  actions_.records.emplace_back(FillBooked{order, fill, state_.cash});

  set_plan(pair, order.ticket.role == OrderRole::entry ? after_entry(order) : after_exit(order));
  converge(pair);
}

Plan Engine::after_entry(const Order& order) const {
  const OrderTicket& ticket = order.ticket;
  const PairState& own = state_.pairs[ticket.pair];
  Plan plan = own.plan;
  if (order.position == ticket.id) {
    // The plan may have let go of an entry that filled while it was being cancelled.
    Entry entry = plan.entry;
    entry.side = ticket.side;
    plan.levels = rules(ticket.pair).first_levels(entry, own.holding->trip().held.entry_price);
    // By the candle rules, a limit entry's target waits for the next candle.
    if (ticket.is_limit && settings_.fills == PaperFills::candle) plan.levels.target = 0;
  }
  if (order.state == OrderState::filled && plan.entry.placed) plan.drop_entry();
  return plan;
}

Plan Engine::after_exit(const Order& order) {
  PairState& own = state_.pairs[order.ticket.pair];
  Plan plan = own.plan;
  if (own.holding->quantity() == Decimal()) {
    const Trade trade = own.holding->as_trade(order.ticket);
    actions_.records.emplace_back(
        TradeClosed{order.position, trade, own.holding->entry_tag(), order.tag});
    ++state_.closed_trades;
    own.last_exit_time = static_cast<double>(trade.exit_time);
    own.last_profit = trade.profit;
    own.holding.reset();
    plan.position_closed();
  } else if (order.ticket.role != OrderRole::exit) {
    // A level was reached while a partial exit worked, so nothing is to be kept.
    if (order.state == OrderState::filled) {
      plan.exit = true;
      plan.keep = 0;
    }
  } else if (own.holding->quantity() <= Decimal::from(plan.keep)) {
    plan.exit = false;
  }
  return plan;
}

}  // namespace lockstep
