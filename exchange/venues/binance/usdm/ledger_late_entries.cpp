// The part of the ledger for an entry that was given up as lost, and has filled after all. Its
// trades count as someone else's until the engine can take them, and are then adopted.
#include <algorithm>

#include <fmt/core.h>

#include "base/time/time.hpp"
#include "exchange/venues/binance/usdm/ledger.hpp"

namespace lockstep::binance::usdm {

/// `opened` is the part of the trade that closed nothing of the daemon's.
void Ledger::note_if_late_entry(int pair, const AccountTrade& trade, const Decimal& opened) {
  std::string name = order_of(pair, trade).report.client_id;
  Decimal stop;
  for (const OrderTicket& lost : link_.tracker.lost_entries()) {
    // The queries that hid the order may go on hiding it, and then its trade has no name.
    const bool is_alike = name.empty() && lost.pair == pair && lost.buys() == trade.buys &&
                          trade.quantity <= lost.quantity &&
                          trade.time <= lost.time + 2 * link_.timeframe;
    if (!is_alike && lost.client_id != name) continue;
    name = lost.client_id;
    stop = lost.stop;
  }
  const auto purpose = OrderMark::purpose_of(name);
  if (opened.is_zero() || (purpose != Purpose::opening && purpose != Purpose::addition) ||
      (!link_.mark.is_from_this_run(name) && !unacknowledged_.contains(name))) {
    return;
  }
  // The journal has the name already, for the order that it holds to be rejected.
  name.insert(name.rfind('-'), fmt::format("f{}", trade.id));
  late_fills_[pair].push_back({trade, opened, std::move(name), stop});
}

void Ledger::adopt_late_fills() {
  for (auto next = late_fills_.begin(); next != late_fills_.end();) {
    const auto current = next++;
    const auto& [pair, fills] = *current;
    if (!make_way_for_entry(pair)) continue;
    for (const LateFill& fill : fills) adopt_late(pair, fill);
    if (!posted_.empty()) link_.post(std::exchange(posted_, {}));
    late_fills_.erase(current);
  }
}

/// Returns whether the engine can take an entry now. It has at most one in a pair, and opens no
/// position while the orders of the last one are working.
bool Ledger::make_way_for_entry(int pair) {
  const bool is_held = !link_.books[pair].held.is_zero();
  bool is_clear = is_held || stops_.working(pair) == nullptr;
  for (const OrderTicket& order : link_.tracker.tracked_orders(pair)) {
    const bool is_entry = order.role == OrderRole::entry;
    if (is_entry && order.is_limit) link_.tracker.cancel(order);
    is_clear = is_clear && is_held && !is_entry;
  }
  return is_clear;
}

void Ledger::adopt_late(int pair, const LateFill& late) {
  const AccountTrade& trade = late.trade;
  PairBook& book = link_.books[pair];
  // It may have been closed by hand meanwhile.
  const Decimal left = trade.buys ? book.foreign : Decimal() - book.foreign;
  const Decimal quantity = std::min(late.quantity, left);
  if (quantity <= Decimal() || are_opposed(book.held, trade.signed_quantity())) return;
  Fill fill = fill_of(trade, quantity);
  fill.order = --last_found_;
  fill.realized = Decimal();
  posted_.emplace_back(OrderFound{{.id = fill.order,
                                   .client_id = late.name,
                                   .pair = pair,
                                   .quantity = quantity,
                                   .price = trade.price,
                                   .time = fill.time,
                                   .side = trade.buys ? 1.0 : -1.0,
                                   .venue_id = std::to_string(trade.order),
                                   .stop = late.stop,
                                   .leverage = leverages_[pair]},
                                  book.held.is_zero()});
  const Decimal change = trade.buys ? quantity : Decimal() - quantity;
  book.foreign -= change;
  change_position(pair, change, fill, trade.time);
  posted_.emplace_back(std::move(fill));
}

}  // namespace lockstep::binance::usdm
