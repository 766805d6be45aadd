#include "daemon/engine/reconciliation/unread_history.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::engine {

void UnreadHistory::begin(int pair) {
  const Order* const stop = orders_.working(pair, OrderRole::stop);
  if (!portfolio_.position(pair) || stop == nullptr) return;
  PairCount& own = pairs_[pair];
  own.uncovered = portfolio_.quantity(pair) - stop->remaining() - controls_.doubted_coins(pair);
  for (const OrderRole role : {OrderRole::entry, OrderRole::exit}) {
    if (const Order* const order = orders_.working(pair, role)) own.orders.insert(order->ticket.id);
  }
}

void UnreadHistory::on_fill(const Order& order, const Decimal& change) {
  if (follows(order)) pairs_[order.ticket.pair].uncovered += change;
}

void UnreadHistory::doubt_uncovered_coins(int pair) {
  PairCount& own = pairs_[pair];
  if (own.uncovered <= Decimal() || !portfolio_.position(pair)) return;
  const Decimal more = markets_.whole_lots(pair, own.uncovered);
  if (more.is_zero()) return;
  own.uncovered -= more;
  own.doubted += more;
  reconciler_.doubt_coins(pair, controls_.doubted_coins(pair) + more);
}

void UnreadHistory::end(int pair) {
  const Decimal cleared = std::exchange(pairs_.at(pair), {}).doubted;
  const Decimal doubted = controls_.doubted_coins(pair);
  reconciler_.doubt_coins(pair, doubted - std::min(doubted, cleared));
}

}  // namespace lockstep::engine
