#include "exchange/binance/order_tracker.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "exchange/pair.hpp"

namespace lockstep::binance {
namespace {

using Why = OrderRejected::Why;

constexpr std::size_t trades_a_page = 1000;
/// Queries lag, so one "does not exist" proves nothing.
constexpr int proofs_of_absence = 3;

bool says(const Answer& answer, std::string_view words) {
  return answer.error.message.find(words) != std::string::npos;
}

Why why_rejected(const Answer& answer) {
  if (answer.kind == Answer::Kind::lapsed) return Why::never_arrived;
  return says(answer, "trigger immediately") || says(answer, "immediately match") ||
                 says(answer, "relationship of the prices")
             ? Why::level_passed
             : Why::refused;
}

}  // namespace

OrderTracker::OrderTracker(Wire& wire, SignedRest& rest, const VenueConfig& venue,
                           Millis give_up_after, std::deque<BrokerEvent>& events)
    : wire_(wire),
      rest_(rest),
      venue_(venue),
      give_up_after_(give_up_after),
      events_(events),
      orders_(venue.pairs.size()),
      last_fill_(venue.pairs.size()),
      started_(wire.now()) {
  for (const std::string& pair : venue.pairs) pairs_.emplace(symbol_of(pair), pairs_.size());
}

void OrderTracker::place(const std::vector<OrderTicket>& orders, std::string_view path,
                         Params params) {
  const OrderTicket& first = orders.front();
  for (const OrderTicket& order : orders) {
    orders_[order.pair].push_back({.ticket = order, .placing = true});
  }
  params.emplace_back("symbol", symbol_of(venue_.pairs[first.pair]));
  rest_.call({"POST",
              path,
              std::move(params),
              first.role == OrderRole::entry ? Urgency::entry : Urgency::exit,
              {.orders = std::ssize(orders)},
              [this, orders](const Answer& answer) { on_placed(orders, answer); }});
}

void OrderTracker::cancel(const OrderTicket& order) {
  // For one that is forgotten, the news of its end is on its way.
  if (Tracked* tracked = find(order.pair, order.id)) tracked->cancel_wanted = true;
}

void OrderTracker::adopt(const OrderTicket& order) {
  orders_[order.pair].push_back(
      {.ticket = order, .doubted = true, .give_up_at = wire_.now() + give_up_after_});
}

void OrderTracker::absorb(const OrderReport& report) {
  Tracked* const order = find(report);
  // The reply to its placement says why.
  if (order == nullptr || (order->placing && report.status == "REJECTED")) return;
  order->suspect = false;
  merge(*order, report);
  conclude(*order);
}

void OrderTracker::pump() {
  const Millis now = wire_.now();
  for (std::list<Tracked>& orders : orders_) {
    for (Tracked& order : orders) {
      // One at a time, because cancelling a leg of a list ends the other too.
      if (order.cancel_wanted && !order.ended && now >= order.cancel_at &&
          std::ranges::none_of(orders, &Tracked::cancelling)) {
        send_cancel(order);
      }
      if (order.needs_asking() && !order.asking && now >= order.ask_at) ask(order);
    }
  }
}

Statement OrderTracker::compare(AccountReport account, const std::vector<OrderReport>& open,
                                Millis since, std::string_view prefix, bool listened) {
  Statement result{.balances = std::move(account.balances)};
  // They may then still show orders that ended in the last run, and lack its last fills.
  const bool may_predate_start = since < started_;
  std::erase_if(forgotten_,
                [&](const auto& entry) { return entry.second < since - give_up_after_; });
  std::set<OrderId> listed;
  for (const OrderReport& report : open) {
    if (Tracked* const order = find(report)) {
      listed.insert(order->ticket.id);
      merge(*order, report);
    } else if (report.client_id.starts_with(prefix) && !forgotten_.contains(report.client_id)) {
      if (const auto pair = pairs_.find(report.symbol); may_predate_start && pair != pairs_.end()) {
        result.unsettled.insert(pair->second);
        continue;
      }
      result.mismatched_orders.push_back(fmt::format(
          "the venue has the open order {} in {}, which bears this daemon's mark and is not "
          "working "
          "in its journal; if the journal was restored or copied, cancel that order at the venue",
          excerpt(report.client_id), excerpt(report.symbol)));
    }
  }
  for (int pair = 0; std::cmp_less(pair, orders_.size()); ++pair) {
    const auto filled = fill_times_.latest(symbol_of(venue_.pairs[pair]));
    // Several changes can share a millisecond, so an equal time proves nothing.
    const bool is_up_to_date = filled ? account.updated > *filled : !may_predate_start;
    if (is_up_to_date) result.up_to_date.insert(pair);
    if (last_fill_[pair] >= since || (may_predate_start && filled && !is_up_to_date)) {
      result.unsettled.insert(pair);
    }
    for (Tracked& order : orders_[pair]) {
      const bool is_missing = !listed.contains(order.ticket.id);
      if (is_missing && order.announced && !order.doubted) {
        order.doubted = true;
        order.suspect = listened;
      }
      if (is_missing || order.needs_asking()) result.unsettled.insert(pair);
      if (order.times_not_found >= proofs_of_absence && wire_.now() > order.give_up_at &&
          !order.ticket.venue_id.empty()) {
        result.mismatched_orders.push_back(fmt::format(
            "the venue no longer knows the order {}, which it had accepted; if it has reset the "
            "account, as a test host does, start a new state folder",
            order.ticket.client_id));
      }
    }
  }
  return result;
}

OrderTracker::Tracked* OrderTracker::find(int pair, OrderId id) {
  for (Tracked& order : orders_[pair]) {
    if (order.ticket.id == id) return &order;
  }
  return nullptr;
}

OrderTracker::Tracked* OrderTracker::find(const OrderReport& report) {
  const auto pair = pairs_.find(report.symbol);
  if (pair == pairs_.end()) return nullptr;
  for (Tracked& order : orders_[pair->second]) {
    const OrderTicket& own = order.ticket;
    if (own.venue_id.empty() ? own.client_id == report.client_id : own.venue_id == report.id) {
      return &order;
    }
  }
  return nullptr;
}

/// A call about one order, whose handler runs only if that is still followed.
void OrderTracker::call(Tracked& order, Call call, Handler handler) {
  const OrderTicket& ticket = order.ticket;
  call.params.emplace_back("symbol", symbol_of(venue_.pairs[ticket.pair]));
  if (ticket.venue_id.empty()) {
    call.params.emplace_back("origClientOrderId", ticket.client_id);
  } else {
    call.params.emplace_back("orderId", ticket.venue_id);
  }
  call.answered = [this, handler, pair = ticket.pair, id = ticket.id](const Answer& answer) {
    if (Tracked* const tracked = find(pair, id)) (this->*handler)(*tracked, answer);
    // The reply to a cancel tells of the list's other leg too, whatever has become of this one.
    if (handler != &OrderTracker::on_cancelled || answer.kind != Answer::Kind::done) return;
    for (const OrderReport& report : parse_orders(answer.body)) absorb(report);
  };
  rest_.call(std::move(call));
}

void OrderTracker::send_cancel(Tracked& order) {
  order.cancel_wanted = false;
  order.cancelling = true;
  // A stop is not taken away unless the limits have room for what replaces it.
  const std::int64_t successors = order.ticket.role == OrderRole::entry ? 0 : 2;
  call(
      order,
      {.method = "DELETE", .path = "order", .urgency = Urgency::cancel, .orders_after = successors},
      &OrderTracker::on_cancelled);
}

void OrderTracker::ask(Tracked& order) {
  order.asking = true;
  if (order.reported < order.executed) {
    Params params{{"limit", std::to_string(trades_a_page)},
                  {"fromId", std::to_string(order.next_page)}};
    call(order, {"GET", "myTrades", std::move(params), Urgency::query, {.weight = 5}},
         &OrderTracker::on_trades);
  } else {
    call(order, {"GET", "order", {}, Urgency::query, {.weight = 4}}, &OrderTracker::on_status);
  }
}

void OrderTracker::on_placed(const std::vector<OrderTicket>& orders, const Answer& answer) {
  if (answer.kind == Answer::Kind::done) {
    for (const OrderReport& report : parse_orders(answer.body)) absorb(report);
  }
  const bool is_rejected = answer.kind == Answer::Kind::lapsed ||
                           (answer.kind == Answer::Kind::refused && !says(answer, "Duplicate"));
  for (const OrderTicket& ticket : orders) {
    Tracked* const order = find(ticket.pair, ticket.id);
    if (order == nullptr) continue;
    order->placing = false;
    if (order->announced) {
      // A market order that has not ended yet must not depend on the stream to do so.
      order->doubted = order->doubted || (ticket.at_market() && !order->ended);
    } else if (is_rejected) {
      events_.emplace_back(OrderRejected{ticket.id, answer.cause, why_rejected(answer)});
      forget(*order);
    } else {
      doubt(*order, answer);
    }
  }
}

void OrderTracker::on_cancelled(Tracked& order, const Answer& answer) {
  const auto reports =
      answer.kind == Answer::Kind::done ? parse_orders(answer.body) : std::vector<OrderReport>();
  order.cancelling = false;
  for (const OrderReport& report : reports) {
    if (find(report) == &order) merge(order, report);
  }
  if (!order.ended && answer.kind == Answer::Kind::refused) {
    // Most likely it has just filled.
    order.cancel_refusal = answer.cause;
    order.doubted = true;
  } else if (!order.ended) {
    doubt(order, answer);
    order.cancel_at = wire_.now() + order.cancel_backoff.next().count();
  }
  conclude(order);
}

void OrderTracker::on_status(Tracked& order, const Answer& answer) {
  order.asking = false;
  order.ask_at = wire_.now() + order.backoff.next().count();
  if (answer.kind == Answer::Kind::done) {
    const std::vector<OrderReport> reports = parse_orders(answer.body);
    if (reports.size() != 1 || find(reports.front()) != &order) throw BadPayload("another order");
    merge(order, reports.front());
    order.doubted = !order.ended && order.ticket.at_market();
    if (std::exchange(order.suspect, false) && order.reported < order.executed) missed_news_ = true;
    if (order.reported < order.executed) order.ask_at = 0;
    if (std::string reason = std::exchange(order.cancel_refusal, {});
        !reason.empty() && !order.ended) {
      events_.emplace_back(CancelRefused{order.ticket.id, std::move(reason)});
    }
    if (!order.needs_asking()) order.backoff.reset();
  } else if (answer.error.code == order_archived || answer.error.code == bad_symbol) {
    // A delisting ends all orders. A fill that it hides shows in the balances.
    order.ended = true;
  } else if (answer.error.code == no_such_order) {
    const bool is_absent =
        ++order.times_not_found >= proofs_of_absence && answer.signed_at >= order.give_up_at;
    if (is_absent && order.ticket.venue_id.empty()) {
      events_.emplace_back(
          OrderRejected{order.ticket.id, "it never reached the venue", Why::never_arrived});
      forget(order);
      return;
    }
    if (answer.signed_at < order.give_up_at)
      order.ask_at = std::min(order.ask_at, order.give_up_at);
  }
  conclude(order);
}

void OrderTracker::on_trades(Tracked& order, const Answer& answer) {
  order.asking = false;
  order.ask_at = wire_.now() + order.backoff.next().count();
  if (answer.kind == Answer::Kind::done) {
    const std::vector<TradeReport> trades = parse_trades(answer.body);
    for (const TradeReport& trade : trades) book(order, trade);
    order.next_page = trades.size() == trades_a_page ? trades.back().id + 1 : 0;
    if (!order.needs_asking()) order.backoff.reset();
  } else if (answer.error.code == bad_symbol) {
    order.ended = true;
    order.executed = order.reported;
  }
  conclude(order);
}

void OrderTracker::merge(Tracked& order, const OrderReport& report) {
  order.ticket.venue_id = report.id;
  order.times_not_found = 0;
  order.executed = std::max(order.executed, report.executed);
  order.ended = order.ended || report.has_ended();
  if (order.ended) order.doubted = false;
  if (!std::exchange(order.announced, true)) {
    events_.emplace_back(OrderAccepted{order.ticket.id, report.id});
  }
  for (const TradeReport& trade : report.trades) book(order, trade);
}

void OrderTracker::book(Tracked& order, const TradeReport& trade) {
  if (!order.trades.insert(trade.id).second) return;
  const OrderTicket& ticket = order.ticket;
  order.reported += trade.quantity;
  last_fill_[ticket.pair] = wire_.now();
  // Ahead of the fill, so that the journal never has that without its time.
  if (fill_times_.note(symbol_of(venue_.pairs[ticket.pair]), trade.time)) {
    events_.emplace_back(Postings{.bookmark = fill_times_.bookmark()});
  }
  const bool in_quote = trade.fee_asset == quote_asset(venue_.pairs[ticket.pair]);
  events_.emplace_back(Fill{.order = ticket.id,
                            .venue_id = std::to_string(trade.id),
                            .time = candle_open(trade.time, venue_.timeframe),
                            .quantity = trade.quantity,
                            .price = trade.price,
                            .fee = trade.fee,
                            .fee_asset = in_quote ? "" : trade.fee_asset,
                            .stated_value = trade.value});
}

void OrderTracker::doubt(Tracked& order, const Answer& answer) {
  order.announced = false;
  order.doubted = true;
  order.give_up_at = answer.signed_at + give_up_after_;
  events_.emplace_back(OrderUnknown{
      order.ticket.id, answer.cause.empty() ? "the reply does not tell of it" : answer.cause});
}

void OrderTracker::conclude(Tracked& order) {
  if (order.reported < order.ticket.quantity) {
    if (!order.ended || order.reported < order.executed) return;
    events_.emplace_back(OrderCancelled{order.ticket.id});
  }
  forget(order);
}

void OrderTracker::forget(Tracked& order) {
  forgotten_[order.ticket.client_id] = wire_.now();
  orders_[order.ticket.pair].remove_if([&](const Tracked& other) { return &other == &order; });
}

}  // namespace lockstep::binance
