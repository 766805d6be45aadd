#include "daemon/engine/orders/order_reports.hpp"

namespace lockstep::engine {

void OrderReports::handle(const OrderAccepted& report) {
  const Order& order = orders_.get(report.order);
  orders_.accept(order, report.venue_id);
  if (order.ticket.role != OrderRole::entry) refusals_.on_accepted(order.ticket.pair);
  stops_.on_accepted(order);
  converger_.converge(order.ticket.pair);
}

void OrderReports::handle(const OrderCancelled& report) {
  const Order& order = orders_.get(report.order);
  const OrderTicket& ticket = order.ticket;
  const int pair = ticket.pair;
  const bool was_working = !is_final(order.state);
  const bool was_unasked = is_resting(order.state);
  orders_.apply(order, OrderEvent::cancelled, was_unasked ? "the daemon did not ask for that" : "");
  if (!was_working) return;
  if (ticket.role == OrderRole::stop) refusals_.set_cancel_refused(pair, false);
  if (ticket.role == OrderRole::entry) {
    end_entry(pair, false);
  } else if (ticket.at_market() && order.filled.is_zero() && portfolio_.position(pair)) {
    refusals_.set_exit_refused(pair);
    refusals_.set_reason(pair, "its market order ended with no fill");
  } else if (ticket.role == OrderRole::stop && !broker_.guarantees_fills &&
             (order.filled > Decimal() || report.failed_to_trade)) {
    stops_.pass_level(pair, OrderRole::stop);
  } else if (was_unasked && order.filled.is_zero() && refusals_.count_unasked_end(pair)) {
    refusals_.set_reason(pair, "the venue, or someone at it, keeps ending them");
    if (ticket.role == OrderRole::target) stops_.on_refused(ticket);
    if (ticket.role == OrderRole::stop) refusals_.set_stop_refused(pair, true);
  }
  converger_.converge(pair);
}

void OrderReports::handle(const OrderRejected& report) {
  using Why = OrderRejected::Why;
  const Order& order = orders_.get(report.order);
  const OrderTicket& ticket = order.ticket;
  const int pair = ticket.pair;
  const bool is_lost = report.why == Why::never_arrived;
  const bool may_try_again = is_lost || report.why == Why::try_again;
  orders_.apply(order, OrderEvent::rejected, report.reason);
  if (ticket.role == OrderRole::entry) {
    plans_.note_stopped_entry(pair, {is_lost ? Cause::downtime : Cause::rejection, report.reason});
    end_entry(pair, may_try_again);
  } else if (report.why == Why::level_passed && !ticket.at_market()) {
    stops_.on_refused_as_passed(ticket);
  } else if (!may_try_again && portfolio_.position(pair)) {
    refusals_.set_reason(pair, report.reason);
    if (ticket.at_market()) {
      refusals_.set_exit_refused(pair);
    } else {
      stops_.on_refused(ticket);
    }
  }
  converger_.converge(pair);
}

void OrderReports::handle(const OrderUnknown& report) {
  const Order& order = orders_.get(report.order);
  orders_.apply(order, OrderEvent::contact_lost, report.cause);
  if (broker_.exits_only_reduce) converger_.converge(order.ticket.pair);
}

void OrderReports::handle(const CancelRefused& report) {
  const Order& order = orders_.get(report.order);
  orders_.apply(order, OrderEvent::cancel_refused, report.reason);
  refusals_.set_cancel_refused(order.ticket.pair, true);
  refusals_.set_reason(order.ticket.pair, report.reason);
  converger_.converge(order.ticket.pair);
}

void OrderReports::handle(const Fill& fill) {
  if (booker_.book(fill)) converger_.converge(orders_.get(fill.order).ticket.pair);
}

void OrderReports::handle(const VenueExit& exit) {
  booker_.book(exit);
  converger_.converge(exit.pair);
}

/// The pair's entry order has ended short of its quantity.
void OrderReports::end_entry(int pair, bool may_try_again) {
  Plan plan = plans_[pair];
  if (plan.entry.placed && may_try_again && plan.entry.signal_time == markets_.last_bar()) {
    // The signal stands, and is sized afresh at the next quote unless that comes too late.
    plan.entry.placed = false;
  } else if (plan.entry.placed) {
    plan.drop_entry();
  }
  if (!portfolio_.position(pair)) plan.exit = false;
  plans_.set(pair, plan);
}

}  // namespace lockstep::engine
