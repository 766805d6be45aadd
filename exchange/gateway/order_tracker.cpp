#include "exchange/gateway/order_tracker.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/pair.hpp"

namespace lockstep::gateway {
namespace {

using Why = OrderRejected::Why;

Why why_rejected(const OrderTicket& order, const Answer& answer) {
  if (answer.kind == Answer::Kind::lapsed) return Why::never_arrived;
  if (answer.error == ErrorCause::overloaded && order.role == OrderRole::entry)
    return Why::try_again;
  return answer.error == ErrorCause::level_passed ? Why::level_passed : Why::refused;
}

}  // namespace

OrderTracker::OrderTracker(BrokerTransport& transport, RequestQueue& requests,
                           const Protocol& protocol, const VenueConfig& venue,
                           const AccountConfig& account, OrderMark mark,
                           std::deque<BrokerEvent>& events)
    : transport_(transport),
      requests_(requests),
      protocol_(protocol),
      books_fills_(protocol.trades_request({}, 0).has_value()),
      venue_(venue),
      recv_window_(account.recv_window),
      give_up_after_(account.give_up_after),
      events_(events),
      orders_(venue.pairs.size()),
      last_fill_(venue.pairs.size()),
      mark_(std::move(mark)),
      read_at_start_(venue.pairs.size()),
      ids_seen_(venue.pairs.size()),
      started_(transport.now()) {
  for (int pair = 0; pair < std::ssize(venue.pairs); ++pair)
    pairs_.emplace(protocol.symbol(pair), pair);
}

void OrderTracker::place(const std::vector<OrderTicket>& orders) {
  const OrderTicket& first = orders.front();
  for (const OrderTicket& order : orders) {
    if (TrackedOrder* const lost = find(order.pair, order.id)) {
      lost->placing = lost->repeated = true;
    } else {
      orders_[order.pair].push_back({.ticket = order, .placing = true});
    }
  }
  const bool is_entry = first.role == OrderRole::entry;
  requests_.call({.request = protocol_.place_request(orders),
                  .urgency = is_entry ? Urgency::entry : Urgency::exit,
                  .answered = [this, orders](const Answer& answer) { on_placed(orders, answer); },
                  .is_prompt = !is_entry,
                  // An earlier request may turn out to have placed it.
                  .is_wanted =
                      [this, pair = first.pair, id = first.id] {
                        const TrackedOrder* const order = find(pair, id);
                        return order != nullptr && order->ticket.venue_id.empty();
                      }});
}

void OrderTracker::cancel(const OrderTicket& order) {
  TrackedOrder* const tracked = find(order.pair, order.id);
  // An order that is no longer tracked has ended, and the engine is about to hear so.
  if (tracked == nullptr) return;
  tracked->ticket.successors = order.successors;
  if (!tracked->cancelling && tracked->cancel_refusal.empty()) tracked->cancel_wanted = true;
}

void OrderTracker::absorb(const OrderReport& report) {
  TrackedOrder* const order = find(report);
  if (order == nullptr && is_stray(report)) meet_stray(report);
  // A rejection is left to the reply to the placement, which says why.
  if (order == nullptr || (order->placing && report.state == OrderState::rejected)) return;
  order->suspect = false;
  merge(*order, report);
  conclude(*order);
}

void OrderTracker::pump(std::optional<Millis> listening_since) {
  listening_since_ = listening_since;
  const Millis now = transport_.now();
  for (std::list<TrackedOrder>& orders : orders_) {
    for (TrackedOrder& order : orders) {
      if (!read_at_start_[order.ticket.pair]) break;
      if (order.cancel_wanted && may_cancel(order)) send_cancel(order);
      if (order.is_lost() && !order.probing && order.search.probe_at &&
          now >= *order.search.probe_at) {
        send_probe(order);
      }
      if (order.needs_asking() && !order.asking && now >= order.ask_at) ask(order);
    }
  }
}

OrderTracker::TrackedOrder* OrderTracker::find(int pair, OrderId id) {
  for (TrackedOrder& order : orders_[pair]) {
    if (order.ticket.id == id) return &order;
  }
  return nullptr;
}

OrderTracker::TrackedOrder* OrderTracker::find(const OrderReport& report) {
  const auto pair = pairs_.find(report.symbol);
  if (pair == pairs_.end() || !read_at_start_[pair->second]) return nullptr;
  for (TrackedOrder& order : orders_[pair->second]) {
    const OrderTicket& own = order.ticket;
    if (own.venue_id.empty() ? own.client_id == report.client_id : own.venue_id == report.id) {
      return &order;
    }
  }
  return nullptr;
}

std::vector<OrderTicket> OrderTracker::tracked_orders(int pair) const {
  std::vector<OrderTicket> tickets;
  for (const TrackedOrder& order : orders_[pair]) tickets.push_back(order.ticket);
  return tickets;
}

void OrderTracker::release(const OrderTicket& order) {
  if (TrackedOrder* const tracked = find(order.pair, order.id)) forget(*tracked);
}

/// Makes a call about one order, whose handler runs only if the order is then still tracked.
void OrderTracker::call(const TrackedOrder& order, Call call, Handler handler) {
  call.answered = [this, handler, pair = order.ticket.pair,
                   id = order.ticket.id](const Answer& answer) {
    if (TrackedOrder* const tracked = find(pair, id)) (this->*handler)(*tracked, answer);
  };
  requests_.call(std::move(call));
}

/// As call(), for a cancellation, whose request it fills in.
void OrderTracker::call_cancel(const TrackedOrder& order, Call call, Handler handler) {
  const OrderTicket& ticket = order.ticket;
  const Purpose purpose = OrderMark::purpose_of(ticket.client_id).value_or(Purpose::exit);
  call.request = protocol_.cancel_request(ticket, mark_.cancel_id(ticket.id, purpose));
  call.answered = [this, handler, pair = ticket.pair, id = ticket.id](const Answer& answer) {
    if (TrackedOrder* const tracked = find(pair, id)) (this->*handler)(*tracked, answer);
    // The reply tells of a list's other leg too, whatever has become of this one.
    if (answer.kind != Answer::Kind::done) return;
    for (const OrderReport& report : protocol_.read_orders(answer.body)) absorb(report);
  };
  requests_.call(std::move(call));
}

bool OrderTracker::may_cancel(const TrackedOrder& order) const {
  const Millis now = transport_.now();
  if (order.ended || now < order.cancel_at) return false;
  // An order that was sent twice stays open until both requests have expired. While it is open the
  // venue refuses the other request as a duplicate, and afterwards it would place it.
  if (order.repeated && (order.placing || now < order.expires_at)) return false;
  // One leg is cancelled at a time, because cancelling a leg of a list ends the other too.
  return order.ticket.role == OrderRole::entry ||
         std::ranges::none_of(orders_[order.ticket.pair], [](const TrackedOrder& other) {
           return other.cancelling && other.ticket.role != OrderRole::entry;
         });
}

/// A stop is not taken away unless the limits have room for what replaces it.
void OrderTracker::send_cancel(TrackedOrder& order) {
  order.cancel_wanted = false;
  order.cancelling = true;
  const ReplacementOrders successors = order.ticket.successors;
  call_cancel(order,
              {.urgency = successors.exit ? Urgency::exit : Urgency::cancel,
               .orders_after = successors.count(),
               .is_prompt = successors.exit,
               .is_wanted =
                   [this, successors, pair = order.ticket.pair, id = order.ticket.id] {
                     const TrackedOrder* const tracked = find(pair, id);
                     return tracked != nullptr && tracked->ticket.successors == successors;
                   }},
              &OrderTracker::on_cancelled);
}

void OrderTracker::ask(TrackedOrder& order) {
  if (books_fills_ && order.reported < order.executed) {
    order.asking = true;
    call(order, {protocol_.trades_request(order.ticket, order.next_page).value()},
         &OrderTracker::on_trades);
  } else if (order.doubted) {
    order.asking = true;
    call(order, {protocol_.status_request(order.ticket)}, &OrderTracker::on_status);
  }
}

void OrderTracker::on_placed(const std::vector<OrderTicket>& orders, const Answer& answer) {
  if (answer.kind == Answer::Kind::done) {
    for (const OrderReport& report : protocol_.read_orders(answer.body)) absorb(report);
  }
  const bool is_rejected =
      answer.kind == Answer::Kind::lapsed ||
      (answer.kind == Answer::Kind::refused && answer.error != ErrorCause::duplicate);
  for (const OrderTicket& ticket : orders) {
    TrackedOrder* const order = find(ticket.pair, ticket.id);
    if (order == nullptr) continue;
    if (!answer.is_late) order->placing = false;
    if (answer.kind == Answer::Kind::unknown) {
      order->expires_at = std::max(order->expires_at, answer.expires_at);
    }
    if (order->announced) {
      // A market order that has not ended yet must not depend on the stream to do so.
      order->doubted = order->doubted || (ticket.at_market() && !order->ended);
    } else if (is_rejected) {
      // The refusal of one request says nothing of another.
      if (order->repeated) continue;
      events_.emplace_back(OrderRejected{ticket.id, answer.cause, why_rejected(ticket, answer)});
      forget(*order);
    } else if (!answer.is_late) {
      doubt(*order, answer);
      order->search = {};
      // An order that was refused as a duplicate is at the venue, and a query will find it.
      if (ticket.role != OrderRole::entry && answer.kind != Answer::Kind::refused) {
        begin_search(*order, answer);
      }
    }
  }
}

void OrderTracker::on_cancelled(TrackedOrder& order, const Answer& answer) {
  // By the time of a late answer the order has been queried, and may be in a new cancellation.
  if (answer.is_late) return;
  const auto reports = answer.kind == Answer::Kind::done ? protocol_.read_orders(answer.body)
                                                         : std::vector<OrderReport>();
  order.cancelling = false;
  for (const OrderReport& report : reports) {
    if (find(report) == &order) merge(order, report);
  }
  if (answer.kind == Answer::Kind::lapsed) {
    order.cancel_wanted = true;
  } else if (!order.ended && answer.kind == Answer::Kind::refused) {
    // Most likely the order has just filled.
    order.cancel_refusal = answer.cause;
    order.doubted = true;
  } else if (!order.ended) {
    doubt(order, answer);
    order.cancel_at = transport_.now() + order.cancel_backoff.next().count();
  }
  conclude(order);
}

void OrderTracker::on_status(TrackedOrder& order, const Answer& answer) {
  order.asking = false;
  order.ask_at = transport_.now() + order.backoff.next().count();
  if (answer.kind == Answer::Kind::done) {
    const std::vector<OrderReport> reports = protocol_.read_orders(answer.body);
    if (reports.size() != 1 || find(reports.front()) != &order) throw BadPayload("another order");
    merge(order, reports.front());
    order.doubted = !order.ended && order.ticket.at_market();
    if (std::exchange(order.suspect, false) && order.reported < order.executed) missed_news_ = true;
    if (books_fills_ && order.reported < order.executed) order.ask_at = 0;
    if (std::string reason = std::exchange(order.cancel_refusal, {});
        !reason.empty() && !order.ended) {
      events_.emplace_back(CancelRefused{order.ticket.id, std::move(reason)});
    }
    if (!order.needs_asking()) order.backoff.reset();
  } else if (answer.error == ErrorCause::archived || answer.error == ErrorCause::unknown_symbol ||
             (answer.error == ErrorCause::symbol_closed && order.is_unlisted)) {
    // A delisting ends all orders. A fill that it hides shows in the balances.
    order.ended = true;
  } else if (answer.error == ErrorCause::not_found) {
    on_not_found(order, answer);
    return;
  }
  conclude(order);
}

void OrderTracker::on_trades(TrackedOrder& order, const Answer& answer) {
  order.asking = false;
  order.ask_at = transport_.now() + order.backoff.next().count();
  if (answer.kind == Answer::Kind::done) {
    const TradePage page = protocol_.read_trades(answer.body);
    for (const TradeReport& trade : page.trades) book(order, trade);
    order.next_page = page.next.value_or(0);
    if (!order.needs_asking()) order.backoff.reset();
  } else if (answer.error == ErrorCause::unknown_symbol) {
    order.ended = true;
    order.executed = order.reported;
  }
  conclude(order);
}

void OrderTracker::merge(TrackedOrder& order, const OrderReport& report) {
  if (std::exchange(order.ticket.venue_id, report.id).empty()) note_arrival(order.ticket);
  order.was_cancelled = order.was_cancelled || report.state == OrderState::cancelled;
  const std::string& canceller = report.cancel_id;
  if (!canceller.empty() && !order.gives_way &&
      (!mark_.is_on(canceller) || mark_.is_from_this_run(canceller)))
    order.is_explained = true;
  order.times_not_found = 0;
  order.executed = std::max(order.executed, report.executed);
  order.ended = order.ended || report.has_ended();
  order.failed_to_trade = order.failed_to_trade || report.failed_to_trade;
  if (order.ended) order.doubted = false;
  if (!std::exchange(order.announced, true)) {
    events_.emplace_back(OrderAccepted{order.ticket.id, report.id});
  }
  for (const TradeReport& trade : report.trades) book(order, trade);
}

void OrderTracker::note_arrival(const OrderTicket& order) {
  const std::int64_t id = parse_integer(order.venue_id).value_or(0);
  std::set<std::int64_t>& seen = ids_seen_[order.pair];
  // Nothing that came before can concern the new position.
  if (OrderMark::purpose_of(order.client_id) == Purpose::opening) {
    bookmark_.note_read(protocol_.symbol(order.pair), id);
    seen.erase(seen.begin(), seen.lower_bound(id));
  }
  seen.insert(id);
}

void OrderTracker::book(TrackedOrder& order, const TradeReport& trade) {
  if (!order.trades.insert(trade.id).second) return;
  const OrderTicket& ticket = order.ticket;
  order.reported += trade.quantity;
  const bool is_latest = bookmark_.latest_fill(protocol_.symbol(ticket.pair)) < trade.time;
  const Fill fill = fill_of(ticket.pair, ticket.id, trade);
  // The bookmark goes first, so that the journal never has a fill without its time.
  if (is_latest) events_.emplace_back(ExecutionBatch{.bookmark = bookmark_.text()});
  events_.emplace_back(fill);
}

Fill OrderTracker::fill_of(int pair, OrderId order, const TradeReport& trade) {
  last_fill_[pair] = transport_.now();
  bookmark_.note_fill(protocol_.symbol(pair), trade.time);
  const bool in_quote = trade.fee_asset == quote_asset(venue_.pairs[pair]);
  double price = prices_.contains(trade.fee_asset) ? prices_.at(trade.fee_asset) : undefined;
  if (trade.fee_asset == base_asset(venue_.pairs[pair])) price = trade.price.to_double();
  return {.order = order,
          .venue_id = std::to_string(trade.id),
          .time = candle_open(trade.time, venue_.timeframe),
          .quantity = trade.quantity,
          .price = trade.price,
          .fee = trade.fee,
          .fee_asset = in_quote ? "" : trade.fee_asset,
          .stated_value = trade.value,
          .fee_value = trade.fee.to_double() * price};
}

void OrderTracker::doubt(TrackedOrder& order, const Answer& answer) {
  order.announced = false;
  order.doubted = true;
  order.give_up_at = answer.signed_at + give_up_after_;
  events_.emplace_back(OrderUnknown{
      order.ticket.id, answer.cause.empty() ? "the reply does not tell of it" : answer.cause});
}

void OrderTracker::conclude(TrackedOrder& order) {
  if (order.reported < order.ticket.quantity) {
    if (!order.ended || order.reported < order.executed) return;
    const OrderTicket& ticket = order.ticket;
    if (books_fills_ && ticket.role != OrderRole::entry && order.was_cancelled &&
        !order.is_explained) {
      if (!order.unexplained_since) order.unexplained_since = transport_.now();
      return;
    }
    if (ticket.role != OrderRole::entry && ticket.at_market() && order.reported.is_zero()) {
      expired_exit_ = true;
    }
    events_.emplace_back(OrderCancelled{ticket.id, order.failed_to_trade});
  }
  forget(order);
}

void OrderTracker::forget(TrackedOrder& order) {
  forgotten_[order.ticket.client_id] = transport_.now();
  orders_[order.ticket.pair].remove_if([&](const TrackedOrder& other) { return &other == &order; });
}

}  // namespace lockstep::gateway
