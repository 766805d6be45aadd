// The part of the ledger for an entry that was given up as lost, and has filled after all. Its
// trades count as someone else's until the engine can take them, and are then adopted.
#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "base/time/time.hpp"
#include "exchange/venues/binance/usdm/ledger.hpp"

namespace lockstep::binance::usdm {

std::optional<Decimal> Ledger::stop_of_lost_entry(int pair, const OrderDetails& order) const {
  const std::string& name = order.report.client_id;
  const auto purpose = OrderMark::purpose_of(name);
  if ((purpose != Purpose::opening && purpose != Purpose::addition) ||
      working(pair, order.number, name)) {
    return std::nullopt;
  }
  for (const OrderTicket& lost : link_.tracker.lost_entries()) {
    if (lost.client_id == name) return lost.stop;
  }
  const auto earlier = unacknowledged_.find(name);
  return earlier == unacknowledged_.end() ? std::nullopt : std::optional(earlier->second);
}

void Ledger::note_if_late_entry(int pair, const AccountTrade& trade, const Decimal& opened) {
  OrderDetails order = order_of(pair, trade);
  std::string& name = order.report.client_id;
  // The queries that hid the order may go on hiding it, and then its trade has no name.
  for (const OrderTicket& lost : std::views::reverse(link_.tracker.lost_entries())) {
    if (name.empty() && lost.pair == pair && lost.buys() == trade.buys &&
        trade.quantity <= lost.quantity && trade.time <= lost.time + 2 * link_.timeframe) {
      name = lost.client_id;
    }
  }
  const std::optional<Decimal> stop = stop_of_lost_entry(pair, order);
  if (opened.is_zero() || !stop) return;
  // The journal has the name already, for the order that it holds to be rejected.
  name.insert(name.rfind('-'), fmt::format("f{}", trade.id));
  link_.books[pair].late_fills.push_back({trade, opened, name, *stop});
}

void Ledger::adopt_late_fills() {
  for (int pair = 0; pair < link_.books.count(); ++pair) {
    std::vector<PairBook::LateFill>& fills = link_.books[pair].late_fills;
    if (fills.empty() || !link_.is_recovered(pair) || !make_way_for_entry(pair)) continue;
    for (const PairBook::LateFill& fill : std::exchange(fills, {})) adopt_late(pair, fill);
    link_.post(std::exchange(posted_, {}));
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

void Ledger::adopt_late(int pair, const PairBook::LateFill& late) {
  const AccountTrade& trade = late.trade;
  PairBook& book = link_.books[pair];
  // It may have been closed by hand meanwhile.
  const Decimal left = trade.buys ? book.foreign : Decimal() - book.foreign;
  const Decimal quantity = std::min(late.opened, left);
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
