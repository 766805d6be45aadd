// The part of the ledger that adopts the orders which bear the daemon's mark, and which the journal
// lacks. The fills of stops and targets need no order, so only entries and market exits are
// adopted.
#include <algorithm>

#include "base/text.hpp"
#include "base/time/time.hpp"
#include "exchange/venues/binance/usdm/ledger.hpp"

namespace lockstep::binance::usdm {

void Ledger::resume(const RecoveryState& journalled) {
  journalled_fills_ = journalled.filled;
  unacknowledged_ = journalled.unacknowledged;
  for (const std::string& id : journalled.latest_orders)
    last_journalled_.push_back(parse_integer(id).value_or(0));
}

Decimal Ledger::filled(const OrderTicket& order) const {
  if (const auto found = found_fills_.find(order.client_id); found != found_fills_.end())
    return found->second;
  const auto journalled = journalled_fills_.find(order.id);
  return journalled == journalled_fills_.end() ? Decimal() : journalled->second;
}

bool Ledger::journal_lacks(int pair, const OrderDetails& order) const {
  const std::string& name = order.report.client_id;
  return recovery_ && link_.mark.is_on(name) && order.number > last_journalled_[pair] &&
         !unacknowledged_.contains(name) && !found_fills_.contains(name);
}

void Ledger::recover(int pair, std::span<const AccountTrade> trades,
                     std::span<const OrderDetails> open) {
  const auto& known = link_.known[pair].by_number;
  link_.tracker.start(pair,
                      std::max(last_journalled_[pair], known.empty() ? 0 : known.rbegin()->first));
  recovery_ = Recovery();
  for (const AccountTrade& trade : trades) take(pair, trade);
  for (const OrderDetails& order : open) {
    if (journal_lacks(pair, order)) adopt(pair, order, OrderRole::entry, order.quantity);
  }
  find_levels(pair, open);
  std::erase_if(link_.books[pair].skipped_fills,
                [&](const auto& entry) { return !working(pair, entry.first, ""); });
  recovery_.reset();
  link_.post(std::exchange(posted_, {}), {pair});
  stops_.start(pair);
}

/// Gives nothing for an order of another role, and for an entry that does not fit the position.
std::optional<OrderTicket> Ledger::adopt(int pair, const OrderDetails& order, OrderRole role,
                                         const Decimal& quantity) {
  const std::string& name = order.report.client_id;
  const auto purpose = OrderMark::purpose_of(name);
  const bool is_entry = role == OrderRole::entry;
  if (is_entry ? purpose != Purpose::opening && purpose != Purpose::addition
               : purpose != Purpose::exit) {
    return std::nullopt;
  }
  const Decimal unskipped = quantity - link_.books[pair].skipped_of(order.number);
  // The list of open orders may lag behind an entry's last fill.
  if (unskipped <= Decimal()) return std::nullopt;
  const Decimal& held = link_.books[pair].held;
  if (is_entry && !held.is_zero() &&
      (purpose == Purpose::opening || order.buys != (held > Decimal()))) {
    link_.events.emplace_back(OtherDaemon{name});
    return std::nullopt;
  }
  // A later run has gone on without the orders that this one takes the place of.
  end_working(pair, role);
  end_working(pair, OrderRole::stop);
  OrderTicket ticket{.id = --last_found_,
                     .client_id = name,
                     .pair = pair,
                     .role = role,
                     .quantity = unskipped,
                     .price = order.limit,
                     .time = candle_open(order.time, link_.timeframe),
                     .side = order.buys == is_entry ? 1.0 : -1.0,
                     .is_limit = !order.limit.is_zero(),
                     .venue_id = order.report.id,
                     .leverage = leverages_[pair]};
  posted_.emplace_back(OrderFound{ticket, is_entry && held.is_zero()});
  recovery_->working[role] = {ticket};
  recovery_->has_found = true;
  found_fills_[name];
  return ticket;
}

void Ledger::end_working(int pair, OrderRole role) {
  if (const auto found = recovery_->working.extract(role))
    posted_.emplace_back(OrderCancelled{found.mapped().ticket.id});
  for (const OrderTicket& order : link_.tracker.tracked_orders(pair)) {
    if (order.role != role) continue;
    posted_.emplace_back(OrderCancelled{order.id});
    link_.tracker.release(order);
  }
  if (const OrderTicket* const stop = stops_.working(pair);
      stop != nullptr && role == OrderRole::stop) {
    posted_.emplace_back(OrderCancelled{stop->id});
    stops_.release(pair);
  }
}

/// The engine asks after a found order that is left working.
void Ledger::end_found_if_done(int pair, OrderRole role) {
  const FoundOrder& found = recovery_->working.at(role);
  const std::int64_t number = parse_integer(found.ticket.venue_id).value();
  const OrderReport& report = link_.known[pair].by_number.at(number).report;
  if (found.filled == found.ticket.quantity) {
    recovery_->working.erase(role);
  } else if (report.has_ended() &&
             found.filled + link_.books[pair].skipped_of(number) >= report.executed) {
    end_working(pair, role);
  }
}

/// The engine places the levels anew, and the ones that were found are then cancelled.
void Ledger::find_levels(int pair, std::span<const OrderDetails> open) {
  if (link_.books[pair].held.is_zero()) return;
  const std::optional<Decimal> stop = stops_.take_found_stop(pair);
  if (!stop && !recovery_->has_found) return;
  end_working(pair, OrderRole::stop);
  LevelsFound levels{pair, stop.value_or(Decimal())};
  for (const OrderDetails& order : open) {
    const std::string& name = order.report.client_id;
    if (link_.mark.is_on(name) && OrderMark::purpose_of(name) == Purpose::target)
      levels.target = order.limit;
  }
  posted_.emplace_back(std::move(levels));
}

}  // namespace lockstep::binance::usdm
