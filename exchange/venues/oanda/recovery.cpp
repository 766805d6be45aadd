// The part of the trade ledger that adopts the orders which bear the daemon's mark in the venue's
// log, and which the journal lacks.
#include <algorithm>

#include "base/time/time.hpp"
#include "exchange/venues/oanda/protocol.hpp"
#include "exchange/venues/oanda/trade_ledger.hpp"

namespace lockstep::oanda {

void TradeLedger::start_from(const Snapshot& snapshot) {
  TransactionId first = snapshot.last + 1;
  for (const TradePart& trade : snapshot.trades) {
    if (pair_of(trade.instrument) < traded_) first = std::min(first, trade.trade);
  }
  for (const auto& [id, name] : snapshot.pending) {
    if (mark_.is_on(name)) first = std::min(first, id);
  }
  // The limit order that opened a trade tells when its signal was, and lies further back.
  constexpr TransactionId page = 1000;
  cursor_ = first > snapshot.last ? snapshot.last : std::max<TransactionId>(0, first - page);
  first_snapshot_ = snapshot;
}

bool TradeLedger::is_open_at_start(const Transaction& fill) const {
  return std::ranges::count(first_snapshot_.value().trades, fill.opened.value().trade,
                            &TradePart::trade) > 0;
}

/// A partial exit may have closed a position's first trade, and left one that was added later.
void TradeLedger::find_position_starts(const std::vector<Transaction>& log) {
  std::map<std::string, TransactionId> openings;
  for (const Transaction& fill : log) {
    if (!fill.opened || !mark_.is_on(fill.client_id)) continue;
    if (OrderMark::purpose_of(fill.client_id) == Purpose::opening)
      openings[fill.instrument] = fill.id;
    if (openings.contains(fill.instrument) && is_open_at_start(fill))
      position_starts_.try_emplace(fill.instrument, openings.at(fill.instrument));
  }
}

/// Returns null where the fill does not concern this journal.
WorkingOrder* TradeLedger::adopt_filled(const Transaction& fill) {
  const auto known = found_orders_.extract(fill.order);
  Transaction made =
      known.empty() ? Transaction{.id = fill.order, .time = fill.time} : known.mapped();
  made.client_id = fill.client_id;
  made.instrument = fill.instrument;
  made.units = fill.units;
  if (fill.opened) {
    const auto start = position_starts_.find(fill.instrument);
    const bool has_closed = first_snapshot_ && fill.id <= first_snapshot_->last &&
                            !is_open_at_start(fill) &&
                            (start == position_starts_.end() || fill.id < start->second);
    return has_closed ? nullptr : adopt(made, OrderRole::entry, fill.opened->units);
  }
  Decimal units;
  for (const TradePart& part : fill.parts)
    units += trades_.contains(part.trade) ? part.units : Decimal();
  return units.is_zero() ? nullptr : adopt(made, OrderRole::exit, units);
}

/// Returns null for an order that must be from another daemon that runs beside this one.
WorkingOrder* TradeLedger::adopt(const Transaction& made, OrderRole role, const Decimal& units) {
  const int pair = pair_of(made.instrument);
  if (pair >= traded_) return nullptr;
  const auto purpose = OrderMark::purpose_of(made.client_id);
  const bool is_entry = role == OrderRole::entry;
  const bool is_second_position = is_entry && holds(pair) && purpose == Purpose::opening;
  const bool is_busy = std::ranges::any_of(orders, [&](const auto& entry) {
    const WorkingOrder& order = entry.second;
    return order.ticket.pair == pair && !order.is_level() && order.venue_id != 0 &&
           (order.ticket.role == OrderRole::entry) == is_entry;
  });
  if (is_second_position || is_busy) {
    other_daemon_ = {made.client_id};
    return nullptr;
  }
  // Orders that the venue never acknowledged are lost, because a later run has gone on without
  // them.
  std::erase_if(orders, [&](const auto& entry) {
    const WorkingOrder& order = entry.second;
    const bool is_lost = order.ticket.pair == pair && !order.is_level() && order.venue_id == 0;
    if (is_lost)
      posted_.emplace_back(OrderRejected{entry.first, "it never reached the venue",
                                         OrderRejected::Why::never_arrived});
    return is_lost;
  });
  retire_levels(pair);
  found_in_.insert(pair);

  if (purpose == Purpose::stop) role = OrderRole::stop;
  if (purpose == Purpose::target) role = OrderRole::target;
  const OrderTicket ticket{.id = --last_found_,
                           .client_id = made.client_id,
                           .pair = pair,
                           .role = role,
                           .quantity = units,
                           .price = made.price,
                           .time = joined_open(candle_open(made.time, timeframe_), timeframe_),
                           .side = (made.units > Decimal()) == is_entry ? 1.0 : -1.0,
                           .is_limit = !made.price.is_zero(),
                           .venue_id = std::to_string(made.id)};
  posted_.emplace_back(OrderFound{ticket, is_entry && !holds(pair)});
  return &(orders[ticket.id] = {.ticket = ticket, .venue_id = made.id, .announced = true});
}

void TradeLedger::retire_levels(int pair) {
  std::erase_if(orders, [&](const auto& entry) {
    const bool is_old = entry.second.ticket.pair == pair && entry.second.is_level();
    if (is_old) posted_.emplace_back(OrderCancelled{entry.first});
    return is_old;
  });
}

void TradeLedger::end_recovery() {
  for (const auto& [id, made] : std::exchange(found_orders_, {})) {
    if (made.price.is_zero()) continue;
    // The engine queries a found order under an id of its own, so the provisional entry goes.
    const Decimal units = std::max(made.units, Decimal() - made.units);
    if (const WorkingOrder* const order = adopt(made, OrderRole::entry, units))
      orders.erase(OrderId{order->ticket.id});
  }
  const auto has_target = [&](int pair) {
    return std::ranges::any_of(trades_, [&](const auto& entry) {
      return pair_of(entry.second.instrument) == pair && !entry.second.target.price.is_zero();
    });
  };
  std::set<int> told;
  for (const auto& entry : trades_) {
    const OwnTrade& trade = entry.second;
    const int pair = pair_of(trade.instrument);
    // A level that the venue had taken has been moved since, by a run that the journal lacks.
    const bool has_moved = std::ranges::any_of(orders, [&](const auto& working) {
      const WorkingOrder& level = working.second;
      const Decimal& resting = trade.level(level.ticket.role).price;
      // A target that has vanished counts as moved, so it is not put back: if the price has passed
      // it, it would close the trade at once.
      const bool is_dropped = level.ticket.role == OrderRole::target && !has_target(pair);
      return level.ticket.pair == pair && level.is_level() && level.venue_id != 0 &&
             (resting.is_zero() ? is_dropped : resting != level.ticket.price);
    });
    if ((!has_moved && !found_in_.contains(pair)) || !told.insert(pair).second) continue;
    retire_levels(pair);
    posted_.emplace_back(LevelsFound{pair, trade.stop.price, trade.target.price});
  }
  first_snapshot_.reset();
}

}  // namespace lockstep::oanda
