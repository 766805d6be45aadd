#include "exchange/paper/paper_broker.hpp"

namespace lockstep {
namespace {

template <class Action>
void for_each_candle(const Bar& bar, const Action& action) {
  int pair = 0;
  for (const auto& candle : bar.candles) {
    if (candle) action(pair, *candle);
    ++pair;
  }
}

}  // namespace

void PaperBroker::Resting::set(OrderRole role, const std::optional<OrderTicket>& order) {
  (*this)[role] = order;
  if (role == OrderRole::stop) levels.stop = order ? order->price.to_double() : undefined;
  if (role == OrderRole::target) levels.target = order ? order->price.to_double() : undefined;
}

Levels<double> PaperBroker::Resting::levels_before(Millis time) {
  const auto old_enough = [&](OrderRole role) {
    const auto& order = (*this)[role];
    return order && order->time < time;
  };
  return {old_enough(OrderRole::stop) ? levels.stop : undefined,
          old_enough(OrderRole::target) ? levels.target : undefined};
}

PaperBroker::PaperBroker(PaperFills fills, const Terms& terms, std::vector<Instrument> instruments,
                         Sink sink)
    : fills_(fills),
      terms_(terms),
      instruments_(std::move(instruments)),
      sink_(std::move(sink)),
      resting_(instruments_.size()) {
  // A live bid already holds what slippage stands for.
  if (fills == PaperFills::quotes) terms_.slippage = 0;
}

void PaperBroker::place(const OrderTicket& order) {
  Resting& resting = resting_[order.pair];
  if (const auto& other = resting[order.role]; other && other->id != order.id) {
    sink_(OrderRejected{order.id, "the pair already has such an order"});
    return;
  }
  resting.set(order.role, order);
  sink_(OrderAccepted{order.id});
}

void PaperBroker::cancel(const OrderTicket& order) {
  Resting& resting = resting_[order.pair];
  // An order that is gone has filled, and that has been reported.
  if (const auto& held = resting[order.role]; !held || held->id != order.id) return;
  resting.set(order.role, std::nullopt);
  sink_(OrderCancelled{order.id});
}

void PaperBroker::query(const OrderTicket& order) {
  if (fills_ == PaperFills::quotes && order.role == OrderRole::entry) {
    sink_(OrderRejected{order.id, "the quote that it was sized at has gone"});
  } else {
    place(order);
  }
}

void PaperBroker::observe(const Bar& bar) {
  if (fills_ == PaperFills::candle) {
    resolve_by_candle_rules(bar);
  } else if (bar.recovered) {
    resolve_missed_protection(bar);
  }
}

void PaperBroker::observe(const Quote& quote) {
  if (fills_ != PaperFills::quotes) return;
  const Levels<double>& levels = resting_[quote.pair].levels;
  const bool at_stop = levels.stopped_at(quote.bid);
  const bool at_target = levels.target_passed_at(quote.bid);
  sell(quote.pair, quote.candle,
       {at_stop || at_target, at_stop, at_target, at_target ? levels.target : quote.bid});
  offer({quote.pair, quote.candle, quote.ask, quote.into_candle});
  // Last, because the offer may release an exit that was held back during an outage.
  fill(quote.pair, OrderRole::exit, quote.candle, quote.bid, terms_.taker_fee);
}

/// The loop's three passes. A bar may be resolved again after a crash part-way through it, so the
/// first leaves out the levels that the second sets.
void PaperBroker::resolve_by_candle_rules(const Bar& bar) {
  for_each_candle(bar, [&](int pair, const Candle& candle) {
    Resting& resting = resting_[pair];
    sell(pair, bar.time,
         exit_at_open(candle, resting[OrderRole::exit].has_value(), resting.levels_before(bar.time),
                      terms_, instruments_[pair]));
  });
  for_each_candle(bar, [&](int pair, const Candle& candle) {
    offer({pair, bar.time, buy_price(candle.open, terms_, instruments_[pair])});
  });
  for_each_candle(bar, [&](int pair, const Candle& candle) {
    sell(pair, bar.time, exit_inside(candle, resting_[pair].levels, terms_, instruments_[pair]));
  });
}

/// A venue would have triggered resting orders while no quotes came. Only the candle can tell
/// where.
void PaperBroker::resolve_missed_protection(const Bar& bar) {
  for_each_candle(bar, [&](int pair, const Candle& candle) {
    Resting& resting = resting_[pair];
    const Instrument& instrument = instruments_[pair];
    sell(pair, bar.time,
         exit_at_open(candle, false, resting.levels_before(bar.time), terms_, instrument));
    sell(pair, bar.time,
         exit_inside(candle, resting.levels_before(bar.time + 1), terms_, instrument));
  });
}

void PaperBroker::offer(const Offer& offer) {
  sink_(offer);
  fill(offer.pair, OrderRole::entry, offer.time, offer.price, terms_.taker_fee);
}

void PaperBroker::sell(int pair, Millis time, const Exit<double>& exit) {
  if (!exit.fills) return;
  OrderRole role = OrderRole::exit;
  if (exit.at_stop) role = OrderRole::stop;
  if (exit.at_target) role = OrderRole::target;
  fill(pair, role, time, exit.price, exit_fee_rate(exit, terms_));
}

void PaperBroker::fill(int pair, OrderRole role, Millis time, double price, double fee_rate) {
  const auto& order = resting_[pair][role];
  if (!order) return;
  const Decimal exact_price = Decimal::from(price);
  const Fill fill{.order = order->id,
                  .venue_id = "paper-" + order->client_id,
                  .time = time,
                  .quantity = order->quantity,
                  .price = exact_price,
                  .fee = order->quantity * exact_price * Decimal::from(fee_rate)};
  resting_[pair].set(role, std::nullopt);
  sink_(fill);
}

}  // namespace lockstep
