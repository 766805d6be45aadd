#include "exchange/venues/binance/usdm/account_rounds.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep::binance::usdm {

void AccountRounds::pump() {
  if (!round_ && schedule.is_due()) begin();
  if (!round_) return;
  std::list<Reading>& readings = round_->readings;
  for (auto reading = readings.begin(); reading != readings.end(); ++reading) {
    if (reading->retry.is_due(link_.now())) send(reading);
  }
  if (readings.empty() && !round_->read_at) follow_up();
}

void AccountRounds::finish_if_explained(bool is_listening) {
  if (!round_ || !round_->read_at) return;
  bool is_explained = payments_.is_current();
  for (int pair = 0; pair < link_.books.count(); ++pair)
    is_explained = is_explained && trades_.is_current(pair);
  // The engine retries refused exits at a snapshot, so one must come even if a list cannot be read.
  if (is_explained || link_.now() >= *round_->read_at + link_.account.give_up_after)
    finish(is_listening);
}

void AccountRounds::begin() {
  schedule.begin_round();
  Round& round = round_.emplace(Round{link_.now()});
  const auto read_into = [&](auto& result, Request request, auto parse) {
    round.readings.push_back(
        {std::move(request), [&result, parse](const std::string& body) { result = parse(body); }});
  };
  read_into(round.modes, AccountRequests::modes(), parse_account_modes);
  read_into(round.positions, AccountRequests::positions(), parse_positions);
  read_into(round.orders, AccountRequests::open_orders(), parse_order_details);
  read_into(round.stops, AccountRequests::open_stops(), parse_stops);
  round.readings.push_back(
      {AccountRequests::wallet(), [this](const std::string& body) { take_wallet(body); }});
  if (link_.now() >= brackets_due_) {
    round.readings.push_back({AccountRequests::brackets(),
                              [this](const std::string& body) { take_brackets(body); }, is_named_});
  }
  if (is_named_) return;
  round.readings.push_back({AccountRequests::margin_settings(), [this](const std::string& body) {
                              for (const auto& [symbol, settings] : parse_margin_settings(body)) {
                                if (const auto pair = link_.books.pair_of(symbol))
                                  ledger_.set_leverage(*pair, settings.leverage);
                              }
                            }});
}

void AccountRounds::take_wallet(const std::string& body) {
  round_->wallet = parse_wallet(body);
  const auto coins = round_->wallet.balances.find(fee_coin);
  if (coins == round_->wallet.balances.end() || coins->second.is_zero()) return;
  round_->readings.push_back(
      {AccountRequests::coin_price(fee_coin + link_.currency),
       [this](const std::string& price) { ledger_.set_fee_coin_price(parse_coin_price(price)); },
       true});
}

void AccountRounds::take_brackets(const std::string& body) {
  for (auto& [symbol, tiers] : parse_brackets(body)) {
    const auto pair = link_.books.pair_of(symbol);
    if (!pair || tiers.empty() || tiers_[*pair] == tiers) continue;
    tiers_[*pair] = tiers;
    link_.events.emplace_back(MarginTiersStated{*pair, std::move(tiers)});
  }
  brackets_due_ = link_.now() + millis_per_hour;
}

void AccountRounds::send(std::list<Reading>::iterator reading) {
  reading->retry.begin();
  const auto take = [this, reading](const Answer& answer) {
    const bool is_done = answer.kind == Answer::Kind::done;
    if (is_done) reading->take(answer.body);
    if (is_done || reading->is_optional) {
      round_->readings.erase(reading);
      return;
    }
    reading->failure = answer.cause;
    reading->retry.fail(link_.now());
  };
  link_.requests.call({reading->request, is_named_ ? Urgency::routine : Urgency::query, take});
}

/// The modes are the whole account's, so the daemon never changes them.
void AccountRounds::check_modes() {
  const AccountModes& modes = round_->modes;
  mode_trouble_ = modes.can_trade ? "" : "the venue says that the account cannot trade";
  if (!modes.is_hedged && !modes.has_multi_assets) return;
  mode_trouble_ = fmt::format(
      "the account is in {} mode, which Lockstep does not trade in; switch it to {} mode in "
      "Binance's futures preferences",
      modes.is_hedged ? "hedge" : "multi-assets", modes.is_hedged ? "one-way" : "single-asset");
  // A position that is open already must still be guarded and closed.
  bool has_position = false;
  for (int pair = 0; pair < link_.books.count(); ++pair)
    has_position = has_position || !link_.books[pair].held.is_zero();
  if (!is_named_ && !has_position) throw InputError("{}", mode_trouble_);
}

void AccountRounds::follow_up() {
  round_->read_at = link_.now();
  check_modes();
  if (!std::exchange(is_named_, true))
    link_.events.emplace_back(AccountNamed{round_->wallet.id, link_.currency});
  trades_.start(round_->orders);
  for (int pair = 0; pair < link_.books.count(); ++pair) {
    stops_.take_list(pair, round_->stops, round_->started);
    const PairBook& book = link_.books[pair];
    if (!book.held.is_zero() || !book.foreign.is_zero() || stops_.working(pair) != nullptr ||
        !link_.tracker.tracked_orders(pair).empty() ||
        round_->positions.contains(link_.protocol.symbol(pair))) {
      trades_.want(pair);
    }
  }
  payments_.want();
}

