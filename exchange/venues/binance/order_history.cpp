#include "exchange/venues/binance/order_history.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace lockstep::binance {
namespace {

constexpr std::size_t rows_a_page = 1000;

bool is_unanswered_leg(const OrderTicket& order) {
  return order.role != OrderRole::entry && !order.at_market() && order.venue_id.empty();
}

}  // namespace

OrderHistory::OrderHistory(Wire& wire, SignedRest& rest, OrderTracker& tracker,
                           const VenueConfig& venue, const AccountConfig& account, OrderMark mark,
                           std::deque<BrokerEvent>& events)
    : wire_(wire),
      rest_(rest),
      tracker_(tracker),
      venue_(venue),
      give_up_after_(account.give_up_after),
      lag_(lag_of(account)),
      mark_(std::move(mark)),
      events_(events),
      started_(wire.now()),
      readings_(venue.pairs.size()) {}

void OrderHistory::resume(const Resumption& journalled) {
  for (std::size_t pair = 0; pair < readings_.size(); ++pair) {
    if (pair < journalled.latest_orders.size()) {
      readings_[pair].known_through = parse_integer(journalled.latest_orders[pair]);
    } else {
      // The strategy only watches it.
      readings_[pair].is_first = false;
    }
  }
  for (const auto& [pair, quantity] : journalled.held) readings_.at(pair).held = quantity;
  filled_at_start_ = journalled.filled;
}

bool OrderHistory::is_read() const { return std::ranges::none_of(readings_, &Reading::is_first); }

void OrderHistory::pump(const std::vector<Listing>& listings) {
  // A few at a time, so that a long list of pairs does not stand in the way of a stop.
  constexpr std::ptrdiff_t most_at_once = 4;
  for (const bool has_orders : {true, false}) {
    for (int pair = 0; pair < std::ssize(readings_); ++pair) {
      Reading& reading = readings_[pair];
      const bool is_wanted = reading.is_first || reading.skipped ||
                             tracker_.unexplained_since(pair) || tracker_.has_rival_stop(pair);
      if (!is_wanted || reading.is_busy || wire_.now() < reading.due ||
          tracker_.followed(pair).empty() == has_orders) {
        continue;
      }
      // What replaced a list can be adopted only once both of its legs are known to have ended.
      if (!reading.is_first && tracker_.unexplained_since(pair) &&
          std::ranges::any_of(tracker_.followed(pair), is_unanswered_leg)) {
        continue;
      }
      if (std::ranges::count_if(readings_, &Reading::is_busy) >= most_at_once) return;
      reading.instrument = listings.at(pair).instrument;
      begin(pair);
    }
  }
}

std::optional<std::int64_t> OrderHistory::known_through(int pair) const {
  // The rival's own entry may have come just before this daemon's.
  if (readings_[pair].checks_rival) return tracker_.read_at_start(pair);
  return std::max(readings_[pair].known_through,
                  tracker_.bookmark().read_to(symbol_of(venue_.pairs[pair])));
}

void OrderHistory::begin(int pair) {
  Reading& reading = readings_[pair];
  reading.is_busy = true;
  reading.begun = wire_.now();
  const bool adopts = reading.is_first || tracker_.unexplained_since(pair);
  reading.checks_rival = !adopts && tracker_.has_rival_stop(pair);
  reading.checks_sales = !adopts && !reading.checks_rival;
  reading.orders.clear();
  if (reading.checks_sales) {
    read_orders(pair, reading.skipped.value() + 1);
    return;
  }
  reading.followed = reading.is_first ? tracker_.followed(pair) : tracker_.unexplained(pair);
  const auto stop = std::ranges::find(reading.followed, OrderRole::stop, &OrderTicket::role);
  // Without the history, the coins of a partial exit may end up in doubt, and orders that an
  // earlier attempt has found are not adopted. Each is the last resort.
  const bool would_cost =
      has_exit(reading.followed) || (reading.past && reading.past->first_stray() != nullptr);
  reading.by_stop_alone = reading.is_first && reading.failures >= 3 &&
                          stop != reading.followed.end() && (reading.is_urgent || !would_cost);
  if (reading.by_stop_alone) {
    read_stop(pair, *stop);
    return;
  }
  // The last of the journal's orders shows since when the position has had none.
  std::int64_t from = known_through(pair).value_or(0);
  // One that the venue has not answered may be older than one that it has.
  const std::int64_t read_to =
      tracker_.bookmark().read_to(symbol_of(venue_.pairs[pair])).value_or(0);
  for (const OrderTicket& order : reading.followed)
    from = std::min(from, parse_integer(order.venue_id).value_or(read_to));
  read_orders(pair, std::max<std::int64_t>(from, 1));
}

