// The part of the order tracker that finds out whether an unanswered order reached the venue.
#include <algorithm>

#include "exchange/gateway/order_tracker.hpp"

namespace lockstep::gateway {
namespace {

/// How long the stream and the queries both get to tell of an order that the matching engine had.
constexpr Millis time_to_show = millis_per_second;

}  // namespace

void OrderTracker::adopt(const OrderTicket& order, const Decimal& credited) {
  const Millis now = transport_.now();
  TrackedOrder& adopted = orders_[order.pair].emplace_back(
      TrackedOrder{.ticket = order, .doubted = true, .give_up_at = now + give_up_after_});
  adopted.executed = adopted.reported = credited;
  if (order.role == OrderRole::entry || !order.venue_id.empty()) return;
  // The last run may have sent it just now, and with the longest window.
  adopted.expires_at = now + longest_life(recv_window_);
  adopted.search = {.sent_at = now - 1, .lag = time_to_show, .probe_at = adopted.expires_at};
  if (adopted.is_resting_stop()) adopted.search.repeat_at = now + shortest_window + time_to_show;
}

void OrderTracker::begin_search(TrackedOrder& order, const Answer& answer) const {
  const bool is_behind = answer.error == ErrorCause::backlog;
  order.search = {.sent_at = answer.signed_at,
                  .lag = is_behind ? recv_window_ : time_to_show,
                  .probe_at = order.expires_at};
  if (!order.is_resting_stop()) return;
  order.search.repeat_at =
      answer.error == ErrorCause::overloaded ? transport_.now() : answer.window_ends + time_to_show;
}

void OrderTracker::send_probe(TrackedOrder& order) {
  order.probing = true;
  call_cancel(order,
              {.urgency = Urgency::exit,
               .orders_after = order.ticket.at_market() ? 0 : 1,
               .is_wanted =
                   [this, pair = order.ticket.pair, id = order.ticket.id] {
                     const TrackedOrder* const tracked = find(pair, id);
                     return tracked != nullptr && tracked->is_lost();
                   }},
              &OrderTracker::on_probed);
}

void OrderTracker::on_probed(TrackedOrder& order, const Answer& answer) {
  order.probing = false;
  LostOrderSearch& search = order.search;
  // The order may have been sent again since this probe was signed.
  if (!search.probe_at || answer.signed_at < order.expires_at) return;
  if (answer.kind == Answer::Kind::refused && answer.error == ErrorCause::not_open) {
    search.probe_at.reset();
    search.not_open_at = transport_.now();
    order.ask_at = std::min(order.ask_at, absent_from(order));
  } else {
    search.probe_at = transport_.now() + order.cancel_backoff.next().count();
  }
}

void OrderTracker::on_not_found(TrackedOrder& order, const Answer& answer) {
  ++order.times_not_found;
  const Millis absent = absent_from(order);
  if (order.is_lost() && order.times_not_found >= proofs_of_absence && answer.signed_at >= absent) {
    events_.emplace_back(OrderRejected{order.ticket.id, "it never reached the venue",
                                       OrderRejected::Why::never_arrived});
    if (order.ticket.role == OrderRole::entry) lost_entries_.push_back(order.ticket);
    forget(order);
    return;
  }
  if (answer.signed_at < absent) order.ask_at = std::min(order.ask_at, absent);
  std::optional<Millis>& repeat_at = order.search.repeat_at;
  if (!order.is_lost() || !repeat_at) return;
  if (answer.signed_at < *repeat_at) {
    order.ask_at = std::min(order.ask_at, *repeat_at);
  } else {
    repeat_at.reset();
    events_.emplace_back(StopNotFound{order.ticket.id});
  }
}

Millis OrderTracker::absent_from(const TrackedOrder& order) const {
  const LostOrderSearch& search = order.search;
  if (!search.not_open_at || !listening_since_) return order.give_up_at;
  Millis from = *search.not_open_at + search.lag;
  // Only the queries can tell what happened before the stream was up.
  if (*listening_since_ > search.sent_at) from = std::max(from, *listening_since_ + recv_window_);
  return std::min(from, order.give_up_at);
}

}  // namespace lockstep::gateway
