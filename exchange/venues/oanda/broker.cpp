#include "exchange/venues/oanda/broker.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "exchange/venues/oanda/protocol.hpp"

namespace lockstep::oanda {
namespace {

using Why = OrderRejected::Why;

constexpr Millis between_tries = millis_per_second;
/// An order on a new connection would wait for its turn to connect, and then for TLS.
constexpr Millis keep_warm_every = std::chrono::milliseconds(longest_idle).count() / 2;

std::string cause_of(const BrokerTransport::Outcome& outcome) {
  if (!outcome.reply) return outcome.failure;
  return fmt::format("the venue answered with status {}: {}", outcome.reply->status,
                     describe_refusal(outcome.reply->body));
}

void check_not_reset(TransactionId last, TransactionId cursor) {
  if (last >= cursor) return;
  throw BadPayload(fmt::format(
      "its log ends at {}, before the journal's {}; if it has been reset, start a new state folder",
      last, cursor));
}

/// Exits go first, and entries last.
int urgency_of(const WorkingOrder& order) {
  if (order.ticket.role == OrderRole::entry) return order.cancel_wanted ? 2 : 4;
  if (order.ticket.at_market()) return 0;
  return order.ticket.role == OrderRole::stop ? 1 : 3;
}

}  // namespace

MarginBroker::MarginBroker(BrokerTransport& transport, const VenueConfig& venue,
                           AccountConfig account, OrderMark mark, Sink sink)
    : LiveBroker(std::move(sink)),
      transport_(transport),
      token_(venue.token),
      account_id_(venue.account),
      timing_(std::move(account)),
      ledger_(venue, std::move(mark)),
      transaction_stream_(transport, [this](TransactionId id) {
        if (id == 0) want_log_read();
        latest_ = std::max(latest_, id);
        step();
      }) {}

void MarginBroker::place(const OrderTicket& order) {
  WorkingOrder& working = ledger_.orders[order.id] = {
      .ticket = order, .deadline = transport_.now() + timing_.recv_window};
  working.unsent = !working.is_level();
  step();
}

void MarginBroker::place_linked(const OrderTicket& stop, const OrderTicket& target) {
  ledger_.orders[target.id] = {.ticket = target};
  place(stop);
}

void MarginBroker::cancel(const OrderTicket& order) {
  // An order that is no longer here has ended, and the engine is about to hear so.
  if (const auto found = ledger_.orders.find(order.id); found != ledger_.orders.end()) {
    found->second.cancel_wanted = true;
    found->second.refusal.clear();
  }
  step();
}

void MarginBroker::retire(const OrderTicket& order) {
  if (ledger_.orders.erase(order.id) > 0) events().emplace_back(OrderCancelled{order.id});
  step();
}

void MarginBroker::query(const OrderTicket& order) {
  ledger_.orders[order.id] = {.ticket = order,
                              .venue_id = parse_integer(order.venue_id).value_or(0),
                              .deadline = transport_.now() + timing_.give_up_after};
}

void MarginBroker::when_settled(const std::function<void()>& go_on) {
  go_on_ = go_on;
  want_log_read();
  step();
}

void MarginBroker::step() {
  // What the engine asks for in answer to an event waits until it has heard them all.
  if (is_delivering()) return;
  if (is_named_) {
    transaction_stream_.pump(
        [this] { return request_with(token_, "GET", account_path() + "/transactions/stream"); });
  }
  const Millis now = transport_.now();
  do {
    deliver();
    conclude(-end_of_time);
    report_connection();
  } while (!events().empty());
  if (!is_busy_ && now >= quiet_until_) make_next_call();
}

void MarginBroker::delivered(const BrokerEvent& event) {
  const auto is_refusal = [](const auto& any) {
    return std::holds_alternative<OrderRejected>(any);
  };
  const auto* const batch = std::get_if<ExecutionBatch>(&event);
  // The engine tries again at the next snapshot.
  if (is_refusal(event) || std::holds_alternative<CancelRefused>(event) ||
      (batch != nullptr && std::ranges::any_of(batch->entries, is_refusal))) {
    snapshot_due_ = std::min(snapshot_due_, transport_.now() + timing_.recv_window / 2);
  }
}

void MarginBroker::make_next_call() {
  const bool is_waiting = std::ranges::any_of(ledger_.orders, [](const auto& entry) {
    const WorkingOrder& order = entry.second;
    return !order.announced || order.cancel_wanted;
  });
  if (!is_chosen_) {
    choose_account();
    return;
  }
  if (is_named_ && is_behind()) {
    read_log();
    return;
  }
  if (is_named_ && write_next()) return;
  if (!is_named_ || transport_.now() >= snapshot_due_) {
    read_account();
  } else if (((is_waiting || !transaction_stream_.is_open()) && transport_.now() >= poll_at_) ||
             transport_.now() >= last_call_ + keep_warm_every) {
    read_log();
  } else if (go_on_ && !is_waiting) {
    std::exchange(go_on_, nullptr)();
  }
}

void MarginBroker::get(const std::string& target,
                       const std::function<void(const std::string&)>& use) {
  is_busy_ = true;
  last_call_ = transport_.now();
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): std::function frees its own copy
  transport_.send(request_with(token_, "GET", target),
                  [this, use](const BrokerTransport::Outcome& outcome) {
                    is_busy_ = false;
                    try {
                      if (outcome.reply && outcome.reply->status == 200) {
                        use(outcome.reply->body);
                        failures_ = 0;
                        backoff_.reset();
                      } else {
                        fail(cause_of(outcome), outcome);
                      }
                    } catch (const BadPayload& error) {
                      fail(fmt::format("the account cannot be read: {}", error.what()));
                    }
                    step();
                  });
}