/// A target that the journal lacks is not adopted, since the engine places its own. Nor is an entry
/// that was given up as lost.
bool AccountRounds::is_left_over(int pair, const OrderDetails& order) const {
  const std::string& name = order.report.client_id;
  return (link_.is_recovered(pair) && ledger_.stop_of_lost_entry(pair, order)) ||
         (link_.mark.is_on(name) && OrderMark::purpose_of(name) == Purpose::target &&
          order.number <= link_.tracker.read_at_start(pair) &&
          !ledger_.working(pair, order.number, name));
}

/// Returns the other open orders.
std::vector<OrderReport> AccountRounds::cancel_leftovers(std::set<int>& pairs) {
  std::vector<OrderReport> others;
  for (const OrderDetails& order : round_->orders) {
    const auto pair = link_.books.pair_of(order.report.symbol);
    if (pair && is_left_over(*pair, order)) {
      pairs.insert(*pair);
      link_.requests.call(
          {link_.protocol.cancel_request({.pair = *pair, .venue_id = order.report.id}, ""),
           Urgency::cancel, [](const Answer& /*for the next round to show*/) {}});
    } else if (!pair || link_.is_recovered(*pair)) {
      others.push_back(order.report);
    }
  }
  return others;
}

/// A difference counts only once it has lasted, because the position or the trades may lag. What
/// the venue then has beyond the daemon's position is someone else's.
bool AccountRounds::position_is_unsettled(int pair, bool is_quiet) {
  PairBook& book = link_.books[pair];
  const Decimal theirs = round_->positions[link_.protocol.symbol(pair)].quantity;
  const Decimal difference = theirs - book.held - book.foreign;
  if (difference.is_zero() || !is_quiet) {
    differences_.erase(pair);
    return !is_quiet;
  }
  auto& [known, since] = differences_[pair];
  if (std::exchange(known, difference) != difference) since = link_.now();
  if (round_->started < since + 2 * link_.lag()) return true;
  if (theirs.is_zero() && !book.held.is_zero() && trades_.is_closed(pair)) {
    // The income may lag. A settlement at the entry price has no row of profit at all.
    constexpr Millis longest_wait = 5 * millis_per_minute;
    const std::vector<IncomeRow> rows = payments_.unbooked_trades(pair);
    if (round_->started >= since + longest_wait ||
        std::ranges::count(rows, IncomeRow::OfTrade::profit, &IncomeRow::of_trade) > 0) {
      book.foreign = Decimal();
      ledger_.book_delisting(pair, rows);
    }
    return true;
  }
  book.foreign = are_opposed(theirs - book.held, book.held) ? Decimal() : theirs - book.held;
  return false;
}

void AccountRounds::finish(bool is_listening) {
  const Millis since = round_->started - link_.lag();
  std::set<int> with_leftover;
  const std::vector<OrderReport> orders = cancel_leftovers(with_leftover);
  AccountSnapshot found =
      link_.tracker.compare(round_->wallet, orders, since, schedule.is_caught_up());
  found.unsettled.merge(with_leftover);
  // A change of the wallet that nothing booked explains gets one more round to be explained.
  const Decimal unbooked = round_->wallet.balances[link_.currency] - link_.booked_cash;
  const bool cash_has_moved =
      std::exchange(unbooked_cash_, unbooked).value_or(unbooked) != unbooked;
  const bool is_quiet = link_.booked_at < since && payments_.is_current();
  for (int pair = 0; pair < link_.books.count(); ++pair) {
    // The orders of a closed pair may never be heard of again.
    const bool is_pair_quiet = is_quiet && trades_.is_at_rest(pair) &&
                               (trades_.is_closed(pair) || !found.unsettled.contains(pair));
    if (position_is_unsettled(pair, is_pair_quiet) || cash_has_moved) found.unsettled.insert(pair);
    const VenuePosition& position = round_->positions[link_.protocol.symbol(pair)];
    if (!position.quantity.is_zero()) found.positions[pair] = position;
    if (!link_.books[pair].foreign.is_zero()) found.shared_pairs.insert(pair);
    for (const std::string& name : stops_.strays(pair)) {
      found.mismatched_orders.push_back(
          {fmt::format("the venue has the open stop {}, which bears this daemon's mark and is not "
                       "the one that it keeps; stop the daemon that sent it, or cancel it by hand",
                       excerpt(name)),
           name});
    }
  }
  has_settled_ = has_settled_ || found.unsettled.empty();
  schedule.finish_round(found.unsettled.empty() && is_listening);
  link_.events.emplace_back(std::move(found));
  round_.reset();
}

std::string AccountRounds::trouble() const {
  if (round_) {
    for (const Reading& reading : round_->readings) {
      if (reading.retry.failures() >= 3) return "the account cannot be read: " + reading.failure;
    }
  }
  return mode_trouble_;
}

}  // namespace lockstep::binance::usdm
