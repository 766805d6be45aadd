// The part of the order tracker that compares its orders with the venue's list of open ones.
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "exchange/gateway/order_tracker.hpp"

namespace lockstep::gateway {

AccountSnapshot OrderTracker::compare(AccountReport account, const std::vector<OrderReport>& open,
                                      Millis since, bool listened) {
  AccountSnapshot result{.balances = std::move(account.balances)};
  // Such early replies may still show orders that ended in the last run, and lack its last fills.
  const bool may_predate_start = since < started_;
  std::erase_if(forgotten_,
                [&](const auto& entry) { return entry.second < since - give_up_after_; });
  std::set<OrderId> listed;
  for (const OrderReport& report : open) {
    if (TrackedOrder* const order = find(report)) {
      listed.insert(order->ticket.id);
      merge(*order, report);
    } else if (mark_.is_on(report.client_id) && !forgotten_.contains(report.client_id)) {
      note_untracked(report, may_predate_start, result);
    }
  }
  for (int pair = 0; std::cmp_less(pair, orders_.size()); ++pair) {
    const auto filled = bookmark_.latest_fill(protocol_.symbol(pair));
    // Several changes can share a millisecond, so an equal time proves nothing.
    const bool is_up_to_date = filled ? account.updated > *filled : !may_predate_start;
    if (is_up_to_date) result.up_to_date.insert(pair);
    bool is_unsettled =
        last_fill_[pair] >= since || (may_predate_start && filled && !is_up_to_date);
    for (TrackedOrder& order : orders_[pair]) {
      const bool is_missing = !listed.contains(order.ticket.id);
      order.is_unlisted = is_missing;
      if (is_missing) note_unlisted(order, listened);
      is_unsettled = is_unsettled || is_missing || order.needs_asking();
      if (has_vanished(order)) {
        result.mismatched_orders.push_back(
            {fmt::format("the venue no longer knows the order {}, which it had accepted; if it has "
                         "reset the account, as a test host does, start a new state folder",
                         order.ticket.client_id),
             order.ticket.client_id, true});
      }
    }
    if (is_unsettled) result.unsettled.insert(pair);
  }
  return result;
}

/// Reports an open order that bears the daemon's mark and is not tracked.
void OrderTracker::note_untracked(const OrderReport& report, bool may_have_ended,
                                  AccountSnapshot& result) {
  const auto pair = pairs_.find(report.symbol);
  const bool is_traded = pair != pairs_.end() && read_at_start_[pair->second];
  if (may_have_ended && is_traded) {
    result.unsettled.insert(pair->second);
    return;
  }
  if (is_stray(report)) meet_stray(report);
  result.mismatched_orders.push_back(
      {fmt::format("the venue has the open order {} in {}, which bears this daemon's mark and is "
                   "not its own; it may be a position's only stop, so {}",
                   excerpt(report.client_id), excerpt(report.symbol),
                   is_traded ? "close that position with the daemon that opened it"
                             : "add its pair to market.pairs, and the position will be adopted"),
       report.client_id});
}

bool OrderTracker::has_vanished(const TrackedOrder& order) const {
  return order.times_not_found >= proofs_of_absence && transport_.now() > order.give_up_at &&
         !order.ticket.venue_id.empty();
}

void OrderTracker::note_unlisted(TrackedOrder& order, bool listened) {
  if (!order.announced || order.doubted || order.ended) return;
  order.doubted = true;
  order.suspect = listened;
}

}  // namespace lockstep::gateway
