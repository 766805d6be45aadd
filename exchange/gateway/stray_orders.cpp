// The part of the order tracker that deals with another daemon that bears the same mark.
#include "base/text.hpp"
#include "exchange/gateway/order_tracker.hpp"

namespace lockstep::gateway {

/// Whether an order that is not tracked is new, and bears the mark though this run did not send it.
bool OrderTracker::is_stray(const OrderReport& report) const {
  const auto pair = pairs_.find(report.symbol);
  const auto id = parse_integer(report.id);
  return pair != pairs_.end() && read_at_start_[pair->second] && mark_.is_on(report.client_id) &&
         !mark_.is_from_this_run(report.client_id) && !forgotten_.contains(report.client_id) &&
         id > read_at_start_[pair->second] && !ids_seen_[pair->second].contains(id.value_or(0));
}

void OrderTracker::meet_stray(const OrderReport& stray) {
  events_.emplace_back(OtherDaemon{stray.client_id});
  if (stray.has_ended() || OrderMark::purpose_of(stray.client_id) != Purpose::stop) return;
  const int pair = pairs_.at(stray.symbol);
  for (const TrackedOrder& order : orders_[pair]) {
    if (order.is_resting_stop() && parse_integer(order.ticket.venue_id) > parse_integer(stray.id))
      with_rival_stop_.insert(pair);
  }
}

void OrderTracker::settle_rival_stop(int pair, std::optional<OrderId> second) {
  with_rival_stop_.erase(pair);
  TrackedOrder* const tracked = second ? find(pair, *second) : nullptr;
  if (tracked == nullptr) return;
  for (TrackedOrder& leg : orders_[pair]) leg.gives_way = leg.ticket.role != OrderRole::entry;
  cancel(tracked->ticket);
}

std::vector<OrderTicket> OrderTracker::unexplained(int pair) const {
  std::vector<OrderTicket> tickets;
  // The legs of a list end together.
  for (const TrackedOrder& order : orders_[pair]) {
    if (order.ticket.role != OrderRole::entry && !order.ticket.venue_id.empty())
      tickets.push_back(order.ticket);
  }
  return tickets;
}

std::optional<Millis> OrderTracker::unexplained_since(int pair) const {
  for (const TrackedOrder& order : orders_[pair]) {
    if (order.unexplained_since) return order.unexplained_since;
  }
  return std::nullopt;
}

void OrderTracker::explain(const OrderTicket& order) {
  if (TrackedOrder* const tracked = find(order.pair, order.id)) {
    tracked->is_explained = true;
    conclude(*tracked);
  }
}

}  // namespace lockstep::gateway
