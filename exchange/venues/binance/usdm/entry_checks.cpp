#include "exchange/venues/binance/usdm/entry_checks.hpp"

#include <cmath>

#include <fmt/core.h>

namespace lockstep::binance::usdm {
namespace {

bool is_addition(const OrderTicket& entry) {
  return OrderMark::purpose_of(entry.client_id) == Purpose::addition;
}

std::string describe_settings(const MarginSettings& settings) {
  return fmt::format("{} margin at a leverage of {}", settings.is_cross ? "cross" : "isolated",
                     settings.leverage);
}

}  // namespace

void EntryChecks::place(const OrderTicket& entry) {
  waiting_[entry.id] = {.ticket = entry,
                        .deadline = link_.now() + link_.account.recv_window,
                        .awaits = is_addition(entry) ? "the pair's trades have not been read"
                                                     : "an earlier stop may still be open"};
  if (is_addition(entry)) trades_.want(entry.pair);
}

std::string EntryChecks::objection(const OrderTicket& entry) const {
  const PairBook& book = link_.books[entry.pair];
  if (entry.leverage < 1 || entry.leverage != std::floor(entry.leverage))
    return fmt::format("Binance takes only a whole leverage, and not {}", entry.leverage);
  if (!book.foreign.is_zero()) return "the account has a position there that is not the daemon's";
  if (is_addition(entry) && book.held.is_zero()) return "its position has closed";
  return "";
}

void EntryChecks::pump() {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    Waiting& entry = (next++)->second;
    const int pair = entry.ticket.pair;
    if (std::string reason = objection(entry.ticket); !reason.empty()) {
      reject(entry, std::move(reason));
    } else if (link_.now() > entry.deadline) {
      reject(entry, "it could not be sent in time: " + entry.awaits,
             OrderRejected::Why::never_arrived);
    } else if (entry.check.is_due(link_.now()) && link_.now() >= paused_until_ &&
               (is_addition(entry.ticket) ? trades_.is_current(pair) : stops_.is_clear(pair))) {
      entry.awaits = "the venue has not shown the margin mode and the leverage";
      call(entry, link_.protocol.margin_settings(pair), &EntryChecks::on_settings);
    }
  }
}

void EntryChecks::call(Waiting& entry, Request request, Handler handler) {
  const OrderId id = entry.ticket.id;
  entry.check.begin();
  link_.requests.call({.request = std::move(request),
                       .urgency = Urgency::entry,
                       .answered =
                           [this, id, handler](const Answer& answer) {
                             if (waiting_.contains(id)) (this->*handler)(waiting_.at(id), answer);
                           },
                       .is_wanted = [this, id] { return waiting_.contains(id); }});
}

void EntryChecks::on_settings(Waiting& entry, const Answer& answer) {
  const OrderTicket ticket = entry.ticket;
  if (answer.kind == Answer::Kind::refused) {
    reject(entry, "the margin mode and the leverage cannot be read: " + answer.cause);
    return;
  }
  const auto all = parse_margin_settings(answer.kind == Answer::Kind::done ? answer.body : "[]");
  const auto found = all.find(link_.protocol.symbol(ticket.pair));
  if (found == all.end() || !objection(ticket).empty()) {
    entry.check.fail(link_.now());
    return;
  }
  const MarginSettings& shown = found->second;
  const MarginSettings wanted{link_.account.cross_margin, ticket.leverage};
  if (shown.is_cross == wanted.is_cross && shown.leverage == wanted.leverage) {
    waiting_.erase(ticket.id);
    ledger_.set_leverage(ticket.pair, shown.leverage);
    link_.tracker.place({ticket});
  } else if (!link_.books[ticket.pair].held.is_zero()) {
    reject(entry, fmt::format("the position has {} at the venue, not {}, and that is never changed "
                              "while it is open",
                              describe_settings(shown), describe_settings(wanted)));
  } else {
    entry.awaits = "the venue still shows " + describe_settings(shown);
    call(entry,
         shown.is_cross != wanted.is_cross
             ? link_.protocol.set_margin_mode(ticket.pair, wanted.is_cross)
             : link_.protocol.set_leverage(ticket.pair, wanted.leverage),
         &EntryChecks::on_changed);
  }
}

/// Whatever the reply, only the next reading proves the change.
void EntryChecks::on_changed(Waiting& entry, const Answer& answer) {
  const bool may_pass =
      answer.error == ErrorCause::duplicate || answer.error == ErrorCause::overloaded;
  if (answer.kind == Answer::Kind::refused && !may_pass) {
    const MarginSettings wanted{link_.account.cross_margin, entry.ticket.leverage};
    reject(entry, fmt::format("the venue refuses {}: {}", describe_settings(wanted), answer.cause));
  } else {
    entry.check.fail(link_.now());
  }
}

void EntryChecks::reject(const Waiting& entry, std::string reason, OrderRejected::Why why) {
  const OrderId id = entry.ticket.id;
  link_.events.emplace_back(OrderRejected{id, std::move(reason), why});
  waiting_.erase(id);
}

}  // namespace lockstep::binance::usdm