void MarginBroker::write(const char* method, const std::string& path, std::string body,
                         OrderId about,
                         const std::function<void(WorkingOrder&, const Result&)>& done) {
  is_busy_ = true;
  transport_.send(request_with(token_, method, account_path() + path, std::move(body)),
                  [this, about, done](const BrokerTransport::Outcome& outcome) {
                    is_busy_ = false;
                    want_log_read();
                    const Result result = result_of(outcome);
                    if (const auto found = ledger_.orders.find(about);
                        found != ledger_.orders.end())
                      done(found->second, result);
                    step();
                  });
}

MarginBroker::Result MarginBroker::result_of(const BrokerTransport::Outcome& outcome) {
  using Kind = Result::Kind;
  const unsigned status = outcome.reply ? outcome.reply->status : 0;
  if (status == 200 || status == 201) {
    try {
      const Receipt receipt = parse_receipt(outcome.reply->body);
      latest_ = std::max(latest_, receipt.last);
      return {Kind::taken, {}, receipt.order};
    } catch (const BadPayload& error) {
      return {Kind::unknown, fmt::format("its reply cannot be read: {}", error.what())};
    }
  }
  if (status >= 400 && status < 500 && status != 408 && status != 429)
    return {Kind::refused, cause_of(outcome)};
  fail(cause_of(outcome), outcome);
  return {status == 429 || !outcome.may_have_arrived ? Kind::not_taken : Kind::unknown, trouble_};
}

void MarginBroker::fail(std::string cause, const BrokerTransport::Outcome& outcome) {
  // An exit may be waiting behind the request that failed.
  constexpr Millis longest_pause = 5 * millis_per_second;
  ++failures_;
  trouble_ = std::move(cause);
  const Millis asked =
      outcome.reply ? std::chrono::milliseconds(wait_asked(*outcome.reply)).count() : outcome.wait;
  quiet_until_ =
      transport_.now() + std::max(std::min<Millis>(backoff_.next().count(), longest_pause), asked);
}

void MarginBroker::choose_account() {
  get("/v3/accounts", [this](const std::string& body) {
    if (account_id_.empty()) account_id_ = only_account(parse_account_ids(body));
    if (is_linked_to_mt4(body, account_id_)) {
      throw InputError(
          "the account {} is linked to MetaTrader 4, which forbids the client ids that mark the "
          "daemon's orders; give it a v20 account that is not linked",
          excerpt(account_id_));
    }
    is_chosen_ = true;
  });
}

