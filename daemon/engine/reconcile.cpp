// The part of the engine that holds its books against what the venue says. It invents no fill.
#include <algorithm>
#include <utility>

#include "daemon/engine/engine.hpp"
#include "data/pair.hpp"

namespace lockstep {

namespace {

/// The user's own money may lie beside the daemon's, so only a lack is a difference.
Decimal lack_of(const AccountSnapshot& statement, std::string_view asset, const Decimal& booked) {
  const auto balance = statement.balances.find(asset);
  return std::max(Decimal(),
                  balance == statement.balances.end() ? booked : booked - balance->second);
}

}  // namespace

Actions Engine::on_rules(const VenueRules& rules) {
  for (int pair = 0; pair < pair_count(); ++pair) {
    if (!set_listing(pair, rules.pairs.at(pair))) continue;
    forgive(pair);
    working_[pair].setbacks.stop = working_[pair].setbacks.target = {};
    converge(pair);
  }
  return std::exchange(actions_, {});
}

/// Returns whether its status or its steps have changed.
bool Engine::set_listing(int pair, Listing listing) {
  // Paper trading keeps the steps of its epoch, and has every kind of order.
  if (!is_live()) listing = {.closed_as = listing.closed_as, .has_hours = listing.has_hours};
  const Listing before = std::exchange(working_[pair].listing, listing);
  const std::string& name = settings_.pairs[pair];
  if (listing.closed_as != before.closed_as) {
    note("listing", listing.trades() ? name + " is trading again" : describe_closed(pair),
         !listing.trades());
  }
  Instrument& instrument = settings_.instruments[pair];
  if (is_live() && listing.trades() && instrument != listing.instrument) {
    instrument = listing.instrument;
    note("listing", name + ": the venue has changed its tick, lot or minimum");
  }
  return listing.closed_as != before.closed_as || listing.instrument != before.instrument;
}

std::string Engine::describe_closed(int pair) const {
  return fmt::format(
      "{} is not trading (it is {}){}", settings_.pairs[pair], working_[pair].listing.closed_as,
      state_.pairs[pair].holding ? ", so its position cannot be closed or its stop moved" : "");
}

std::set<std::string> Engine::busy_pairs() const {
  std::set<std::string> pairs;
  for (int pair = 0; pair < pair_count(); ++pair) {
    if (state_.pairs[pair].holding || !working_[pair].is_idle())
      pairs.insert(settings_.pairs[pair]);
  }
  return pairs;
}

void Engine::handle(const AccountNamed& event) {
  Controls controls = state_.controls;
  if (!controls.account.empty() && controls.account != event.id) {
    throw InputError(
        "the state folder has traded the account {}, and the key opens the account {}; use a key "
        "of the first, or a new state folder{}",
        controls.account, event.id, mention_open(busy_pairs()));
  }
  if (!event.currency.empty() && event.currency != settings_.account_currency()) {
    throw InputError(
        "the account {0} is kept in {1}, not {2}; set currency = \"{1}\" under [account], and "
        "choose a new state folder{3}",
        event.id, event.currency, settings_.account_currency(), mention_open(busy_pairs()));
  }
  controls.account = event.id;
  set_controls(controls);
}

void Engine::handle(const ConnectionStatus& event) {
  const bool was_well = trouble().empty();
  trouble_ = event.trouble;
  is_trouble_excused_ = was_well && reconciled_ && !trouble_.empty() &&
                        std::ranges::all_of(working_, &Working::is_closed);
  if (!trouble().empty()) {
    note("account", "entries wait, because " + trouble_, true);
  } else if (!was_well) {
    note("account", "the account is in reach");
  }
}

void Engine::compare_coins(int pair, const AccountSnapshot& statement) {
  const PairState& own = state_.pairs[pair];
  const std::string_view asset = base_asset(settings_.pairs[pair]);
  working_[pair].lacking =
      own.holding ? lack_of(statement, asset, own.holding->quantity()) : Decimal();
  // Venues offer to convert dust, and people do. A write-off is final, so it needs proof that the
  // balances do not merely lag behind the purchase that left the dust.
  if (!statement.up_to_date.contains(pair)) return;
  if (const Decimal gone = lack_of(statement, asset, own.dust); gone != Decimal()) {
    note("dust",
         fmt::format("{} {} of dust has left the account, and is written off", gone.text(), asset));
    set_dust(pair, own.dust - gone);
  }
}

void Engine::handle(const AccountSnapshot& statement) {
  for (int pair = 0; pair < pair_count(); ++pair) {
    Working& working = working_[pair];
    const Decimal before = working.lacking;
    if (!settings_.terms.on_margin() && !statement.unsettled.contains(pair))
      compare_coins(pair, statement);
    const bool target_is_due = --working.setbacks.target.statements_left == 0;
    const bool stop_is_due = --working.setbacks.stop.statements_left == 0;
    if (forgive(pair) || target_is_due || stop_is_due || working.lacking != before) converge(pair);
  }
  if (statement.unsettled.empty()) {
    missing_cash_ = lack_of(statement, settings_.account_currency(), state_.cash);
    reconciled_ = true;
  }
  mismatched_orders_ = statement.mismatched_orders;
  for (std::string& mismatch : mismatched_orders_) {
    if (mismatch.ends_with("new state folder")) mismatch += mention_open(busy_pairs());
  }
  for (const int pair : statement.shared_pairs) {
    if (pair >= pair_count()) continue;
    mismatched_orders_.push_back(
        fmt::format("the account has a position in {} that is not the daemon's; close it, or give "
                    "the daemon an account of its own",
                    settings_.pairs[pair]));
  }
  update_differences();
}

void Engine::update_differences() {
  std::vector<std::string> found = mismatched_orders_;
  for (int pair = 0; pair < pair_count(); ++pair) {
    const std::string& name = settings_.pairs[pair];
    if (!working_[pair].lacking.is_zero()) {
      found.push_back(fmt::format(
          "the venue lacks {1} {2} of the position in {0}; put that back, or, if it was sold by "
          "hand, run `lockstep accept-sale {0} --proceeds AMOUNT`",
          name, working_[pair].lacking.text(), base_asset(name)));
    } else if (!doubted_coins(pair).is_zero()) {
      found.push_back(fmt::format(
          "{1} {2} of the position in {0} may have been sold while it had no stop, so no order is "
          "placed on that much; look at the venue's trades, and run `lockstep accept-sale {0} "
          "--proceeds AMOUNT` if it was, or else `lockstep resume`",
          name, doubted_coins(pair).text(), base_asset(name)));
    }
  }
  if (missing_cash_ != Decimal()) {
    found.push_back(
        fmt::format("the venue lacks {} {} of the daemon's cash; move that to its account, or "
                    "lower account.cash by as much",
                    missing_cash_.text(), settings_.account_currency()));
  }
  for (const std::string& difference : found) {
    if (std::ranges::count(differences_, difference) > 0) continue;
    note("difference", "entries are blocked, because " + difference, true);
  }
  if (found.empty() && !differences_.empty())
    note("difference", "the venue and the books agree again");
  differences_ = std::move(found);
}

}  // namespace lockstep
