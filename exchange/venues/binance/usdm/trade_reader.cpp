#include "exchange/venues/binance/usdm/trade_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace lockstep::binance::usdm {

void TradeReader::start(const std::vector<OrderDetails>& open) {
  if (std::exchange(has_started_, true)) return;
  for (int pair = 0; pair < link_.books.count(); ++pair) want(pair);
  for (const OrderDetails& order : open) {
    const auto pair = link_.books.pair_of(order.report.symbol);
    if (!pair) continue;
    note(*pair, order);
    pairs_[*pair].open_at_start.push_back(order);
  }
}

void TradeReader::note(int pair, const OrderDetails& order) {
  const auto [known, is_new] = link_.known[pair].by_number.try_emplace(order.number, order);
  OrderDetails& kept = known->second;
  kept.time = std::min(kept.time, order.time);
  if (!kept.report.has_ended() && order.report.executed >= kept.report.executed)
    kept.report = order.report;
  // The tracker would take these orders of an earlier run for another daemon's.
  if (!stops_.is_inherited(order.report.client_id) && !ledger_.stop_of_lost_entry(pair, order))
    link_.tracker.absorb(order.report);
}

/// A tracked order needs no query to be told by its number.
void TradeReader::note_tracked_orders(int pair) {
  for (const OrderTicket& order : link_.tracker.tracked_orders(pair)) {
    const auto number = parse_integer(order.venue_id);
    if (!number) continue;
    const OrderReport report{link_.protocol.symbol(pair), order.venue_id, order.client_id};
    link_.known[pair].by_number.try_emplace(
        *number,
        OrderDetails{report, *number, order.buys(), order.quantity, order.price, order.time});
  }
}

void TradeReader::absorb(const OrderUpdate& update) {
  const auto pair = link_.books.pair_of(update.order.report.symbol);
  if (!pair) return;
  note(*pair, update.order);
  PairTrades& own = pairs_[*pair];
  if (update.trade) {
    own.heard = std::max(own.heard, update.trade->id);
    ledger_.book_ahead(*pair, *update.trade);
  }
  if (update.trade || made_by_venue(update.order.report.client_id)) want(*pair);
}

bool TradeReader::is_current(int pair) const {
  const auto own = pairs_.find(pair);
  return link_.is_recovered(pair) && own->second.done >= own->second.wanted &&
         own->second.unbooked.empty();
}

bool TradeReader::expects_more(int pair) const {
  const PairTrades& own = pairs_.at(pair);
  if (!link_.is_recovered(pair) || !own.unbooked.empty() || own.is_closed) return false;
  return own.heard > link_.books[pair].cursor || link_.tracker.awaits_credit(pair) ||
         stops_.awaits_trades(pair);
}

std::string TradeReader::trouble(int pair) const {
  const auto own = pairs_.find(pair);
  if (own == pairs_.end() || own->second.trouble.empty() ||
      own->second.reading.failures() + own->second.lookup.failures() < 3) {
    return "";
  }
  return fmt::format("the trades in {} cannot be read: {}", link_.protocol.symbol(pair),
                     own->second.trouble);
}

void TradeReader::pump(int pair, bool listening) {
  if (!has_started_) return;
  PairTrades& own = pairs_[pair];
  if (!link_.books[pair].cursor) search_start(pair);
  if (link_.books[pair].cursor) book(pair, listening);
  if (own.unheard && own.heard >= own.unheard->first) own.unheard.reset();
  if (own.unheard && link_.now() >= own.unheard->second + 2 * link_.lag()) {
    own.unheard.reset();
    missed_news_ = listening;
  }
  if (own.done >= own.wanted && !expects_more(pair)) {
    if (!own.reading.is_busy()) own.reading.succeed();
  } else if (own.reading.is_due(link_.now())) {
    read(pair);
  }
}

