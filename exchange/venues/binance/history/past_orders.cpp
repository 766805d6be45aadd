#include "exchange/venues/binance/history/past_orders.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace lockstep::binance {
namespace {

/// The journal's number in the name of an order, or of its cancellation.
std::optional<OrderId> number_in(std::string_view name) {
  name = name.substr(0, name.rfind('-'));
  name = name.substr(name.rfind('-') + 1);
  return parse_integer(name.substr(0, name.find('c')));
}

bool is_same(const OrderTicket& ticket, const OrderReport& report) {
  return ticket.venue_id.empty() ? ticket.client_id == report.client_id
                                 : ticket.venue_id == report.id;
}

}  // namespace

bool has_exit(const std::vector<OrderTicket>& orders) {
  return std::ranges::count(orders, OrderRole::exit, &OrderTicket::role) > 0;
}

bool is_stop(const PastOrder& order) { return order.type == PastOrder::Type::stop; }

bool rests_to_sell(const PastOrder& order) { return !order.buys && !order.report.has_ended(); }

bool opens(const PastOrder& order) {
  return order.buys && OrderMark::purpose_of(order.report.client_id) == Purpose::opening;
}

bool counts_at(const PastOrder& order, Millis time) {
  return order.buys ? order.created <= time : order.report.has_ended() && order.updated <= time;
}

Decimal fee_in_coins(const PastOrder& purchase, const TradeReport& trade) {
  return purchase.report.symbol.starts_with(trade.fee_asset) ? trade.fee : Decimal();
}

Decimal coins_from(const PastOrder& order, const Decimal& booked, Millis until) {
  if (!order.buys) return booked - order.report.executed;
  Decimal coins = order.report.executed - booked;
  Decimal traded;
  for (const TradeReport& trade : order.report.trades) {
    const Decimal fee = fee_in_coins(order, trade);
    traded += trade.quantity;
    if (traded > booked) coins -= fee;
    if (trade.time > until) coins -= trade.quantity - fee;
  }
  return coins;
}

PastOrders::PastOrders(Known known, std::vector<PastOrder> orders)
    : known_(std::move(known)), orders_(std::move(orders)) {
  for (PastOrder& order : orders_) {
    const auto own = std::ranges::find_if(
        known_.tracked, [&](const OrderTicket& ticket) { return is_same(ticket, order.report); });
    if (own != known_.tracked.end()) {
      tracked_.emplace_back(own->id, &order);
    } else if (is_stray(order)) {
      strays_.push_back(&order);
    }
  }
  if (!known_.through) skip_earlier_journals();

  if (const PastOrder* const other = find_other_daemons()) {
    second_stop_ = find_second_stop();
    of_other_daemon_ = other;
    strays_.clear();
  }
}

bool PastOrders::is_tracked(const PastOrder& order) const {
  return std::ranges::count(tracked_, &order, &Numbered::value_type::second) > 0;
}

bool PastOrders::is_ours(const PastOrder& order) const {
  return known_.mark.is_on(order.report.client_id) || is_tracked(order);
}

bool PastOrders::is_stray(const PastOrder& order) const {
  const std::string& name = order.report.client_id;
  return order.number > known_.through && known_.mark.is_on(name) &&
         !known_.mark.is_from_this_run(name) && !known_.others.contains(order.number);
}

/// Only the last position of the bot's earlier journals can concern this journal.
void PastOrders::skip_earlier_journals() {
  const OrderMark own_folder{known_.mark.folder, "-"};
  const auto is_this_folders = [&](const PastOrder* stray) {
    return own_folder.is_on(stray->report.client_id);
  };
  auto first = std::ranges::find_if(strays_, is_this_folders);
  has_own_strays_ = first != strays_.end();
  // A journal that has traded has adopted that position already, unless its disk was full.
  if (known_.tracked.empty() && (!has_own_strays_ || !opens(**first))) {
    const auto last = std::find_if(
        std::make_reverse_iterator(first), strays_.rend(), [&](const PastOrder* stray) {
          return opens(*stray) && (!stray->report.executed.is_zero() || !stray->report.has_ended());
        });
    starts_before_journal_ = last != strays_.rend();
    if (starts_before_journal_) first = std::prev(last.base());
  }
  strays_.erase(strays_.begin(), first);

  // The ids of journal format 2 do not say which bot's they are.
  const auto unknown = std::ranges::find_if(orders_, [&](const PastOrder& order) {
    const std::string& name = order.report.client_id;
    return rests_to_sell(order) && name.starts_with("ls-") && !OrderMark::purpose_of(name) &&
           !is_ours(order);
  });
  if (unknown != orders_.end()) of_other_daemon_ = &*unknown;
}

