#include "exchange/paper/paper_broker.hpp"

namespace lockstep {
namespace {

/// Each that has a candle.
template <class Action>
void for_each_pair(const Bar& bar, const Action& action) {
  for (int pair = 0; pair < std::ssize(bar.candles); ++pair) {
    if (bar.candles[pair]) action(pair);
  }
}

/// A live quote already holds what slippage and the spread stand for.
AccountSettings terms_under(PaperFills fills, AccountSettings terms) {
  if (fills == PaperFills::quotes) terms.slippage = terms.stop_slippage = 0;
  return terms;
}

}  // namespace

void PaperBroker::Resting::set(OrderRole role, const std::optional<OrderTicket>& order) {
  (*this)[role] = order;
  const double price = order ? order->price.to_double() : 0;
  if (role == OrderRole::stop) levels.stop = price;
  if (role == OrderRole::target) levels.target = price;
  if (role == OrderRole::entry) limit = order && order->is_limit ? price : 0;
  if (order) side = order->side;
}

Levels PaperBroker::Resting::levels_before(Millis time) {
  const auto old_enough = [&](OrderRole role) {
    const auto& order = (*this)[role];
    return order && order->time < time;
  };
  return {old_enough(OrderRole::stop) ? levels.stop : 0,
          old_enough(OrderRole::target) ? levels.target : 0};
}

PaperBroker::PaperBroker(PaperFills fills, const AccountSettings& terms,
                         std::vector<Instrument> instruments, Sink sink)
    : fills_(fills),
      terms_(terms_under(fills, terms)),
      instruments_(std::move(instruments)),
      sink_(std::move(sink)),
      resting_(instruments_.size()) {}

void PaperBroker::place(const OrderTicket& order) {
  Resting& resting = resting_[order.pair];
  if (const auto& other = resting[order.role]; other && other->id != order.id) {
    sink_(OrderRejected{order.id, "the pair already has such an order"});
    return;
  }
  resting.set(order.role, order);
  if (order.role == OrderRole::target) {
    resting.target_crosses =
        resting.latest.bid > 0 && passes_target(resting.levels, resting.side, resting.to_leave());
  }
  if (fills_ == PaperFills::quotes && order.role == OrderRole::entry)
    new_entries_.push_back(order.pair);
  sink_(OrderAccepted{order.id});
}

void PaperBroker::place_linked(const OrderTicket& stop, const OrderTicket& target) {
  place(stop);
  place(target);
}

void PaperBroker::cancel(const OrderTicket& order) {
  Resting& resting = resting_[order.pair];
  // An order that is gone has filled, and that has been reported.
  if (const auto& held = resting[order.role]; !held || held->id != order.id) return;
  resting.set(order.role, std::nullopt);
  sink_(OrderCancelled{order.id});
}

void PaperBroker::query(const OrderTicket& order) {
  if (fills_ == PaperFills::quotes && order.role == OrderRole::entry && !order.is_limit) {
    sink_(OrderRejected{order.id, "the quote that it was sized at has gone",
                        OrderRejected::Why::never_arrived});
  } else {
    place(order);
  }
}

void PaperBroker::observe(const Bar& bar) {
  if (fills_ == PaperFills::candle) {
    resolve_by_candle_rules(bar);
  } else if (bar.recovered) {
    resolve_missed_orders(bar);
  }
}

void PaperBroker::observe(const Quote& quote) {
  if (fills_ != PaperFills::quotes) return;
  Resting& resting = resting_[quote.pair];
  resting.latest = quote;

  if (reaches_stop(resting.levels, resting.side, resting.to_leave())) {
    fill(quote.pair, OrderRole::stop, quote.candle, resting.to_leave());
  } else if (passes_target(resting.levels, resting.side, resting.to_leave())) {
    const bool rested = !resting.target_crosses;
    fill(quote.pair, OrderRole::target, quote.candle,
         rested ? resting.levels.target : resting.to_leave(), rested);
  } else {
    resting.target_crosses = false;
  }
  if (resting.limit > 0 && passes_limit(resting.limit, resting.side, resting.to_enter())) {
    fill(quote.pair, OrderRole::entry, quote.candle, resting.limit, true);
  }
  // Before the offer for a reversal, and after it for an exit that an outage has held back.
  fill(quote.pair, OrderRole::exit, quote.candle, resting.to_leave());
  sink_(ExecutableQuote{quote.pair, quote.candle, quote.bid, quote.ask, quote.into_candle});
  fill(quote.pair, OrderRole::exit, quote.candle, resting.to_leave());
  fill_new_entries(quote.candle);
}

/// An entry that has waited for its turn is placed on another pair's quote, and fills at its own.
void PaperBroker::fill_new_entries(Millis candle) {
  while (!new_entries_.empty()) {
    const int pair = new_entries_.front();
    new_entries_.erase(new_entries_.begin());
    const Resting& resting = resting_[pair];
    const double price = resting.to_enter();
    const bool fills = resting.limit == 0 || passes_limit(resting.limit, resting.side, price);
    if (resting.latest.candle == candle && fills) fill(pair, OrderRole::entry, candle, price);
  }
}

BidAsk PaperBroker::quotes(const Bar& bar, int pair) const {
  const double spread = bar.outlooks.empty() ? terms_.spread : bar.outlooks[pair].spread;
  return {*bar.candles[pair], fills_ == PaperFills::candle ? spread : 0};
}

/// The loop's three passes. A bar may be resolved again after a crash part-way through it, so the
/// first leaves out the levels that the second sets.
void PaperBroker::resolve_by_candle_rules(const Bar& bar) {
  for_each_pair(bar, [&](int pair) {
    Resting& resting = resting_[pair];
    const BidAsk prices = quotes(bar, pair);
    fill(pair, OrderRole::exit, bar.time, rules(pair).at_open(-resting.side, prices));
    fill(pair, bar.time,
         rules(pair).exit_at_open(prices, resting.levels_before(bar.time), resting.side));
  });
  for (int turn = 0; turn < std::ssize(bar.candles); ++turn) {
    const int pair = bar.outlooks.empty() ? turn : bar.outlooks[turn].pair_at_this_turn;
    if (!bar.candles[pair]) continue;
    const auto at_open = [&](double direction) {
      return rules(pair).at_open(direction, quotes(bar, pair));
    };
    sink_(ExecutableQuote{pair, bar.time, at_open(-1), at_open(1)});
    const Resting& resting = resting_[pair];
    if (resting.limit == 0) fill(pair, OrderRole::entry, bar.time, at_open(resting.side));
  }
  PriceRanges ranges{bar.time, std::vector<std::optional<BidAsk>>(bar.candles.size())};
  for_each_pair(bar, [&](int pair) { ranges.quotes[pair] = quotes(bar, pair); });
  sink_(ranges);
  for_each_pair(bar, [&](int pair) {
    const Resting& resting = resting_[pair];
    const BidAsk prices = quotes(bar, pair);
    const bool is_flat = resting.levels == Levels{};
    const LimitFill entry = fill_limit(bar, pair, resting.levels);
    fill(pair, bar.time,
         is_flat && entry.price > 0
             ? rules(pair).stop_after(entry, prices, resting.levels, resting.side)
             : rules(pair).exit_inside(prices, resting.levels, resting.side));
  });
}

/// A venue would have triggered resting orders while no quotes came. Only the candle can tell
/// where.
void PaperBroker::resolve_missed_orders(const Bar& bar) {
  for_each_pair(bar, [&](int pair) {
    Resting& resting = resting_[pair];
    const BidAsk prices = quotes(bar, pair);
    fill(pair, bar.time,
         rules(pair).exit_at_open(prices, resting.levels_before(bar.time), resting.side));
    fill(pair, bar.time,
         rules(pair).exit_inside(prices, resting.levels_before(bar.time + 1), resting.side));
    if (const auto& entry = resting[OrderRole::entry]; entry && entry->time <= bar.time)
      fill_limit(bar, pair, {});
  });
}

LimitFill PaperBroker::fill_limit(const Bar& bar, int pair, const Levels& levels) {
  const Resting& resting = resting_[pair];
  if (resting.limit == 0) return {};
  const LimitFill entry =
      rules(pair).limit_fill(quotes(bar, pair), resting.limit, resting.side, levels);
  if (entry.price > 0) fill(pair, OrderRole::entry, bar.time, entry.price, entry.is_maker);
  return entry;
}

void PaperBroker::fill(int pair, Millis time, const LevelExit& exit) {
  if (exit.price == 0) return;
  fill(pair, exit.reason == ExitReason::stop ? OrderRole::stop : OrderRole::target, time,
       exit.price, exit.is_maker);
}

void PaperBroker::fill(int pair, OrderRole role, Millis time, double price, bool is_maker) {
  const auto& order = resting_[pair][role];
  if (!order) return;
  const Decimal exact_price = Decimal::from(price);
  const Decimal fee_rate = Decimal::from(terms_.fee_rate(is_maker));
  const Fill fill{.order = order->id,
                  .venue_id = "paper-" + order->client_id,
                  .time = time,
                  .quantity = order->quantity,
                  .price = exact_price,
                  .fee = order->quantity * exact_price * fee_rate};
  resting_[pair].set(role, std::nullopt);
  sink_(fill);
}

}  // namespace lockstep