void TradeReader::read(int pair) {
  PairTrades& own = pairs_[pair];
  own.reading.begin();
  const std::int64_t last =
      own.unbooked.empty() ? link_.books[pair].cursor.value_or(0) : own.unbooked.back().id;
  const auto take = [this, pair, &own, wanted = own.wanted](const Answer& answer) {
    const bool is_done = answer.kind == Answer::Kind::done;
    if (!is_done && !says_closed(answer)) {
      own.trouble = answer.cause;
      own.reading.fail(link_.now());
      return;
    }
    const std::vector<AccountTrade> page = parse_account_trades(is_done ? answer.body : "[]");
    take_page(pair, page);
    own.trouble.clear();
    own.is_closed = !is_done;
    if (page.empty() && wanted == own.done) {
      own.reading.fail(link_.now());
    } else {
      own.reading.succeed();
    }
    if (page.size() >= rows_a_page) {
      want(pair);
    } else {
      own.done = wanted;
      own.read_at = answer.signed_at;
    }
  };
  link_.requests.call({link_.protocol.trades(pair, last + 1), Urgency::query, take});
}

void TradeReader::take_page(int pair, const std::vector<AccountTrade>& page) {
  PairTrades& own = pairs_[pair];
  std::vector<AccountTrade> sorted = page;
  std::ranges::sort(sorted, {}, &AccountTrade::id);
  for (AccountTrade& trade : sorted) {
    const bool is_new = own.unbooked.empty() ? trade.id > link_.books[pair].cursor
                                             : trade.id > own.unbooked.back().id;
    if (!is_new) continue;
    own.unbooked.push_back(std::move(trade));
    own.search = {link_.now()};
  }
}

void TradeReader::search_start(int pair) {
  PairTrades& own = pairs_[pair];
  const StartSearch& search = own.search;
  if (own.done < own.wanted || !own.lookup.is_due(link_.now())) return;
  const bool is_unused = own.unbooked.empty() && search.position.value_or(Decimal()).is_zero();
  const Millis settled_at = search.quiet_since + (is_unused ? 0 : link_.lag());
  if (link_.now() < settled_at) return;
  if (search.position) {
    if (own.read_at < settled_at) {
      want(pair);
    } else {
      begin_at_position(pair);
    }
    return;
  }
  own.lookup.begin();
  const auto take = [this, pair, &own](const Answer& answer) {
    const bool is_done = answer.kind == Answer::Kind::done;
    if (!is_done && !says_closed(answer)) {
      own.trouble = answer.cause;
      own.lookup.fail(link_.now());
      return;
    }
    auto positions = parse_positions(is_done ? answer.body : "[]");
    own.search = {link_.now(), positions[link_.protocol.symbol(pair)].quantity};
    own.lookup.succeed();
  };
  link_.requests.call({link_.protocol.position(pair), Urgency::query, take});
}

/// A position whose opening the list does not reach back to is not rebuilt, and is someone else's.
void TradeReader::begin_at_position(int pair) {
  PairTrades& own = pairs_[pair];
  PairBook& book = link_.books[pair];
  Decimal position = own.search.position.value();
  auto first = own.unbooked.end();
  while (!position.is_zero() && first != own.unbooked.begin())
    position -= (--first)->signed_quantity();
  if (!position.is_zero()) {
    first = own.unbooked.end();
    book.foreign = own.search.position.value();
  }
  book.cursor = first == own.unbooked.begin() ? 0 : std::prev(first)->id;
  for (const AccountTrade& trade : std::span(own.unbooked.begin(), first))
    book.skipped_fills[trade.order] += trade.quantity;
  own.unbooked.erase(own.unbooked.begin(), first);
}

/// Binance does not promise that a stop's child bears its name.
bool TradeReader::may_be_child(int pair, const AccountTrade& trade) const {
  const KnownOrders& known = link_.known[pair];
  const OrderDetails& order = known.by_number.at(trade.order);
  const std::string& name = order.report.client_id;
  return order.limit.is_zero() && !made_by_venue(name) &&
         (!link_.mark.is_on(name) || OrderMark::purpose_of(name) == Purpose::stop) &&
         !known.stops_by_child.contains(trade.order) &&
         !pairs_.at(pair).searched.contains(trade.order) &&
         !ledger_.working(pair, trade.order, name);
}