void MarginBroker::read_account() {
  get(account_path(), [this](const std::string& body) {
    const Snapshot snapshot = parse_snapshot(body);
    if (!is_named_ && snapshot.needs_guaranteed_stops) {
      throw InputError(
          "the account {} requires guaranteed stops, which Lockstep does not place; give it an "
          "account that takes ordinary ones",
          excerpt(account_id_));
    }
    if (is_named_) check_not_reset(snapshot.last, ledger_.cursor().value_or(0));
    if (!std::exchange(is_named_, true))
      events().emplace_back(AccountNamed{snapshot.id, snapshot.currency});
    if (!ledger_.cursor()) ledger_.start_from(snapshot);
    latest_ = std::max(latest_, snapshot.last);
    ledger_.see_others(snapshot);
    // A snapshot that is ahead of the log is asked for again once the log has been read up to it.
    if (snapshot.last != ledger_.cursor() || ledger_.is_recovering()) return;
    events().emplace_back(ledger_.compare(snapshot));
    snapshot_due_ = transport_.now() + timing_.reconcile_every;
    has_reconciled_ = true;
  });
}

void MarginBroker::read_log() {
  const TransactionId cursor = ledger_.cursor().value_or(0);
  poll_at_ = transport_.now() + between_tries;
  get(fmt::format("{}/transactions/sinceid?id={}", account_path(), cursor),
      [this, cursor, expected = latest_, began = transport_.now(),
       asked = reads_wanted_](const std::string& body) {
        const TransactionPage page = parse_transactions(body);
        check_not_reset(page.last, cursor);
        ledger_.read(page.transactions);
        if (ledger_.cursor() == cursor && cursor < std::max(expected, page.last))
          throw BadPayload("its log lags behind");
        latest_ = std::max(latest_, page.last);
        // What happened before the start is told in one piece, so that a crash cannot split it.
        if (ledger_.is_recovering() ? ledger_.cursor() >= page.last : ledger_.cursor() > cursor)
          events().emplace_back(ledger_.take_batch());
        if (auto other = ledger_.take_other_daemon()) events().emplace_back(std::move(*other));
        if (ledger_.take_foreign_trade()) snapshot_due_ = transport_.now();
        reads_done_ = asked;
        conclude(began);
      });
}

/// Acts on orders whose deadlines have passed, and on the log once it has been read to its end.
/// `read_from` is the time at which that reading began.
void MarginBroker::conclude(Millis read_from) {
  const bool is_current = is_named_ && !is_busy_ && !is_behind();
  if (ledger_.is_recovering()) return;
  const auto has_ended = [&](WorkingOrder& order) {
    if (order.is_level()) return is_current && conclude_level(order);
    const bool is_lost = order.unsent
                             ? transport_.now() > order.deadline
                             : is_current && order.venue_id == 0 && read_from >= order.deadline;
    if (is_lost) {
      events().emplace_back(OrderRejected{
          order.ticket.id,
          order.unsent ? "it could not be sent in time" : "it never reached the venue",
          Why::never_arrived});
    } else if (is_current && order.ticket.is_limit && order.venue_id != 0 &&
               !std::exchange(order.announced, true)) {
      events().emplace_back(OrderAccepted{order.ticket.id, std::to_string(order.venue_id)});
    }
    return is_lost;
  };
  for (auto entry = ledger_.orders.begin(); entry != ledger_.orders.end();) {
    entry = has_ended(entry->second) ? ledger_.orders.erase(entry) : std::next(entry);
  }
}

bool MarginBroker::conclude_level(WorkingOrder& level) {
  const OrderId id = level.ticket.id;
  const bool is_done = !ledger_.trade_to_amend(level);
  const std::string refusal = std::exchange(level.refusal, {});
  if (!is_done && refusal.empty()) return false;
  if (!is_done && level.cancel_wanted) {
    level.cancel_wanted = false;
    events().emplace_back(CancelRefused{id, refusal});
    return false;
  }
  if (!is_done && !level.announced) {
    events().emplace_back(OrderRejected{id, refusal});
    return true;
  }
  if (!is_done || level.cancel_wanted || (!level.announced && !ledger_.holds(level.ticket.pair))) {
    events().emplace_back(OrderCancelled{id});
    return true;
  }
  // A level keeps its first id through a restart, though the venue's orders behind it come and go.
  if (level.venue_id == 0) level.venue_id = ledger_.order_of(level);
  if (!std::exchange(level.announced, true))
    events().emplace_back(OrderAccepted{id, std::to_string(level.venue_id)});
  return false;
}

