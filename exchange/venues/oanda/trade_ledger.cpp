#include "exchange/venues/oanda/trade_ledger.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/time/time.hpp"
#include "exchange/core/payload.hpp"
#include "exchange/venues/oanda/protocol.hpp"

namespace lockstep::oanda {

using Kind = Transaction::Kind;
using nlohmann::json;

TradeLedger::TradeLedger(const VenueConfig& venue, OrderMark mark)
    : mark_(std::move(mark)), instruments_(venue.pairs.size()), timeframe_(venue.timeframe) {
  std::ranges::transform(venue.pairs, instruments_.begin(), instrument_of);
}

std::string TradeLedger::bookmark() const {
  const auto level_json = [](const Level& level) {
    return json{{"order", level.order}, {"price", level.price.text()}};
  };
  json trades = json::array();
  for (const auto& [id, trade] : trades_) {
    trades.push_back({{"id", id},
                      {"instrument", trade.instrument},
                      {"units", trade.units.text()},
                      {"stop", level_json(trade.stop)},
                      {"target", level_json(trade.target)}});
  }
  return json{{"transaction", cursor_.value_or(0)}, {"trades", trades}, {"fifo", keeps_fifo_}}
      .dump();
}

void TradeLedger::resume(const std::string& bookmark) {
  if (bookmark.empty()) return;
  const auto amount = [](const json& text) { return Decimal::parse(text_of(text)).value(); };
  const auto level = [&](const json& saved) {
    return Level{saved.at("order"), amount(saved.at("price"))};
  };
  const json saved = json::parse(bookmark);
  cursor_ = saved.at("transaction").get<TransactionId>();
  keeps_fifo_ = saved.value("fifo", false);
  for (const json& trade : saved.at("trades")) {
    trades_[trade.at("id")] = {trade.at("instrument"), amount(trade.at("units")),
                               level(trade.at("stop")), level(trade.at("target"))};
  }
}

void TradeLedger::read(const std::vector<Transaction>& transactions) {
  if (first_snapshot_) find_position_starts(transactions);
  for (const Transaction& transaction : transactions) {
    if (transaction.id <= cursor_) continue;
    take(transaction);
    cursor_ = transaction.id;
  }
}

ExecutionBatch TradeLedger::take_batch() {
  std::vector<int> caught_up;
  if (std::exchange(is_recovering_, false)) {
    end_recovery();
    for (int pair = 0; pair < std::ssize(instruments_); ++pair) caught_up.push_back(pair);
  }
  return {std::exchange(posted_, {}), bookmark(), std::move(caught_up)};
}

int TradeLedger::pair_of(const std::string& instrument) const {
  return static_cast<int>(std::ranges::find(instruments_, instrument) - instruments_.begin());
}

bool TradeLedger::holds(int pair) const {
  return std::ranges::any_of(
      trades_, [&](const auto& entry) { return entry.second.instrument == instrument(pair); });
}

std::optional<TransactionId> TradeLedger::trade_to_amend(const WorkingOrder& level) const {
  for (const auto& [id, trade] : trades_) {
    if (trade.instrument != instrument(level.ticket.pair)) continue;
    const Level& resting = trade.level(level.ticket.role);
    if (level.cancel_wanted ? resting.order != 0 : resting.price != level.ticket.price) return id;
  }
  return std::nullopt;
}

TransactionId TradeLedger::order_of(const WorkingOrder& level) const {
  for (const auto& [id, trade] : trades_) {
    if (trade.instrument == instrument(level.ticket.pair))
      return trade.level(level.ticket.role).order;
  }
  return 0;
}

WorkingOrder* TradeLedger::find(const Transaction& transaction) {
  for (auto& [id, order] : orders) {
    if (order.is_level()) continue;
    if (order.ticket.client_id == transaction.client_id || order.venue_id == transaction.order)
      return &order;
    // The reply that would have given its id was lost.
    if (order.venue_id == 0 && order.closes != 0 && order.closes == transaction.trade)
      return &order;
  }
  return nullptr;
}

void TradeLedger::announce(WorkingOrder& order, TransactionId venue_id) {
  if (!std::exchange(order.announced, true))
    posted_.emplace_back(OrderAccepted{order.ticket.id, std::to_string(venue_id)});
}

void TradeLedger::take(const Transaction& transaction) {
  switch (transaction.kind) {
    case Kind::order:
      if (WorkingOrder* const order = find(transaction)) {
        order->venue_id = transaction.id;
        // A market order is not announced yet, because the venue refuses one by cancelling it.
        if (order->ticket.is_limit) announce(*order, transaction.id);
      } else if (mark_.is_on(transaction.client_id) && is_recovering_) {
        found_orders_[transaction.id] = transaction;
      } else if (mark_.is_on(transaction.client_id) &&
                 !mark_.is_from_this_run(transaction.client_id)) {
        other_daemon_ = {transaction.client_id};
      }
      break;
    case Kind::stop:
    case Kind::target:
      if (const auto own = trades_.find(transaction.trade); own != trades_.end()) {
        (transaction.kind == Kind::stop ? own->second.stop : own->second.target) = {
            transaction.id, transaction.price};
      }
      break;
    case Kind::reject:
    case Kind::cancel:
      take_end(transaction);
      break;
    case Kind::fill:
      take_fill(transaction);
      break;
    case Kind::financing:
      take_financing(transaction);
      break;
    case Kind::other:
      break;
  }
}

void TradeLedger::take_end(const Transaction& end) {
  found_orders_.erase(end.order);
  for (auto& [id, trade] : trades_) {
    if (trade.stop.order == end.order) trade.stop = {};
    if (trade.target.order == end.order) trade.target = {};
  }
  const bool knew_of_fifo = keeps_fifo_;
  keeps_fifo_ = keeps_fifo_ || end.reason.find("FIFO_VIOLATION") != std::string::npos;
  const WorkingOrder* const order = find(end);
  if (order == nullptr) return;
  const OrderId id = order->ticket.id;
  if (order->announced || !order->ticket.venue_id.empty()) {
    posted_.emplace_back(OrderCancelled{id});
  } else {
    using Why = OrderRejected::Why;
    const bool may_pass = keeps_fifo_ != knew_of_fifo || may_try_bound_again(order->ticket, end);
    posted_.emplace_back(OrderRejected{id, "the venue ended it with " + excerpt(end.reason),
                                       may_pass ? Why::try_again : Why::refused});
  }
  orders.erase(id);
}

/// An entry that met its bound is sized afresh at the next quote, but not without end.
bool TradeLedger::may_try_bound_again(const OrderTicket& order, const Transaction& end) {
  constexpr int most_tries = 3;
  if (end.reason != "BOUNDS_VIOLATION") return false;
  auto& [candle, tries] = bounds_met_[order.pair];
  if (std::exchange(candle, order.time) != order.time) tries = 0;
  return ++tries < most_tries;
}

Fill TradeLedger::fill_of(const Transaction& fill, const TradePart& part) const {
  return {.venue_id = fmt::format("{}/{}", fill.id, part.trade),
          .time = joined_open(candle_open(fill.time, timeframe_), timeframe_),
          .quantity = part.units,
          .price = part.price,
          .realized = part.realized,
          .rate = part.realized > Decimal() ? fill.gain_rate : fill.loss_rate,
          .holding_cost = Decimal() - part.financing};
}

void TradeLedger::take_fill(const Transaction& fill) {
  WorkingOrder* order = find(fill);
  if (order == nullptr && is_recovering_ && mark_.is_on(fill.client_id)) order = adopt_filled(fill);
  const bool is_entry = order != nullptr && order->ticket.role == OrderRole::entry;
  Decimal commission = fill.commission;
  Decimal filled;
  const auto post = [&](Fill own) {
    announce(*order, fill.order);
    own.order = order->ticket.id;
    filled += own.quantity;
    posted_.emplace_back(std::move(own));
  };
  for (const TradePart& part : fill.parts) {
    const auto own = trades_.find(part.trade);
    if (own == trades_.end()) continue;
    Fill exit = fill_of(fill, part);
    exit.fee = std::exchange(commission, {});
    if (order != nullptr && !is_entry) {
      post(std::move(exit));
    } else {
      take_unasked_exit(fill, part, std::move(exit));
    }
    own->second.units -= part.units;
    if (own->second.units <= Decimal()) trades_.erase(own);
  }
  if (is_entry && fill.opened) {
    trades_[fill.opened->trade] = {fill.opened->instrument, fill.opened->units};
    Fill entry = fill_of(fill, *fill.opened);
    entry.fee = commission;
    post(std::move(entry));
  } else if (fill.opened) {
    shared_.insert(pair_of(fill.opened->instrument));
    has_foreign_trade_ = true;
  }
  if (order == nullptr) return;
  const OrderId id = order->ticket.id;
  if (filled < order->ticket.quantity) posted_.emplace_back(OrderCancelled{id});
  orders.erase(id);
}

void TradeLedger::take_unasked_exit(const Transaction& fill, const TradePart& part, Fill exit) {
  using By = VenueExit::By;
  const OwnTrade& trade = trades_.at(part.trade);
  const int pair = pair_of(trade.instrument);
  if (fill.order != trade.stop.order && fill.order != trade.target.order) {
    const bool is_closeout = fill.reason == "MARKET_ORDER_MARGIN_CLOSEOUT";
    posted_.emplace_back(
        VenueExit{pair, is_closeout ? By::closeout : By::hand, {}, std::move(exit)});
    return;
  }
  const OrderRole role = fill.order == trade.stop.order ? OrderRole::stop : OrderRole::target;
  const Decimal& level = trade.level(role).price;
  const auto wanted = std::ranges::find_if(orders, [&](const auto& entry) {
    const OrderTicket& ticket = entry.second.ticket;
    return ticket.pair == pair && ticket.role == role && ticket.price == level &&
           ticket.quantity == part.units;
  });
  if (wanted == orders.end()) {
    posted_.emplace_back(
        VenueExit{pair, role == OrderRole::stop ? By::stop : By::target, level, std::move(exit)});
    return;
  }
  announce(wanted->second, fill.order);
  exit.order = wanted->first;
  posted_.emplace_back(std::move(exit));
  orders.erase(wanted);
}

void TradeLedger::take_financing(const Transaction& daily) {
  for (const TradePart& part : daily.parts) {
    const int pair = pair_of(part.instrument);
    const bool is_ours = part.trade != 0 ? trades_.contains(part.trade)
                                         : std::cmp_less(pair, instruments_.size()) && holds(pair);
    if (is_ours) posted_.emplace_back(Financing{pair, daily.time, part.financing});
  }
}

void TradeLedger::see_others(const Snapshot& snapshot) {
  shared_.clear();
  for (const TradePart& trade : snapshot.trades) {
    if (!trades_.contains(trade.trade)) shared_.insert(pair_of(trade.instrument));
  }
}

std::optional<std::pair<TransactionId, Decimal>> TradeLedger::trade_to_close(
    const OrderTicket& order) const {
  if (order.role == OrderRole::entry) return std::nullopt;
  if (!shared_.contains(order.pair) && !(keeps_fifo_ && would_leave_equal_sizes(order)))
    return std::nullopt;
  std::optional<std::pair<TransactionId, Decimal>> chosen;
  for (const auto& [id, trade] : trades_) {
    // Under FIFO rules the smallest trade is reduced, since its remainder cannot equal another's
    // size.
    const bool is_better = !chosen || (keeps_fifo_ && trade.units < chosen->second);
    if (trade.instrument == instrument(order.pair) && is_better) chosen = {id, trade.units};
  }
  if (chosen) chosen->second = std::min(chosen->second, order.quantity);
  return chosen;
}

/// Gives the sizes of the pair's trades, oldest first.
std::vector<Decimal> TradeLedger::sizes_in(int pair) const {
  std::vector<Decimal> sizes;
  for (const auto& [id, trade] : trades_) {
    if (trade.instrument == instrument(pair)) sizes.push_back(trade.units);
  }
  return sizes;
}

bool TradeLedger::would_leave_equal_sizes(const OrderTicket& exit) const {
  const std::vector<Decimal> sizes = sizes_in(exit.pair);
  Decimal left = exit.quantity;
  for (auto size = sizes.begin(); size != sizes.end() && left > Decimal(); ++size) {
    if (left < *size) return std::find(size + 1, sizes.end(), *size - left) != sizes.end();
    left -= *size;
  }
  return false;
}

Decimal TradeLedger::units_to_open(const OrderTicket& entry) const {
  // Only a market order with a stop finds out in time whether the account has FIFO rules.
  if (!keeps_fifo_ && !entry.is_limit && !entry.stop.is_zero()) return entry.quantity;
  const std::vector<Decimal> taken = sizes_in(entry.pair);
  const Decimal lot = Decimal::from(steps(entry.pair).lot.size());
  Decimal units = entry.quantity;
  while (!lot.is_zero() && std::ranges::count(taken, units) > 0) units -= lot;
  const bool is_enough =
      units > Decimal() && units >= Decimal::from(steps(entry.pair).min_quantity);
  return is_enough ? units : entry.quantity;
}

AccountSnapshot TradeLedger::compare(const Snapshot& snapshot) const {
  AccountSnapshot result{.balances = {{snapshot.currency, snapshot.balance}}};
  result.shared_pairs = shared_;
  for (const auto& [id, trade] : trades_) {
    const auto theirs = std::ranges::find(snapshot.trades, id, &TradePart::trade);
    const Decimal units = theirs == snapshot.trades.end() ? Decimal() : theirs->units;
    if (units == trade.units) continue;
    result.mismatched_orders.push_back(
        {fmt::format("the venue has {} units in the trade {}, and its log leaves {}; close that "
                     "trade, and start a new state folder",
                     units.text(), id, trade.units.text()),
         {},
         true});
  }
  for (const auto& pending : snapshot.pending) {
    const std::string& name = pending.second;
    const auto is_it = [&](const auto& entry) { return entry.second.ticket.client_id == name; };
    if (!mark_.is_on(name) || std::ranges::any_of(orders, is_it)) continue;
    result.mismatched_orders.push_back(
        {fmt::format(
             "the venue has the pending entry {}, which bears this daemon's mark and is not "
             "its own; stop the daemon that sent it, which cancels it",
             excerpt(name)),
         name});
  }
  return result;
}

}  // namespace lockstep::oanda