void TradeReader::look_up_order(int pair, std::int64_t number) {
  constexpr int most_tries = 8;
  PairTrades& own = pairs_[pair];
  own.lookup.begin();
  const std::string id = std::to_string(number);
  const auto take = [this, pair, number, id, &own](const Answer& answer) {
    if (answer.kind == Answer::Kind::done) {
      for (const OrderDetails& order : parse_order_details(answer.body)) note(pair, order);
    }
    auto& known = link_.known[pair].by_number;
    const bool is_hidden = answer.error == ErrorCause::not_found || says_closed(answer);
    // The order may be one whose reply was lost, until that has been settled.
    const bool may_be_own =
        std::ranges::any_of(link_.tracker.tracked_orders(pair), [&](const OrderTicket& order) {
          return order.venue_id.empty() && link_.is_recovered(pair);
        });
    if (is_hidden && !may_be_own && own.lookup.failures() >= most_tries)
      known.try_emplace(number, OrderDetails{{link_.protocol.symbol(pair), id}, number});
    own.trouble = known.contains(number) ? "" : answer.cause;
    if (known.contains(number)) {
      own.lookup.succeed();
    } else {
      own.lookup.fail(link_.now());
    }
  };
  link_.requests.call(
      {link_.protocol.status_request({.pair = pair, .venue_id = id}), Urgency::query, take});
}

/// Only the reason of an exit depends on this, so it is tried once. The list reaches back a week,
/// and the engine's stop may be older.
void TradeReader::look_up_stops(int pair) {
  PairTrades& own = pairs_[pair];
  own.lookup.begin();
  for (const AccountTrade& trade : own.unbooked) own.searched.insert(trade.order);
  const auto absorb_parents = [this, &own](const Answer& answer) {
    if (answer.kind != Answer::Kind::done) return;
    for (const StopReport& stop : parse_stops(answer.body)) {
      // An older stop that the journal never knew would pass for another daemon's.
      if (own.searched.contains(stop.child)) stops_.absorb(stop);
    }
  };
  const auto finish = [absorb_parents, &own](const Answer& answer) {
    absorb_parents(answer);
    own.lookup.succeed();
  };
  const auto go_on = [this, pair, absorb_parents, finish](const Answer& answer) {
    if (stops_.working(pair) == nullptr) {
      finish(answer);
      return;
    }
    absorb_parents(answer);
    link_.requests.call({stops_.status_request(pair), Urgency::query, finish});
  };
  link_.requests.call({link_.protocol.past_stops(pair), Urgency::query, go_on});
}

void TradeReader::book(int pair, bool listening) {
  constexpr std::size_t most_known = 1000;
  PairTrades& own = pairs_[pair];
  KnownOrders& known = link_.known[pair];
  if (own.lookup.is_busy()) return;
  if (!own.unbooked.empty()) note_tracked_orders(pair);
  const auto unknown = std::ranges::find_if(own.unbooked, [&](const AccountTrade& trade) {
    return !known.by_number.contains(trade.order) || may_be_child(pair, trade);
  });
  if (unknown != own.unbooked.end() && own.lookup.is_due(link_.now())) {
    if (known.by_number.contains(unknown->order)) {
      look_up_stops(pair);
    } else {
      look_up_order(pair, unknown->order);
    }
  }
  const std::span<const AccountTrade> ready(own.unbooked.begin(), unknown);
  if (link_.is_recovered(pair)) {
    if (!ready.empty()) ledger_.book(pair, ready);
    if (!ready.empty() && listening && !own.unheard &&
        !made_by_venue(known.by_number.at(ready.back().order).report.client_id))
      own.unheard = {ready.back().id, link_.now()};
  } else if (unknown == own.unbooked.end() && own.done >= own.wanted) {
    // What happened before the start is told in one piece, so that a crash cannot split it.
    ledger_.recover(pair, ready, std::exchange(own.open_at_start, {}));
  } else {
    return;
  }
  own.unbooked.erase(own.unbooked.begin(), unknown);
  if (!own.unbooked.empty()) return;
  stops_.on_trades_read(pair, own.read_at);
  own.searched.clear();
  while (known.by_number.size() > most_known) known.by_number.erase(known.by_number.begin());
  while (known.stops_by_child.size() > most_known)
    known.stops_by_child.erase(known.stops_by_child.begin());
}

}  // namespace lockstep::binance::usdm