/// While the journal's stop or target rests, a later run of this daemon can only have added, or
/// sold at market what that order leaves over. For anything else it would have cancelled it first.
const PastOrder* PastOrders::find_other_daemons() const {
  const Decimal covered = covered_at(end_of_time, Whose::tracked);
  if (covered.is_zero()) return nullptr;
  Decimal left_over = known_.held - covered;
  for (const auto& [id, own] : tracked_) {
    if (!own->buys) left_over += coins_from(*own, booked(id));
  }
  for (const PastOrder* stray : strays_) {
    if (opens(*stray)) return stray;
    if (stray->buys) continue;
    if (stray->type != PastOrder::Type::market || stray->quantity > left_over) return stray;
    left_over -= stray->report.executed;
  }
  return nullptr;
}

/// Two daemons that track one resting entry each put a stop on what it buys.
std::optional<OrderId> PastOrders::find_second_stop() const {
  const auto has_bought = [](const PastOrder* stray) {
    return stray->buys && !stray->report.executed.is_zero();
  };
  if (std::ranges::any_of(strays_, has_bought)) return std::nullopt;
  const auto first = std::ranges::find_if(
      strays_, [](const PastOrder* stray) { return rests_to_sell(*stray) && is_stop(*stray); });
  if (first == strays_.end()) return std::nullopt;
  for (const auto& [id, own] : tracked_) {
    if (rests_to_sell(*own) && is_stop(*own) && (*first)->number < own->number) return id;
  }
  return std::nullopt;
}

std::int64_t PastOrders::last_id() const { return orders_.empty() ? 0 : orders_.back().number; }

const PastOrder* PastOrders::find(const OrderTicket& tracked) const {
  const auto own = std::ranges::find(tracked_, tracked.id, &Numbered::value_type::first);
  return own == tracked_.end() ? nullptr : own->second;
}

Decimal PastOrders::booked(OrderId tracked) const {
  const auto filled = known_.filled.find(tracked);
  return filled == known_.filled.end() ? Decimal() : filled->second;
}

bool PastOrders::was_left_unsent(const OrderTicket& tracked) const {
  if (!tracked.venue_id.empty() || find(tracked) != nullptr) return false;
  return std::ranges::any_of(strays_, [&](const PastOrder* stray) {
    const OrderReport& report = stray->report;
    // An earlier order whose cancellation went unanswered is in the history under a new name.
    return !report.has_ended() || !report.executed.is_zero() ||
           number_in(report.client_id).value_or(tracked.id) >= tracked.id;
  });
}

/// The stop and the target of a list rest on the same coins, so the largest order counts alone.
Decimal PastOrders::covered_at(Millis time, Whose whose) const {
  Decimal covered;
  for (const PastOrder& order : orders_) {
    const bool rested = !order.buys && order.created <= time && !counts_at(order, time);
    if (rested && (whose == Whose::tracked ? is_tracked(order) : is_ours(order)))
      covered = std::max(covered, order.quantity);
  }
  return covered;
}

bool PastOrders::may_lack_sale() const {
  const bool was_leaving = has_exit(known_.tracked);
  // A partial exit is journalled along with the stop for the rest.
  if (!was_leaving && !covered_at(end_of_time, Whose::tracked).is_zero()) return false;
  bool is_sale = was_leaving;
  for (const PastOrder& order : orders_) {
    if (is_ours(order)) is_sale = !order.buys;
  }
  const Decimal uncovered = known_.held - covered_at(end_of_time, Whose::all_ours);
  return is_sale && uncovered.truncated(Decimal::from(known_.instrument.lot.size())) > Decimal();
}

bool PastOrders::strays_sell(const Decimal& quantity) const {
  Decimal sold;
  Decimal resting;
  for (const PastOrder* stray : strays_) {
    if (!stray->buys) sold += stray->report.executed;
    // A stop and a target rest on the same coins.
    if (rests_to_sell(*stray))
      resting = std::max(resting, stray->quantity - stray->report.executed);
  }
  return sold + resting + Decimal::from(known_.instrument.lot.size()) >= quantity;
}

}  // namespace lockstep::binance
