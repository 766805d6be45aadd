#include "exchange/venues/binance/usdm/ledger.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/time/time.hpp"

namespace lockstep::binance::usdm {

std::optional<VenueExit::By> made_by_venue(std::string_view client_id) {
  if (client_id.starts_with("autoclose-")) return VenueExit::By::liquidation;
  if (client_id.starts_with("adl_autoclose")) return VenueExit::By::deleveraging;
  if (client_id.starts_with("settlement_autoclose")) return VenueExit::By::delisting;
  return std::nullopt;
}

const OrderDetails& Ledger::order_of(int pair, const AccountTrade& trade) const {
  return link_.known.at(pair).by_number.at(trade.order);
}

std::optional<OrderTicket> Ledger::working(int pair, std::int64_t number,
                                           std::string_view name) const {
  const auto is_it = [&](const OrderTicket& order) {
    return order.venue_id.empty() ? order.client_id == name
                                  : parse_integer(order.venue_id) == number;
  };
  for (const OrderTicket& order : link_.tracker.tracked_orders(pair)) {
    if (is_it(order)) return order;
  }
  if (recovery_) {
    for (const auto& [role, found] : recovery_->working) {
      if (is_it(found.ticket)) return found.ticket;
    }
  }
  const OrderTicket* const stop = stops_.working(pair);
  if (stop == nullptr) return std::nullopt;
  const auto& parents = link_.known[pair].stops_by_child;
  const auto parent = parents.find(number);
  if (parent != parents.end()) name = parent->second.client_id;
  return stop->client_id == name ? std::optional(*stop) : std::nullopt;
}

Decimal Ledger::unfilled(const OrderTicket& order) const {
  if (order.id < 0) return order.quantity - recovery_->working.at(order.role).filled;
  return is_conditional(order) ? stops_.unfilled(order.pair) : link_.tracker.unfilled(order);
}

void Ledger::book_ahead(int pair, const AccountTrade& trade) {
  PairBook& book = link_.books[pair];
  if (!link_.is_recovered(pair) || trade.id <= book.cursor || book.ahead.contains(trade.id) ||
      !book.foreign.is_zero()) {
    return;
  }
  const auto entry = working(pair, trade.order, order_of(pair, trade).report.client_id);
  if (!entry || entry->role != OrderRole::entry || trade.quantity > unfilled(*entry)) return;
  book.ahead[trade.id] = trade.signed_quantity();
  post_fill(*entry, trade, trade.quantity);
  link_.post(std::exchange(posted_, {}));
}

void Ledger::book(int pair, std::span<const AccountTrade> trades) {
  for (const AccountTrade& trade : trades) take(pair, trade);
  // The cursor alone need not be journalled: reading a booked trade again books nothing.
  if (!posted_.empty() || has_surprise_) link_.post(std::exchange(posted_, {}));
}

void Ledger::take(int pair, const AccountTrade& trade) {
  PairBook& book = link_.books[pair];
  book.cursor = trade.id;
  if (book.ahead.erase(trade.id) == 0) {
    const OrderDetails& details = order_of(pair, trade);
    auto order = working(pair, trade.order, details.report.client_id);
    if (!order && journal_lacks(pair, details))
      order = adopt(pair, details, OrderRole::entry, details.quantity);
    if (order && order->role == OrderRole::entry && trade.quantity <= unfilled(*order)) {
      post_fill(*order, trade, trade.quantity);
    } else {
      take_other(pair, trade, std::move(order));
    }
  }
  net_positions(pair, trade);
}

/// Takes a trade that is not of an entry of the daemon's.
void Ledger::take_other(int pair, const AccountTrade& trade, std::optional<OrderTicket> order) {
  PairBook& book = link_.books[pair];
  const OrderDetails& details = order_of(pair, trade);
  const Decimal held = book.held_at_cursor();
  const bool is_own = order || link_.mark.is_from_this_run(details.report.client_id);
  Decimal part;
  if (are_opposed(held, trade.signed_quantity())) {
    const Decimal others = is_own ? Decimal() : size_of(book.foreign);
    part = std::clamp(trade.quantity - others, Decimal(), size_of(held));
  }
  book.foreign += trade.buys ? trade.quantity - part : part - trade.quantity;
  has_surprise_ = has_surprise_ || !is_own || part != trade.quantity;
  note_if_late_entry(pair, trade, trade.quantity - part);
  if (part.is_zero()) return;
  if (!order && journal_lacks(pair, details))
    order = adopt(pair, details, OrderRole::exit, std::min(details.quantity, size_of(held)));
  if (order && order->role != OrderRole::entry && part <= unfilled(*order)) {
    post_fill(*order, trade, part);
  } else {
    post_exit(pair, trade, fill_of(trade, part));
  }
}

/// Gives so much of the trade, with its share of the fee and the profit.
Fill Ledger::fill_of(const AccountTrade& trade, const Decimal& part) const {
  const auto share = [&](const Decimal& amount) {
    if (part == trade.quantity) return amount;
    return (amount * Decimal::from(part.to_double() / trade.quantity.to_double()))
        .truncated(Decimal::from(1e-8));
  };
  const bool is_outside = !trade.fee_asset.empty() && trade.fee_asset != link_.currency;
  Fill fill{.venue_id = std::to_string(trade.id),
            .time = candle_open(trade.time, link_.timeframe),
            .quantity = part,
            .price = trade.price,
            .fee = share(trade.fee),
            .fee_asset = is_outside ? trade.fee_asset : "",
            // What goes beyond the position opens another, and realizes nothing.
            .realized = trade.realized,
            .rate = 1};
  if (fill.fee_asset == fee_coin) fill.fee_value = fill.fee.to_double() * fee_coin_price_;
  return fill;
}

void Ledger::post_fill(const OrderTicket& order, const AccountTrade& trade, const Decimal& part) {
  const std::string number = std::to_string(trade.order);
  if (order.id < 0) {
    recovery_->working.at(order.role).filled += part;
    found_fills_[order.client_id] += part;
  } else if (is_conditional(order)) {
    if (auto acceptance = stops_.credit(order.pair, part)) posted_.emplace_back(*acceptance);
  } else if (link_.tracker.credit(order, number, part)) {
    posted_.emplace_back(OrderAccepted{order.id, number});
  }
  Fill fill = fill_of(trade, part);
  fill.order = order.id;
  if (order.role == OrderRole::entry) fill.realized = Decimal();
  change_position(order.pair, trade.buys ? part : Decimal() - part, fill, trade.time);
  posted_.emplace_back(std::move(fill));
  if (order.id < 0) end_found_if_done(order.pair, order.role);
}

/// Posts a closing trade that no working order accounts for.
void Ledger::post_exit(int pair, const AccountTrade& trade, Fill fill) {
  using By = VenueExit::By;
  const OrderDetails& details = order_of(pair, trade);
  const std::string& name = details.report.client_id;
  const Purpose purpose =
      link_.mark.is_on(name) ? OrderMark::purpose_of(name).value_or(Purpose::exit) : Purpose::exit;
  const auto& parents = link_.known[pair].stops_by_child;
  const auto parent = parents.find(trade.order);
  VenueExit exit{pair, made_by_venue(name).value_or(By::hand), {}, std::move(fill)};
  if (parent != parents.end() || purpose == Purpose::stop) exit.by = By::stop;
  if (parent != parents.end()) exit.level = parent->second.trigger;
  if (purpose == Purpose::target) {
    exit.by = By::target;
    exit.level = details.limit;
  }
  const bool is_long = link_.books[pair].held > Decimal();
  change_position(pair, is_long ? Decimal() - exit.fill.quantity : exit.fill.quantity, exit.fill,
                  trade.time);
  posted_.emplace_back(std::move(exit));
}

void Ledger::book_delisting(int pair, std::span<const IncomeRow> income) {
  PairBook& book = link_.books[pair];
  Decimal profit;
  Decimal fee;
  Millis time = book.changed_at;
  for (const IncomeRow& row : income) {
    if (row.of_trade == IncomeRow::OfTrade::profit) profit += row.amount;
    if (row.of_trade == IncomeRow::OfTrade::fee) fee -= row.amount;
    time = std::max(time, row.time);
    book.cursor = std::max(book.cursor.value_or(0), row.trade);
  }
  const Fill fill{.venue_id = std::to_string(book.cursor.value_or(0)),
                  .time = candle_open(time, link_.timeframe),
                  .quantity = size_of(book.held),
                  .fee = fee,
                  .realized = profit,
                  .rate = 1};
  book.ahead.clear();
  change_position(pair, Decimal() - book.held, fill, time);
  link_.post({VenueExit{pair, VenueExit::By::delisting, {}, fill}});
}

void Ledger::change_position(int pair, const Decimal& change, const Fill& fill, Millis time) {
  link_.books[pair].change_held(change, time);
  link_.note_booked(fill.realized.value() - (fill.fee_asset.empty() ? fill.fee : Decimal()));
}

/// An entry against someone else's position has only reduced that, so it is closed where it opened.
void Ledger::net_positions(int pair, const AccountTrade& trade) {
  PairBook& book = link_.books[pair];
  const Decimal held = book.held_at_cursor();
  if (!are_opposed(held, book.foreign)) return;
  const Decimal netted = std::min(size_of(held), size_of(book.foreign));
  book.foreign += held > Decimal() ? netted : Decimal() - netted;
  Fill fill = fill_of(trade, netted);
  fill.fee = {};
  fill.fee_asset.clear();
  fill.realized = Decimal();
  post_exit(pair, trade, std::move(fill));
}

}  // namespace lockstep::binance::usdm