void OrderHistory::call(int pair, std::string_view path, Params params, std::int64_t weight,
                        const std::function<void(const std::string&)>& use) {
  params.emplace_back("symbol", symbol_of(venue_.pairs[pair]));
  if (path != "order") params.emplace_back("limit", std::to_string(rows_a_page));
  rest_.call({"GET",
              path,
              std::move(params),
              Urgency::query,
              {.weight = weight},
              [this, pair, use](const Answer& answer) {
                if (answer.kind == Answer::Kind::done) {
                  use(answer.body);
                } else if (answer.error.code == bad_symbol) {
                  // A pair that is delisted has no history left, and takes no order either.
                  readings_[pair].orders.clear();
                  sort_orders(pair);
                } else {
                  trouble_ = "the history of orders cannot be read: " + answer.cause;
                  ++readings_[pair].failures;
                  try_again(pair);
                }
              }});
}

void OrderHistory::read_orders(int pair, std::int64_t from) {
  call(pair, "allOrders", {{"orderId", std::to_string(from)}}, 20,
       [this, pair](const std::string& body) {
         const std::vector<PastOrder> page = parse_past_orders(body);
         std::ranges::copy(page, std::back_inserter(readings_[pair].orders));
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
  readings_[pair].failures = 0;
  // An order that rests has not been cancelled, so it still has its name.
  call(pair, "order", {{"origClientOrderId", stop.client_id}}, 4,
       [this, pair](const std::string& body) {
         readings_[pair].orders = parse_past_orders(body);
         if (readings_[pair].orders.size() == 1 &&
             !readings_[pair].orders.front().report.has_ended()) {
           sort_orders(pair);
         } else {
           try_again(pair);
         }
       });
}

void OrderHistory::sort_orders(int pair) {
  Reading& reading = readings_[pair];
  std::set<std::int64_t> own = tracker_.ids_seen(pair);
  // An entry of the last run may show here before the venue has answered for it.
  for (const OrderTicket& ticket : tracker_.followed(pair)) {
    const auto order =
        std::ranges::find(reading.orders, ticket.client_id,
                          [](const PastOrder& past) { return past.report.client_id; });
    if (order != reading.orders.end()) own.insert(order->number);
  }
  if (reading.checks_sales) {
    check_sales(pair, own);
    return;
  }
  reading.past = std::make_unique<PastOrders>(
      PastOrders::Known{pair, venue_.timeframe, reading.instrument, mark_, reading.followed,
                        known_through(pair), std::move(own), reading.held, filled_at_start_,
                        tracker_.bookmark().sales_read_to(symbol_of(venue_.pairs[pair]))},
      std::move(reading.orders));
  if (reading.checks_rival) {
    tracker_.settle_rival_stop(pair, reading.past->second_stop());
    reading.is_busy = false;
  } else {
    read_trades(pair);
  }
}

void OrderHistory::check_sales(int pair, const std::set<std::int64_t>& own) {
  Reading& reading = readings_[pair];
  if (history_may_lag(pair)) {
    try_again(pair);
    return;
  }
  bool has_sale = false;
  for (const PastOrder& order : reading.orders) {
    const OrderReport& report = order.report;
    if (own.contains(order.number) || mark_.is_from_this_run(report.client_id)) continue;
    const bool has_traded = !report.executed.is_zero();
    // The books have gone on without it, so it can no longer be adopted in its turn.
    if (has_traded && mark_.is_on(report.client_id))
      events_.emplace_back(OtherDaemon{report.client_id});
    // A resting order may be the operator's own stop on the coins in doubt.
    has_sale = has_sale || (!order.buys && (has_traded || !report.has_ended()));
  }
  if (!has_sale) events_.emplace_back(NothingSold{pair});
  reading = {.is_first = false, .known_through = reading.known_through};
}

void OrderHistory::read_trades(int pair) {
  PastOrder* const order = readings_[pair].past->lacking_trades();
  if (order == nullptr) {
    finish(pair);
    return;
  }
  const std::vector<TradeReport>& known = order->report.trades;
  const Params params{{"orderId", order->report.id},
                      {"fromId", std::to_string(known.empty() ? 0 : known.back().id + 1)}};
  call(pair, "myTrades", params, 5, [this, pair, order](const std::string& body) {
    const std::vector<TradeReport> trades = parse_trades(body);
    std::ranges::copy(trades, std::back_inserter(order->report.trades));
    // With none, the trades lag behind the order, or it has filled further since.
    if (trades.empty()) {
      try_again(pair);
    } else {
      read_trades(pair);
    }
  });
}

void OrderHistory::try_again(int pair) {
  Reading& reading = readings_[pair];
  reading.is_busy = false;
  reading.due =
      wire_.now() + std::min<Millis>(reading.backoff.next().count(), 2 * millis_per_second);
}

/// Whether it may lack orders from just before the start.
bool OrderHistory::history_may_lag(int pair) const {
  return readings_[pair].begun < started_ + lag_ + shortest_window;
}

/// Whether another daemon has cancelled the stop, and may be about to place its next order.
bool OrderHistory::awaits_successor(int pair) const {
  const Reading& reading = readings_[pair];
  const auto since = tracker_.unexplained_since(pair);
  if (reading.is_first || !since) return false;
  // Just after a start, it may as well have been a late request of the last run.
  const Millis patience =
      *since < started_ + give_up_after_ ? 2 * millis_per_second : give_up_after_;
  if (wire_.now() >= *since + patience) return false;
  return std::ranges::any_of(reading.followed, [&](const OrderTicket& ticket) {
    const PastOrder* const order = reading.past->find(ticket);
    if (order == nullptr || !order->report.has_ended()) return true;
    const std::string& name = order->report.client_id;
    return name != ticket.client_id && mark_.is_on(name) && !mark_.is_from_this_run(name) &&
           !reading.past->strays_sell(order->quantity - order->report.executed);
  });
}

void OrderHistory::finish(int pair) {
  // With a full disk, the last run's last exit is in no journal.
  if ((readings_[pair].past->may_lack_sale() && history_may_lag(pair)) || awaits_successor(pair)) {
    try_again(pair);
    return;
  }
  Reading& reading = readings_[pair];
  PastOrders& past = *reading.past;
  ExecutionBatch postings{past.postings(
      [&](OrderId id, const TradeReport& trade) { return tracker_.fill_of(pair, id, trade); })};
  const bool is_adopted = !postings.entries.empty();
  if (reading.is_first) {
    if (const auto sold = past.unsettled_sales()) {
      postings.entries.emplace_back(*sold);
      tracker_.bookmark().note_sales(symbol_of(venue_.pairs[pair]), past.last_id());
    }
    postings.caught_up = {pair};
    postings.by_stop_alone = reading.by_stop_alone;
  }
  // The next start must still find an order whose id has yet to reach the journal.
  if (std::ranges::none_of(tracker_.followed(pair), &std::string::empty, &OrderTicket::venue_id))
    tracker_.bookmark().note_read(symbol_of(venue_.pairs[pair]), past.last_id());
  postings.bookmark = tracker_.bookmark().text();
  const PastOrder* const other = reading.is_first ? past.of_other_daemon() : past.first_stray();
  if (other != nullptr) events_.emplace_back(OtherDaemon{other->report.client_id});
  events_.emplace_back(std::move(postings));

  for (const OrderTicket& ticket : reading.followed) {
    const PastOrder* const order = past.find(ticket);
    const bool has_ended =
        order != nullptr ? order->report.has_ended() : past.was_left_unsent(ticket);
    if (is_adopted && has_ended) {
      tracker_.release(ticket);
    } else if (has_ended || !reading.is_first) {
      tracker_.explain(ticket);
    }
  }
  // The bookmark may have stayed behind, but this run must not adopt those orders again.
  const std::int64_t read_to = std::max(known_through(pair).value_or(0), past.last_id());
  if (reading.is_first) tracker_.start(pair, read_to);
  if (reading.by_stop_alone) reading.skipped = read_to;
  reading = {.is_first = false, .skipped = reading.skipped, .known_through = read_to};
  if (is_read()) trouble_.clear();
}

}  // namespace lockstep::binance