bool MarginBroker::write_next() {
  WorkingOrder* next = nullptr;
  for (auto& [id, order] : ledger_.orders) {
    const bool has_work = order.is_level() ? ledger_.trade_to_amend(order).has_value()
                                           : order.unsent || order.cancel_wanted;
    if (!has_work || transport_.now() < order.next_try) continue;
    if (next == nullptr || urgency_of(order) < urgency_of(*next)) next = &order;
  }
  if (next == nullptr) return false;
  if (next->is_level()) {
    amend(*next, ledger_.trade_to_amend(*next).value());
  } else if (std::exchange(next->unsent, false)) {
    send_order(*next);
  } else {
    next->next_try = transport_.now() + between_tries;
    write("PUT", fmt::format("/orders/{}/cancel", next->venue_id), {}, next->ticket.id,
          [](WorkingOrder& /*order*/, const Result& /*for the log to show*/) {});
  }
  return true;
}

/// An order is never sent twice, because the venue is not known to refuse the id of one that has
/// ended.
void MarginBroker::send_order(WorkingOrder& order) {
  OrderTicket ticket = order.ticket;
  if (ticket.role == OrderRole::entry) ticket.quantity = ledger_.units_to_open(ticket);
  const auto trade = ledger_.trade_to_close(ticket);
  order.closes = trade ? trade->first : 0;
  write(trade ? "PUT" : "POST", trade ? fmt::format("/trades/{}/close", trade->first) : "/orders",
        trade
            ? close_body(trade->second)
            : order_body(ticket, ledger_.instrument(ticket.pair), ledger_.steps(ticket.pair).tick),
        order.ticket.id, [this](WorkingOrder& sent, const Result& result) {
          const OrderId id = sent.ticket.id;
          sent.venue_id = result.order;
          sent.unsent = result.kind == Result::Kind::not_taken;
          if (!sent.unsent) sent.deadline = transport_.now() + timing_.give_up_after;
          if (result.kind == Result::Kind::unknown)
            events().emplace_back(OrderUnknown{id, result.cause});
          if (result.kind != Result::Kind::refused) return;
          events().emplace_back(OrderRejected{id, result.cause});
          ledger_.orders.erase(id);
        });
}

/// A refusal counts only if the log then shows the trade still open, and its level still wrong.
void MarginBroker::amend(const WorkingOrder& level, TransactionId trade) {
  const Decimal price = level.cancel_wanted ? Decimal() : level.ticket.price;
  write("PUT", fmt::format("/trades/{}/orders", trade), level_body(level.ticket.role, price),
        level.ticket.id, [this, trade](WorkingOrder& sent, const Result& result) {
          if (result.kind == Result::Kind::refused) sent.refusal = result.cause;
          // A venue that accepts the change and does nothing is not asked in a tight loop, nor for
          // ever.
          sent.repeats = std::exchange(sent.amended, trade) == trade ? sent.repeats + 1 : 0;
          if (sent.repeats > 0) sent.next_try = transport_.now() + between_tries;
          if (sent.repeats > 1 && result.kind == Result::Kind::taken)
            sent.refusal = "the venue takes the change, and does not keep it";
        });
}

void MarginBroker::report_connection() {
  const std::string trouble = failures_ > 1 ? trouble_ : "";
  if (trouble.empty() && (!has_reconciled_ || is_behind())) return;
  if (!reported_trouble_ || reported_trouble_->empty() != trouble.empty())
    events().emplace_back(ConnectionStatus{*(reported_trouble_ = trouble)});
}

}  // namespace lockstep::oanda
