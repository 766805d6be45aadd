#include "exchange/venues/binance/spot_broker.hpp"

#include <algorithm>
#include <utility>

#include "data/pair.hpp"

namespace lockstep::binance {
namespace {

/// The one asset in which the venue takes fees that are not in a pair's own.
constexpr const char* fee_coin = "BNB";

}  // namespace

SpotBroker::SpotBroker(Wire& wire, const VenueConfig& venue, const AccountConfig& account,
                       const OrderMark& mark, Sink sink)
    : LiveBroker(std::move(sink)),
      wire_(wire),
      account_(account),
      quote_(quote_asset(venue.pairs.front())),
      listings_(venue.pairs.size()),
      rest_(wire, account, [this] { step(); }),
      tracker_(wire, rest_, venue, account, mark, events()),
      history_(wire, rest_, tracker_, venue, account, mark, events()),
      stream_(wire, rest_,
              {.order = [this](const OrderReport& report) { tracker_.absorb(report); },
               .reconcile = [this] { reconcile_now(); },
               .after_event = [this] { step(); }}),
      follow_up_(lag_of(account)) {}

void SpotBroker::resume(const Resumption& journalled) {
  tracker_.bookmark() = Bookmark(journalled.bookmark);
  history_.resume(journalled);
}

void SpotBroker::place(const OrderTicket& order) {
  Params params;
  if (order.at_market()) {
    params = {{"type", "MARKET"}};
  } else if (order.is_limit) {
    params = {{"type", "LIMIT"}, {"timeInForce", "GTC"}, {"price", order.price.text()}};
  } else {
    params = stop_params(order, false);
  }
  params.insert(params.end(), {{"side", order.buys() ? "BUY" : "SELL"},
                               {"quantity", order.quantity.text()},
                               {"newClientOrderId", order.client_id},
                               {"newOrderRespType", "FULL"}});
  tracker_.place({order}, "order", std::move(params));
  step();
}

void SpotBroker::place_linked(const OrderTicket& stop, const OrderTicket& target) {
  Params params = stop_params(stop, true);
  params.insert(params.end(), {{"belowClientOrderId", stop.client_id},
                               {"aboveType", "LIMIT_MAKER"},
                               {"abovePrice", target.price.text()},
                               {"aboveClientOrderId", target.client_id},
                               {"side", "SELL"},
                               {"quantity", stop.quantity.text()},
                               {"newOrderRespType", "RESULT"}});
  tracker_.place({stop, target}, "orderList/oco", std::move(params));
  step();
}

Params SpotBroker::stop_params(const OrderTicket& stop, bool in_list) const {
  const Listing& listing = listings_[stop.pair];
  Params params{
      {in_list ? "belowType" : "type", listing.market_stops ? "STOP_LOSS" : "STOP_LOSS_LIMIT"},
      {in_list ? "belowStopPrice" : "stopPrice", stop.price.text()}};
  if (listing.market_stops) return params;
  params.emplace_back(in_list ? "belowPrice" : "price",
                      listing.limit_of_stop(stop.price.to_double()).text());
  params.emplace_back(in_list ? "belowTimeInForce" : "timeInForce", "GTC");
  return params;
}

void SpotBroker::cancel(const OrderTicket& order) {
  tracker_.cancel(order);
  step();
}

void SpotBroker::query(const OrderTicket& order) { tracker_.adopt(order); }

void SpotBroker::observe(const VenueRules& rules) {
  listings_ = rules.pairs;
  rest_.set_limits(rules.limits);
}

void SpotBroker::step() {
  if (tracker_.take_missed_news() && stream_.is_subscribed())
    stream_.replace("it did not tell of a fill");
  const bool was_cut_off = std::exchange(cut_off_, !rest_.trouble().empty());
  if (cut_off_ && !was_cut_off) reconcile_now();
  if (tracker_.take_expired_exit()) retry_exit_soon();
  if (!round_ && wire_.now() >= round_due_) start_round();
  if (account_named_ && !awaits_fee_price_) history_.pump(listings_);
  if (round_ && round_->awaits_history && history_.is_read()) read_open_orders();
  if (account_named_) tracker_.pump(stream_.subscribed_since());
  rest_.pump();
  stream_.pump();
  tell_of_contact();
  deliver();
}

void SpotBroker::reconcile_now() {
  ++causes_;
  round_due_ = 0;
}

/// Ever less soon, until a round finds all at rest.
void SpotBroker::reconcile_soon() {
  const Millis due = wire_.now() + follow_up_;
  if (due >= round_due_) return;
  round_due_ = due;
  follow_up_ = std::min(2 * follow_up_, account_.reconcile_every);
}

/// The engine tries again at the next statement. Each try takes the stop away for a moment and uses
/// up orders, so they slow down while exits keep expiring.
void SpotBroker::retry_exit_soon() {
  constexpr Millis shortest = 500;
  constexpr Millis longest = 4 * millis_per_second;
  const Millis now = wire_.now();
  const bool is_new = now - std::exchange(exit_expired_at_, now) > 4 * longest;
  exit_wait_ = is_new ? shortest : std::clamp(2 * exit_wait_, shortest, longest);
  round_due_ = std::min(round_due_, now + exit_wait_);
}

/// The balances come first, so that the orders' later state explains whatever they show.
void SpotBroker::start_round() {
  round_ = {wire_.now(), causes_};
  round_due_ = wire_.now() + account_.reconcile_every;
  rest_.call({"GET",
              "account",
              {{"omitZeroBalances", "true"}},
              account_named_ ? Urgency::routine : Urgency::query,
              {.weight = 20},
              [this](const Answer& answer) { on_account(answer); }});
}

void SpotBroker::on_account(const Answer& answer) {
  if (fails_round(answer)) return;
  round_->account = parse_account(answer.body);
  round_->awaits_history = true;
  if (quote_ != fee_coin && round_->account.balances.contains(fee_coin)) read_fee_price();
  if (!std::exchange(account_named_, true)) events().emplace_back(AccountNamed{round_->account.id});
}

void SpotBroker::read_fee_price() {
  awaits_fee_price_ = !account_named_;
  rest_.call({.method = "GET",
              .path = "avgPrice",
              .params = {{"symbol", fee_coin + quote_}},
              .cost = {.weight = 2},
              .answered =
                  [this](const Answer& answer) {
                    awaits_fee_price_ = false;
                    if (answer.kind == Answer::Kind::done)
                      tracker_.set_price(fee_coin, parse_average_price(answer.body));
                  },
              .is_public = true});
}

void SpotBroker::read_open_orders() {
  round_->awaits_history = false;
  rest_.call(
      {"GET", "openOrders", {}, Urgency::routine, {.weight = 80}, [this](const Answer& orders) {
         on_open_orders(orders);
       }});
}

void SpotBroker::on_open_orders(const Answer& answer) {
  if (fails_round(answer)) return;
  AccountSnapshot found = tracker_.compare(round_->account, parse_orders(answer.body),
                                           round_->started - lag_of(account_), covered_ == causes_);
  round_trouble_ = round_->account.can_trade ? "" : "the venue says that the account cannot trade";
  covered_ = round_->cause;
  if (!found.unsettled.empty() || !stream_.is_subscribed()) {
    reconcile_soon();
  } else if (wire_.now() - troubled_at_ > account_.reconcile_every) {
    follow_up_ = lag_of(account_);
  }
  events().emplace_back(std::move(found));
  round_.reset();
}

bool SpotBroker::fails_round(const Answer& answer) {
  if (answer.kind == Answer::Kind::done) return false;
  round_.reset();
  round_trouble_ = "the account cannot be read: " + answer.cause;
  reconcile_soon();
  return true;
}

void SpotBroker::tell_of_contact() {
  std::string trouble = rest_.trouble();
  if (trouble.empty()) trouble = rest_.order_trouble();
  if (trouble.empty()) trouble = round_trouble_;
  if (trouble.empty() && !history_.is_read()) trouble = history_.trouble();
  if (trouble.empty()) trouble = stream_.trouble();
  if (trouble.empty() && (!stream_.is_subscribed() || covered_ != causes_)) return;
  if (told_ != trouble) events().emplace_back(ConnectionStatus{*(told_ = trouble)});
}

void SpotBroker::delivered(const BrokerEvent& event) {
  // The next statement is when the engine tries again, and shows what another daemon has left open.
  if (std::holds_alternative<OrderRejected>(event) ||
      std::holds_alternative<CancelRefused>(event) || std::holds_alternative<OtherDaemon>(event)) {
    troubled_at_ = wire_.now();
    reconcile_soon();
  }
  if (std::holds_alternative<AccountNamed>(event)) rest_.allow_writes();
}

}  // namespace lockstep::binance
