#include "exchange/venues/binance/usdm/stop_keeper.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"

namespace lockstep::binance::usdm {
namespace {

/// Stops are numbered apart from ordinary orders, so their ids are told apart in the journal.
constexpr std::string_view stop_id_prefix = "algo-";

OrderAccepted acceptance_of(const OrderTicket& stop, std::int64_t id) {
  return {stop.id, std::string(stop_id_prefix) + std::to_string(id)};
}

}  // namespace

const StopKeeper::PairStops& StopKeeper::of(int pair) const {
  static const PairStops none;
  const auto found = pairs_.find(pair);
  return found == pairs_.end() ? none : found->second;
}

StopKeeper::WorkingStop* StopKeeper::find(const OrderTicket& stop) {
  std::optional<WorkingStop>& working = pairs_[stop.pair].working;
  return working && working->ticket.id == stop.id ? &*working : nullptr;
}

void StopKeeper::place(const OrderTicket& stop, const std::optional<OrderTicket>& target) {
  PairStops& own = pairs_[stop.pair];
  own.working = {.ticket = stop, .target = target};
  own.wants_none = false;
  link_.requests.call({.request = link_.protocol.place_stop(stop),
                       .urgency = Urgency::exit,
                       .answered = [this, stop](const Answer& answer) { on_placed(stop, answer); },
                       .is_prompt = true});
}

void StopKeeper::on_placed(const OrderTicket& stop, const Answer& answer) {
  using Kind = Answer::Kind;
  using Why = OrderRejected::Why;
  if (answer.kind == Kind::done) {
    for (const StopReport& report : parse_stops(answer.body)) absorb(report);
  }
  WorkingStop* const working = find(stop);
  if (working == nullptr || working->announced) return;
  if (answer.kind == Kind::lapsed) {
    reject(stop.pair, answer.cause, Why::never_arrived);
  } else if (answer.kind == Kind::refused && answer.error != ErrorCause::duplicate) {
    reject(stop.pair, answer.cause,
           answer.error == ErrorCause::level_passed ? Why::level_passed : Why::refused);
  } else if (!working->doubted_since) {
    doubt(*working);
    working->absent_from = answer.error == ErrorCause::overloaded
                               ? link_.now() + gateway::shortest_window
                               : answer.window_ends + millis_per_second;
    std::optional<Millis>& unseen_until = pairs_[stop.pair].unseen_until;
    unseen_until = std::max(unseen_until.value_or(0), answer.expires_at + link_.lag());
    link_.events.emplace_back(OrderUnknown{stop.id, answer.cause});
  }
}

void StopKeeper::cancel(const OrderTicket& stop) {
  WorkingStop* const working = find(stop);
  if (working == nullptr) return;
  if (!working->cancel_since) working->cancel_since = link_.now();
  pairs_[stop.pair].wants_none = true;
}

void StopKeeper::retire(const OrderTicket& stop) {
  if (const WorkingStop* const working = find(stop)) {
    end(stop.pair, working->end && working->end->state == StopReport::State::fired &&
                       working->end->executed.is_zero());
  }
}

void StopKeeper::adopt(const OrderTicket& stop, const Decimal& filled) {
  PairStops& own = pairs_[stop.pair];
  own.working = {.ticket = stop, .filled = filled, .doubted_since = link_.now()};
  inherited_.insert(stop.client_id);
  if (stop.venue_id.starts_with(stop_id_prefix))
    own.working->id = parse_integer(stop.venue_id.substr(stop_id_prefix.size())).value_or(0);
  if (own.working->id != 0) return;
  // The last run may have sent it just now.
  own.working->absent_from = link_.now() + gateway::shortest_window + millis_per_second;
  own.unseen_until = link_.now() + gateway::longest_life(link_.account.recv_window) + link_.lag();
}

void StopKeeper::doubt(WorkingStop& working) const {
  if (!working.doubted_since && !working.end) working.doubted_since = link_.now();
}

void StopKeeper::absorb(const StopReport& report) {
  const auto pair = link_.books.pair_of(report.symbol);
  if (!pair || !link_.mark.is_on(report.client_id)) return;
  PairStops& own = pairs_[*pair];
  if (report.child != 0) link_.known[*pair].stops_by_child[report.child] = report;
  if (!link_.is_recovered(*pair) || report.id <= own.last_at_start)
    inherited_.insert(report.client_id);
  if (!report.has_ended() && own.ended.contains(report.id)) return;
  if (!is_own(report) && !own.open.contains(report.id) && !own.ended.contains(report.id))
    link_.events.emplace_back(OtherDaemon{report.client_id});
  if (report.has_ended()) {
    own.open.erase(report.id);
    own.ended[report.id] = link_.now();
  } else {
    own.open.try_emplace(report.id, OpenStop{report, link_.now()});
  }
  if (own.working && own.working->ticket.client_id == report.client_id) merge(*own.working, report);
}

void StopKeeper::merge(WorkingStop& working, const StopReport& report) {
  working.id = report.id;
  if (report.state == StopReport::State::firing) {
    doubt(working);
  } else {
    working.doubted_since.reset();
  }
  if (report.has_ended() && !working.end) {
    working.end = report;
    working.ended_at = link_.now();
  }
  // The ledger may yet find that a later run has replaced this stop.
  const int pair = working.ticket.pair;
  if (!link_.is_recovered(pair) || std::exchange(working.announced, true)) return;
  PairBook& book = link_.books[pair];
  book.last_stop = std::max(book.last_stop, report.id);
  link_.post({acceptance_of(working.ticket, report.id)});
  if (const auto target = std::exchange(working.target, std::nullopt))
    link_.tracker.place({*target});
}

void StopKeeper::take_list(int pair, const std::vector<StopReport>& listed, Millis asked_at) {
  PairStops& own = pairs_[pair];
  std::set<std::int64_t> ids;
  for (const StopReport& report : listed) {
    if (report.symbol != link_.protocol.symbol(pair)) continue;
    ids.insert(report.id);
    absorb(report);
  }
  std::erase_if(own.open, [&](const auto& entry) {
    return !ids.contains(entry.first) && entry.second.seen_at + link_.lag() < asked_at;
  });
  std::erase_if(own.ended, [&](const auto& entry) {
    return entry.second + link_.account.give_up_after < asked_at;
  });
  if (own.working && own.working->id != 0 && !ids.contains(own.working->id)) doubt(*own.working);
  if (own.unseen_until <= asked_at) own.unseen_until.reset();
}

void StopKeeper::start(int pair) {
  PairStops& own = pairs_[pair];
  const std::int64_t journalled = link_.books[pair].last_stop;
  own.last_at_start = std::max(journalled, own.open.empty() ? 0 : own.open.rbegin()->first);
  // The list may lag behind the last run's last stop.
  if (journalled != 0 && !own.unseen_until) own.unseen_until = link_.now() + link_.lag();
  if (!own.working) return;
  if (own.working->end) {
    merge(*own.working, StopReport(*own.working->end));
  } else if (const auto open = own.open.find(own.working->id); open != own.open.end()) {
    merge(*own.working, open->second.report);
  }
}

std::optional<Decimal> StopKeeper::take_found_stop(int pair) {
  const PairStops& own = of(pair);
  if (own.open.empty()) return std::nullopt;
  const StopReport& newest = own.open.rbegin()->second.report;
  std::int64_t& journalled = link_.books[pair].last_stop;
  if (newest.id <= journalled || (own.working && own.working->id == newest.id)) return std::nullopt;
  journalled = newest.id;
  return newest.trigger;
}

bool StopKeeper::is_own(const StopReport& stop) const {
  return link_.mark.is_from_this_run(stop.client_id) || is_inherited(stop.client_id);
}

/// Whether the stop is the daemon's to cancel now.
bool StopKeeper::is_spare(int pair, const StopReport& stop) const {
  const PairStops& own = of(pair);
  const PairBook& book = link_.books[pair];
  if (!is_own(stop)) return false;
  if (own.working && own.working->id == stop.id) return own.working->cancel_since.has_value();
  if (own.wants_none || (own.working && own.open.contains(own.working->id))) return true;
  // A stop that the journal never knew may be all that guards a position that it does not know.
  return book.held.is_zero() && (book.foreign.is_zero() || stop.id <= book.last_stop ||
                                 link_.mark.is_from_this_run(stop.client_id));
}

bool StopKeeper::needs_check(int pair) const {
  const PairStops& own = of(pair);
  return own.wants_list || (own.working && own.working->doubted_since) ||
         (own.unseen_until && link_.now() >= *own.unseen_until);
}

void StopKeeper::pump(int pair) {
  if (!link_.is_recovered(pair)) return;
  PairStops& own = pairs_[pair];
  if (own.working) conclude(pair);
  for (auto& [id, stop] : own.open) {
    if (is_spare(pair, stop.report) && stop.cancellation.is_due(link_.now()))
      send_cancel(pair, stop);
  }
  if (!needs_check(pair)) {
    if (!own.check.is_busy()) own.check.succeed();
  } else if (own.check.is_due(link_.now())) {
    check(pair);
  }
}

void StopKeeper::check(int pair) {
  pairs_[pair].check.begin();
  pairs_[pair].wants_list = false;
  link_.requests.call(
      {link_.protocol.open_stops(pair), Urgency::query, [this, pair](const Answer& answer) {
         const bool is_listed = answer.kind == Answer::Kind::done || says_closed(answer);
         if (is_listed) {
           take_list(pair, parse_stops(answer.kind == Answer::Kind::done ? answer.body : "[]"),
                     answer.signed_at);
         }
         PairStops& own = pairs_[pair];
         if (own.working && own.working->doubted_since) {
           query(pair, is_listed ? answer.signed_at : -1);
         } else {
           own.check.fail(link_.now());
         }
       }});
}

Request StopKeeper::status_request(int pair) const {
  const WorkingStop& working = of(pair).working.value();
  return AccountRequests::stop_status(working.id, working.ticket.client_id);
}

/// Asks after a stop that the list of `listed_at` has not shown resting.
void StopKeeper::query(int pair, Millis listed_at) {
  const OrderTicket stop = pairs_[pair].working->ticket;
  const auto take = [this, stop, listed_at](const Answer& answer) {
    if (answer.kind == Answer::Kind::done) {
      for (const StopReport& report : parse_stops(answer.body)) absorb(report);
    }
    PairStops& own = pairs_[stop.pair];
    own.check.fail(link_.now());
    const WorkingStop* const working = find(stop);
    if (working == nullptr || !working->doubted_since || own.open.contains(working->id)) return;
    if (working->id == 0 && listed_at >= working->absent_from) {
      // If it turns up after all, it is cancelled as a spare one.
      reject(stop.pair, "it never reached the venue", OrderRejected::Why::never_arrived);
    } else if (working->id != 0 && listed_at >= *working->doubted_since + link_.lag()) {
      end(stop.pair, false);
    }
  };
  link_.requests.call({status_request(pair), Urgency::query, take});
}

void StopKeeper::send_cancel(int pair, OpenStop& stop) {
  stop.cancellation.begin();
  const auto take = [this, pair, report = stop.report](const Answer& answer) {
    PairStops& own = pairs_[pair];
    if (answer.kind == Answer::Kind::done) {
      StopReport cancelled = report;
      cancelled.state = StopReport::State::cancelled;
      absorb(cancelled);
    } else if (const auto open = own.open.find(report.id); open != own.open.end()) {
      open->second.cancellation.fail(link_.now());
      own.wants_list = true;
    }
  };
  link_.requests.call({AccountRequests::cancel_stop(stop.report.id), Urgency::cancel, take});
}

/// The engine sends no exit while it waits to hear of a stop, so no wait here is without end.
void StopKeeper::conclude(int pair) {
  PairStops& own = pairs_[pair];
  WorkingStop& working = *own.working;
  const auto is_overdue = [&](const std::optional<Millis>& since) {
    return since && link_.now() >= *since + link_.account.give_up_after;
  };
  if (working.end) {
    const StopReport& report = *working.end;
    if (awaits_trades(pair) && link_.now() < working.ended_at + link_.account.recv_window) return;
    const bool has_failed =
        report.state == StopReport::State::fired && report.executed < working.ticket.quantity;
    if (has_failed && !report.failure.empty())
      log_warning("venue: the stop {} failed: {}", report.client_id, excerpt(report.failure));
    end(pair, has_failed);
  } else if (!working.announced && is_overdue(working.doubted_since)) {
    reject(pair, "the venue does not say whether it has the stop", OrderRejected::Why::refused);
  } else if (is_overdue(working.cancel_since)) {
    working.cancel_since.reset();
    own.wants_none = false;
    link_.events.emplace_back(CancelRefused{working.ticket.id, "the venue keeps the stop open"});
  }
}

bool StopKeeper::awaits_trades(int pair) const {
  const PairStops& own = of(pair);
  if (!own.working || !own.working->end) return false;
  const WorkingStop& working = *own.working;
  if (working.cancel_since && working.end->state == StopReport::State::cancelled) return false;
  return !link_.books[pair].held.is_zero() &&
         (own.trades_read_at < working.ended_at || working.filled < working.end->executed);
}

void StopKeeper::reject(int pair, const std::string& reason, OrderRejected::Why why) {
  const WorkingStop working = std::exchange(pairs_[pair].working, std::nullopt).value();
  link_.events.emplace_back(OrderRejected{working.ticket.id, reason, why});
  if (working.target) link_.events.emplace_back(OrderRejected{working.target->id, reason, why});
}

void StopKeeper::end(int pair, bool failed_to_trade) {
  const WorkingStop working = std::exchange(pairs_[pair].working, std::nullopt).value();
  link_.events.emplace_back(OrderCancelled{working.ticket.id, failed_to_trade});
  if (working.target) {
    link_.events.emplace_back(OrderRejected{working.target->id, "its stop never came to rest",
                                            OrderRejected::Why::try_again});
  }
}

const OrderTicket* StopKeeper::working(int pair) const {
  const std::optional<WorkingStop>& stop = of(pair).working;
  return stop ? &stop->ticket : nullptr;
}

Decimal StopKeeper::unfilled(int pair) const {
  const std::optional<WorkingStop>& stop = of(pair).working;
  return stop ? stop->ticket.quantity - stop->filled : Decimal();
}

std::optional<OrderAccepted> StopKeeper::credit(int pair, const Decimal& quantity) {
  PairStops& own = pairs_[pair];
  WorkingStop& stop = own.working.value();
  std::optional<OrderAccepted> acceptance;
  if (!std::exchange(stop.announced, true) && stop.id != 0)
    acceptance = acceptance_of(stop.ticket, stop.id);
  if (const auto target = std::exchange(stop.target, std::nullopt)) {
    link_.events.emplace_back(
        OrderRejected{target->id, "its stop has fired", OrderRejected::Why::try_again});
  }
  // A stop that trades is no longer open, whatever a late list says.
  own.open.erase(stop.id);
  own.ended[stop.id] = link_.now();
  stop.filled += quantity;
  doubt(stop);
  if (stop.filled >= stop.ticket.quantity) own.working.reset();
  return acceptance;
}

bool StopKeeper::is_clear(int pair) const {
  const PairStops& own = of(pair);
  return !own.working && own.open.empty() && !own.unseen_until;
}

bool StopKeeper::is_at_rest(int pair) const {
  const PairStops& own = of(pair);
  const bool rests = !own.working || (own.working->announced && !own.working->end);
  return rests && !needs_check(pair) && !own.unseen_until &&
         std::ranges::none_of(
             own.open, [&](const auto& entry) { return is_spare(pair, entry.second.report); });
}

std::vector<std::string> StopKeeper::strays(int pair) const {
  constexpr int most_tries = 8;
  std::vector<std::string> names;
  for (const auto& [id, stop] : of(pair).open) {
    if (!is_own(stop.report) || stop.cancellation.failures() >= most_tries)
      names.push_back(stop.report.client_id);
  }
  return names;
}

}  // namespace lockstep::binance::usdm
