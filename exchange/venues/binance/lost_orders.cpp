// The part of the order tracker that finds out whether an unanswered order reached the venue.
#include <algorithm>

#include "exchange/venues/binance/order_tracker.hpp"

namespace lockstep::binance {
namespace {

/// How long the stream and the queries both get to tell of an order that the matching engine had.
constexpr Millis time_to_show = millis_per_second;

}  // namespace

void OrderTracker::adopt(const OrderTicket& order) {
  const Millis now = wire_.now();
  Tracked& adopted = orders_[order.pair].emplace_back(
      Tracked{.ticket = order, .doubted = true, .give_up_at = now + give_up_after_});
  if (order.role == OrderRole::entry || !order.venue_id.empty()) return;
  // The last run may have sent it just now, and with the longest window.
  adopted.expires_at = now + longest_life(recv_window_);
  adopted.search = {.sent_at = now - 1, .lag = time_to_show, .probe_at = adopted.expires_at};
  if (adopted.is_resting_stop()) adopted.search.repeat_at = now + shortest_window + time_to_show;
}

void OrderTracker::begin_search(Tracked& order, const Answer& answer) const {
  // With these the venue says that its back end may have the order, and is behind.
  const bool is_behind =
      answer.error.code == bad_back_end_reply || answer.error.code == back_end_timeout;
  order.search = {.sent_at = answer.signed_at,
                  .lag = is_behind ? recv_window_ : time_to_show,
                  .probe_at = order.expires_at};
  if (!order.is_resting_stop()) return;
  order.search.repeat_at =
      answer.error.code == overloaded ? wire_.now() : answer.window_ends + time_to_show;
}

void OrderTracker::send_probe(Tracked& order) {
  order.probing = true;
  call(order,
       {.method = "DELETE",
        .path = "order",
        .urgency = Urgency::exit,
        .orders_after = order.ticket.at_market() ? 0 : 1,
        .is_wanted =
            [this, pair = order.ticket.pair, id = order.ticket.id] {
              const Tracked* const tracked = find(pair, id);
              return tracked != nullptr && tracked->is_lost();
            }},
       &OrderTracker::on_probed);
}

void OrderTracker::on_probed(Tracked& order, const Answer& answer) {
  order.probing = false;
  Search& search = order.search;
  // It may have been sent again since.
  if (!search.probe_at || answer.signed_at < order.expires_at) return;
  if (answer.kind == Answer::Kind::refused && answer.says("Unknown order")) {
    search.probe_at.reset();
    search.not_open_at = wire_.now();
    order.ask_at = std::min(order.ask_at, absent_from(order));
  } else {
    search.probe_at = wire_.now() + order.cancel_backoff.next().count();
  }
}

void OrderTracker::on_not_found(Tracked& order, const Answer& answer) {
  ++order.times_not_found;
  const Millis absent = absent_from(order);
  if (order.is_lost() && order.times_not_found >= proofs_of_absence && answer.signed_at >= absent) {
    events_.emplace_back(OrderRejected{order.ticket.id, "it never reached the venue",
                                       OrderRejected::Why::never_arrived});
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

Millis OrderTracker::absent_from(const Tracked& order) const {
  const Search& search = order.search;
  if (!search.not_open_at || !listening_since_) return order.give_up_at;
  Millis from = *search.not_open_at + search.lag;
  // Of what happened before the stream was there, only the queries can tell.
  if (*listening_since_ > search.sent_at) from = std::max(from, *listening_since_ + recv_window_);
  return std::min(from, order.give_up_at);
}

}  // namespace lockstep::binance
