#include "exchange/venues/binance/history/order_history.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "exchange/venues/binance/history/adoption.hpp"
#include "exchange/venues/binance/history/unmarked_sales.hpp"

namespace lockstep::binance {
namespace {

bool is_unanswered_leg(const OrderTicket& order) {
  return order.role != OrderRole::entry && !order.at_market() && order.venue_id.empty();
}

}  // namespace

OrderHistory::OrderHistory(BrokerTransport& transport, gateway::RequestQueue& requests,
                           const SpotProtocol& protocol, gateway::OrderTracker& tracker,
                           const VenueConfig& venue, const AccountConfig& account, OrderMark mark,
                           std::deque<BrokerEvent>& events)
    : transport_(transport),
      requests_(requests),
      protocol_(protocol),
      tracker_(tracker),
      timeframe_(venue.timeframe),
      give_up_after_(account.give_up_after),
      lag_(gateway::lag_of(account)),
      mark_(std::move(mark)),
      events_(events),
      started_(transport.now()),
      scans_(venue.pairs.size()) {}

void OrderHistory::resume(const RecoveryState& journalled) {
  for (std::size_t pair = 0; pair < scans_.size(); ++pair) {
    if (pair < journalled.latest_orders.size()) {
      scans_[pair].known_through = parse_integer(journalled.latest_orders[pair]);
    } else {
      // The strategy only watches this pair, so it has no history to read.
      scans_[pair].is_first = false;
    }
  }
  for (const auto& [pair, quantity] : journalled.held) scans_.at(pair).held = quantity;
  filled_at_start_ = journalled.filled;
}

bool OrderHistory::is_read() const { return std::ranges::none_of(scans_, &Scan::is_first); }

void OrderHistory::pump() {
  // A few pairs are read at a time, so that a long list does not stand in the way of a stop.
  constexpr std::ptrdiff_t most_at_once = 4;
  for (const bool has_orders : {true, false}) {
    for (int pair = 0; pair < std::ssize(scans_); ++pair) {
      Scan& scan = scans_[pair];
      const bool is_wanted = scan.is_first || scan.skipped || tracker_.unexplained_since(pair) ||
                             tracker_.has_rival_stop(pair);
      if (!is_wanted || scan.is_busy || transport_.now() < scan.due ||
          tracker_.tracked_orders(pair).empty() == has_orders) {
        continue;
      }
      // What replaced a list can be adopted only once both of its legs are known to have ended.
      if (!scan.is_first && tracker_.unexplained_since(pair) &&
          std::ranges::any_of(tracker_.tracked_orders(pair), is_unanswered_leg)) {
        continue;
      }
      if (std::ranges::count_if(scans_, &Scan::is_busy) >= most_at_once) return;
      scan.instrument = protocol_.listing(pair).instrument;
      begin(pair);
    }
  }
}

std::optional<std::int64_t> OrderHistory::known_through(int pair) const {
  // The rival's own entry may have come just before this daemon's.
  if (scans_[pair].goal == Goal::find_rival_stop) return tracker_.read_at_start(pair);
  return std::max(scans_[pair].known_through, tracker_.bookmark().read_to(protocol_.symbol(pair)));
}

OrderHistory::Goal OrderHistory::choose_goal(int pair) const {
  constexpr int most_failures = 3;
  const Scan& scan = scans_[pair];
  if (!scan.is_first) {
    if (tracker_.unexplained_since(pair)) return Goal::adopt;
    return tracker_.has_rival_stop(pair) ? Goal::find_rival_stop : Goal::check_sales;
  }
  const bool has_stop = std::ranges::count(scan.tracked, OrderRole::stop, &OrderTicket::role) > 0;
  // Without the history, the coins of a partial exit may end up in doubt, and orders that an
  // earlier attempt has found are not adopted. Only a wish to get out is worth that.
  const bool would_cost =
      has_exit(scan.tracked) || (scan.past && scan.past->first_stray() != nullptr);
  const bool gives_up =
      scan.failures >= most_failures && has_stop && (scan.is_urgent || !would_cost);
  return gives_up ? Goal::confirm_stop : Goal::adopt;
}

void OrderHistory::begin(int pair) {
  Scan& scan = scans_[pair];
  scan.is_busy = true;
  scan.begun = transport_.now();
  scan.orders.clear();
  scan.tracked = scan.is_first ? tracker_.tracked_orders(pair) : tracker_.unexplained(pair);
  scan.goal = choose_goal(pair);
  if (scan.goal == Goal::check_sales) {
    read_orders(pair, scan.skipped.value() + 1);
    return;
  }
  if (scan.goal == Goal::confirm_stop) {
    read_stop(pair, *std::ranges::find(scan.tracked, OrderRole::stop, &OrderTicket::role));
    return;
  }
  // The last of the journal's orders shows since when the position has had none.
  std::int64_t from = known_through(pair).value_or(0);
  // An order that the venue has not acknowledged may be older than one that it has.
  const std::int64_t read_to = tracker_.bookmark().read_to(protocol_.symbol(pair)).value_or(0);
  for (const OrderTicket& order : scan.tracked)
    from = std::min(from, parse_integer(order.venue_id).value_or(read_to));
  read_orders(pair, std::max<std::int64_t>(from, 1));
}

void OrderHistory::call(int pair, Request request,
                        const std::function<void(const std::string&)>& use) {
  requests_.call({std::move(request), gateway::Urgency::query,
                  [this, pair, use](const gateway::Answer& answer) {
                    if (answer.kind == gateway::Answer::Kind::done) {
                      use(answer.body);
                    } else if (answer.error == gateway::ErrorCause::unknown_symbol) {
                      // A pair that is delisted has no history left, and takes no order either.
                      scans_[pair].orders.clear();
                      sort_orders(pair);
                    } else {
                      trouble_ = "the history of orders cannot be read: " + answer.cause;
                      ++scans_[pair].failures;
                      try_again(pair);
                    }
                  }});
}

void OrderHistory::read_orders(int pair, std::int64_t from) {
  call(pair, protocol_.past_orders_request(pair, from), [this, pair](const std::string& body) {
    const std::vector<PastOrder> page = parse_past_orders(body);
    std::ranges::copy(page, std::back_inserter(scans_[pair].orders));
    if (page.size() == rows_a_page) {
      read_orders(pair, page.back().number + 1);
    } else {
      sort_orders(pair);
    }
  });
}

/// Getting out must not wait for a history that cannot be read. While the journal's own stop rests,
/// nobody can have sold the coins that it covers.
void OrderHistory::read_stop(int pair, const OrderTicket& stop) {
  scans_[pair].failures = 0;
  // An order that rests has not been cancelled, so it still has its name.
  call(pair, protocol_.past_order_request(pair, stop.client_id),
       [this, pair](const std::string& body) {
         scans_[pair].orders = parse_past_orders(body);
         if (scans_[pair].orders.size() == 1 && !scans_[pair].orders.front().report.has_ended()) {
           sort_orders(pair);
         } else {
           try_again(pair);
         }
       });
}

void OrderHistory::sort_orders(int pair) {
  Scan& scan = scans_[pair];
  std::set<std::int64_t> own = tracker_.ids_seen(pair);
  // An entry of the last run may show here before the venue has answered for it.
  for (const OrderTicket& ticket : tracker_.tracked_orders(pair)) {
    const auto order = std::ranges::find(
        scan.orders, ticket.client_id, [](const PastOrder& past) { return past.report.client_id; });
    if (order != scan.orders.end()) own.insert(order->number);
  }
  if (scan.goal == Goal::check_sales) {
    check_sales(pair, own);
    return;
  }
  scan.past = std::make_unique<PastOrders>(
      PastOrders::Known{pair, timeframe_, scan.instrument, mark_, scan.tracked, known_through(pair),
                        std::move(own), scan.held, filled_at_start_,
                        tracker_.bookmark().sales_read_to(protocol_.symbol(pair))},
      std::move(scan.orders));
  if (scan.goal == Goal::find_rival_stop) {
    tracker_.settle_rival_stop(pair, scan.past->second_stop());
    scan.is_busy = false;
  } else {
    read_trades(pair);
  }
}

void OrderHistory::check_sales(int pair, const std::set<std::int64_t>& own) {
  Scan& scan = scans_[pair];
  if (history_may_lag(pair)) {
    try_again(pair);
    return;
  }
  bool has_sale = false;
  for (const PastOrder& order : scan.orders) {
    const OrderReport& report = order.report;
    if (own.contains(order.number) || mark_.is_from_this_run(report.client_id)) continue;
    const bool has_traded = !report.executed.is_zero();
    // The journal has gone on without this order, so it can no longer be adopted in its turn.
    if (has_traded && mark_.is_on(report.client_id))
      events_.emplace_back(OtherDaemon{report.client_id});
    // A resting order may be the operator's own stop on the coins in doubt.
    has_sale = has_sale || (!order.buys && (has_traded || !report.has_ended()));
  }
  if (!has_sale) events_.emplace_back(NothingSold{pair});
  scan = {.is_first = false, .known_through = scan.known_through};
}

void OrderHistory::read_trades(int pair) {
  PastOrder* const order = lacking_trades(*scans_[pair].past);
  if (order == nullptr) {
    finish(pair);
    return;
  }
  const std::vector<TradeReport>& known = order->report.trades;
  const std::int64_t from = known.empty() ? 0 : known.back().id + 1;
  call(pair, protocol_.past_trades_request(pair, order->report.id, from),
       [this, pair, order](const std::string& body) {
         const std::vector<TradeReport> trades = parse_trades(body);
         std::ranges::copy(trades, std::back_inserter(order->report.trades));
         // An empty page means that the trades lag behind the order, or that it has filled further
         // since.
         if (trades.empty()) {
           try_again(pair);
         } else {
           read_trades(pair);
         }
       });
}

void OrderHistory::try_again(int pair) {
  Scan& scan = scans_[pair];
  scan.is_busy = false;
  scan.due =
      transport_.now() + std::min<Millis>(scan.backoff.next().count(), 2 * millis_per_second);
}

/// Whether the history may still lack orders from just before the start.
bool OrderHistory::history_may_lag(int pair) const {
  return scans_[pair].begun < started_ + lag_ + gateway::shortest_window;
}

/// Whether another daemon has cancelled the stop, and may be about to place its next order.
bool OrderHistory::awaits_successor(int pair) const {
  const Scan& scan = scans_[pair];
  const auto since = tracker_.unexplained_since(pair);
  if (scan.is_first || !since) return false;
  // Just after a start, the cancellation may as well have been a late request of the last run.
  const Millis patience =
      *since < started_ + give_up_after_ ? 2 * millis_per_second : give_up_after_;
  if (transport_.now() >= *since + patience) return false;
  return std::ranges::any_of(scan.tracked, [&](const OrderTicket& ticket) {
    const PastOrder* const order = scan.past->find(ticket);
    if (order == nullptr || !order->report.has_ended()) return true;
    const std::string& name = order->report.client_id;
    return name != ticket.client_id && mark_.is_on(name) && !mark_.is_from_this_run(name) &&
           !scan.past->strays_sell(order->quantity - order->report.executed);
  });
}

void OrderHistory::finish(int pair) {
  // With a full disk, the last run's last exit is in no journal.
  if ((scans_[pair].past->may_lack_sale() && history_may_lag(pair)) || awaits_successor(pair)) {
    try_again(pair);
    return;
  }
  Scan& scan = scans_[pair];
  PastOrders& past = *scan.past;
  ExecutionBatch batch{adopt(past, [&](OrderId id, const TradeReport& trade) {
    return tracker_.fill_of(pair, id, trade);
  })};
  const bool is_adopted = !batch.entries.empty();
  if (scan.is_first) {
    if (const auto sold = unsettled_sales(past)) {
      batch.entries.emplace_back(*sold);
      tracker_.bookmark().note_sales(protocol_.symbol(pair), past.last_id());
    }
    batch.caught_up = {pair};
    batch.by_stop_alone = scan.goal == Goal::confirm_stop;
  }
  // The next start must still find an order whose id has yet to reach the journal.
  if (std::ranges::none_of(tracker_.tracked_orders(pair), &std::string::empty,
                           &OrderTicket::venue_id))
    tracker_.bookmark().note_read(protocol_.symbol(pair), past.last_id());
  batch.bookmark = tracker_.bookmark().text();
  const PastOrder* const other = scan.is_first ? past.of_other_daemon() : past.first_stray();
  if (other != nullptr) events_.emplace_back(OtherDaemon{other->report.client_id});
  events_.emplace_back(std::move(batch));

  for (const OrderTicket& ticket : scan.tracked) {
    const PastOrder* const order = past.find(ticket);
    const bool has_ended =
        order != nullptr ? order->report.has_ended() : past.was_left_unsent(ticket);
    if (is_adopted && has_ended) {
      tracker_.release(ticket);
    } else if (has_ended || !scan.is_first) {
      tracker_.explain(ticket);
    }
  }
  // The bookmark may have stayed behind, but this run must not adopt those orders again.
  const std::int64_t read_to = std::max(known_through(pair).value_or(0), past.last_id());
  if (scan.is_first) tracker_.start(pair, read_to);
  if (scan.goal == Goal::confirm_stop) scan.skipped = read_to;
  scan = {.is_first = false, .skipped = scan.skipped, .known_through = read_to};
  if (is_read()) trouble_.clear();
}

}  // namespace lockstep::binance
