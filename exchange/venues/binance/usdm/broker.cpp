#include "exchange/venues/binance/usdm/broker.hpp"

#include <utility>

#include "base/text.hpp"
#include "data/pair.hpp"

namespace lockstep::binance::usdm {

UsdmBroker::UsdmBroker(BrokerTransport& transport, const VenueConfig& venue,
                       const AccountConfig& account, const OrderMark& mark, Sink sink)
    : LiveBroker(std::move(sink)),
      protocol_(venue, account),
      requests_(transport, protocol_, account, [this] { step(); }),
      tracker_(transport, requests_, protocol_, venue, account, mark, events()),
      link_{.transport = transport,
            .requests = requests_,
            .tracker = tracker_,
            .protocol = protocol_,
            .events = events(),
            .account = account,
            .mark = mark,
            .currency = std::string(quote_asset(venue.pairs.front())),
            .timeframe = venue.timeframe},
      stream_(link_, {.frame = [this](const AccountFrame& frame) { take(frame); },
                      .connected = [this] { note_gap(); },
                      .after_event = [this] { step(); }}) {}

void UsdmBroker::resume(const RecoveryState& journalled) {
  std::vector<std::string> symbols;
  symbols.reserve(journalled.latest_orders.size());
  for (int pair = 0; pair < std::ssize(journalled.latest_orders); ++pair)
    symbols.push_back(protocol_.symbol(pair));
  link_.books.resume(journalled, std::move(symbols));
  ledger_.resume(journalled);
}

void UsdmBroker::place(const OrderTicket& order) {
  if (order.role == OrderRole::entry) {
    entries_.place(order);
  } else if (is_conditional(order)) {
    stops_.place(order, std::nullopt);
  } else {
    tracker_.place({order});
  }
  advance();
}

void UsdmBroker::place_linked(const OrderTicket& stop, const OrderTicket& target) {
  stops_.place(stop, target);
  advance();
}

void UsdmBroker::cancel(const OrderTicket& order) {
  if (is_conditional(order)) {
    stops_.cancel(order);
  } else {
    tracker_.cancel(order);
  }
  advance();
}

void UsdmBroker::retire(const OrderTicket& order) {
  if (is_conditional(order)) {
    stops_.retire(order);
  } else {
    tracker_.cancel(order);
  }
  advance();
}

void UsdmBroker::query(const OrderTicket& order) {
  if (is_conditional(order)) {
    stops_.adopt(order, ledger_.filled(order));
  } else {
    // The engine knows only the part of an adopted entry that was left when its journal began.
    const Decimal skipped =
        link_.books[order.pair].skipped_of(parse_integer(order.venue_id).value_or(0));
    OrderTicket whole = order;
    whole.quantity += skipped;
    tracker_.adopt(whole, ledger_.filled(order) + skipped);
  }
}

void UsdmBroker::when_settled(const std::function<void()>& go_on) {
  go_on_ = go_on;
  stream_.sync();
  advance();
}

void UsdmBroker::take(const AccountFrame& frame) {
  using Reason = AccountUpdate::Reason;
  if (const auto* const update = std::get_if<OrderUpdate>(&frame)) {
    trades_.absorb(*update);
    // Such an event need not name its trade, which the list may not show at the first reading.
    if (made_by_venue(update->order.report.client_id)) rounds_.schedule.bring_forward();
  }
  if (const auto* const stop = std::get_if<StopReport>(&frame)) stops_.absorb(*stop);
  const auto* const update = std::get_if<AccountUpdate>(&frame);
  if (update == nullptr) return;
  if (update->reason == Reason::other) rounds_.schedule.bring_forward();
  if (update->reason != Reason::payment) return;
  read_where_entries_work();
  payments_.expect(update->time);
}

void UsdmBroker::note_gap() {
  rounds_.schedule.note_gap();
  read_where_entries_work();
}

/// A payment for a position whose entry has filled unseen would pass for someone else's.
void UsdmBroker::read_where_entries_work() {
  for (int pair = 0; pair < link_.books.count(); ++pair) {
    if (link_.books[pair].held.is_zero() && !tracker_.tracked_orders(pair).empty())
      trades_.want(pair);
  }
}

void UsdmBroker::step() {
  if (!is_delivering() && events().empty() && entries_.is_idle()) ledger_.adopt_late_fills();
  advance();
}

void UsdmBroker::advance() {
  // What the engine asks for in answer to an event waits until it has heard them all.
  if (is_delivering()) return;
  do {
    deliver();
    if (trades_.take_missed_news()) stream_.replace("it did not tell of a fill");
    const bool was_cut_off = std::exchange(cut_off_, !requests_.trouble().empty());
    if (cut_off_ && !was_cut_off) note_gap();
    if (tracker_.take_expired_exit()) rounds_.schedule.note_expired_exit();
    rounds_.pump();
    pump_pairs();
    rounds_.finish_if_explained(stream_.up_since().has_value());
    if (ledger_.take_surprise()) rounds_.schedule.bring_forward();
    entries_.pump();
    tracker_.pump(stream_.up_since());
    stream_.pump();
    requests_.pump();
    report_connection();
  } while (!events().empty());
  if (go_on_ && is_settled()) std::exchange(go_on_, nullptr)();
}

void UsdmBroker::pump_pairs() {
  const bool is_listening = stream_.up_since() && rounds_.schedule.is_caught_up();
  for (int pair = 0; pair < link_.books.count(); ++pair) {
    trades_.pump(pair, is_listening);
    stops_.pump(pair);
    if (link_.is_recovered(pair))
      tracker_.conclude_credited(pair, !link_.books[pair].held.is_zero());
  }
  payments_.pump();
}

void UsdmBroker::report_connection() {
  std::string trouble = requests_.trouble();
  if (trouble.empty()) trouble = requests_.order_trouble();
  if (trouble.empty()) trouble = rounds_.trouble();
  for (int pair = 0; trouble.empty() && pair < link_.books.count(); ++pair)
    trouble = trades_.trouble(pair);
  if (trouble.empty()) trouble = payments_.trouble();
  if (trouble.empty()) trouble = stream_.trouble();
  if (trouble.empty() && (!stream_.up_since() || !rounds_.schedule.is_caught_up())) return;
  if (reported_trouble_ != trouble)
    events().emplace_back(ConnectionStatus{*(reported_trouble_ = trouble)});
}

bool UsdmBroker::is_settled() const {
  for (int pair = 0; pair < link_.books.count(); ++pair) {
    if (!trades_.is_at_rest(pair) || !stops_.is_at_rest(pair) ||
        !link_.books[pair].late_fills.empty())
      return false;
  }
  return stream_.is_synced() && requests_.is_idle() && rounds_.is_at_rest() &&
         payments_.is_current() && entries_.is_idle() && tracker_.is_at_rest();
}

void UsdmBroker::delivered(const BrokerEvent& event) {
  if (std::holds_alternative<AccountNamed>(event)) requests_.allow_writes();
  const auto* const rejection = std::get_if<OrderRejected>(&event);
  if (rejection != nullptr && rejection->why == OrderRejected::Why::try_again) entries_.pause();
  // The engine tries again at the next snapshot, which also shows whether the position has closed.
  if (rejection != nullptr || std::holds_alternative<CancelRefused>(event) ||
      std::holds_alternative<OtherDaemon>(event)) {
    rounds_.schedule.note_refusal();
  }
}

}  // namespace lockstep::binance::usdm
