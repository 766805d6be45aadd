// The part of the engine that sees to it that each position has a stop, and says when it has none.
#include <algorithm>
#include <utility>

#include "daemon/engine/engine.hpp"

namespace lockstep {

/// Whether the venue's filters would take that stop, so that the one that rests may be given up.
bool Engine::can_replace_stop(int pair, double stop, const Decimal& quantity) const {
  if (!is_live()) return true;
  // The venue draws its band around an average, which lags behind a falling price.
  constexpr double lag = 1.02;
  const Working& working = working_[pair];
  const Listing& listing = working.listing;
  const Decimal price = listing.market_stops ? Decimal::from(stop) : listing.limit_of_stop(stop);
  return listing.takes_stop(stop, working.bid * lag) &&
         quantity * price >= Decimal::from(listing.instrument.min_value) &&
         (listing.max_value == 0 || quantity.to_double() * stop <= listing.max_value);
}

/// Whether a partial exit would leave too little for the stop that rests now.
bool Engine::would_strand_rest(int pair) const {
  const Plan& plan = state_.pairs[pair].plan;
  return is_live() && plan.exit && plan.keep > 0 && working_[pair][OrderRole::stop] != nullptr &&
         coverable(pair, Decimal::from(plan.keep)).is_zero();
}

/// The plan's, or the last that the venue took where it will not take the plan's.
double Engine::stop_to_rest(int pair, const Decimal& quantity) const {
  const Working& working = working_[pair];
  const double wanted = levels_on_tick(pair).stop;
  if (wanted == 0 || working.accepted_stop == 0 ||
      (can_replace_stop(pair, wanted, quantity) && !working.setbacks.stop.bars(wanted))) {
    return wanted;
  }
  const double earlier =
      Levels::rounded(working.accepted_stop, 0, side_of(pair), settings_.instruments[pair].tick)
          .stop;
  const bool rests = working[OrderRole::stop] != nullptr;
  return rests || can_replace_stop(pair, earlier, quantity) ? earlier : wanted;
}

/// Stands in for a stop or a target that does not rest at the venue, and for a stop whose limit the
/// price has jumped over.
void Engine::watch_levels(int pair) {
  Working& working = working_[pair];
  if (!state_.pairs[pair].holding || working.setbacks.passed == OrderRole::stop ||
      working.awaits_history) {
    return;
  }
  Levels unwatched = levels_on_tick(pair);
  const double side = side_of(pair);
  const double price = exit_price(pair);
  // One that rests at an earlier level, because it cannot be moved, does not count.
  const auto rests = [&](OrderRole role, double level, double direction) {
    const Order* const order = working[role];
    return order != nullptr &&
           (!is_resting(order->state) || order->ticket.at_market() || working.catching_up ||
            !is_looser(order->ticket.price.to_double(), level, direction));
  };
  if (rests(OrderRole::target, unwatched.target, -side) || working.setbacks.passed)
    unwatched.target = 0;
  if (rests(OrderRole::stop, unwatched.stop, side) && reaches_stop(unwatched, side, price)) {
    const Listing& listing = working.listing;
    unwatched.stop = listing.market_stops ? 0 : listing.limit_of_stop(unwatched.stop).to_double();
  }
  const bool is_stop = reaches_stop(unwatched, side, price);
  if (!is_stop && !passes_target(unwatched, side, price)) return;
  pass_level(pair, is_stop ? OrderRole::stop : OrderRole::target);
  converge(pair);
}

void Engine::pass_level(int pair, OrderRole level) {
  if (!state_.pairs[pair].holding) return;
  Working& working = working_[pair];
  if (working.setbacks.passed != OrderRole::stop) working.setbacks.passed = level;
  withdraw_entry(pair);
}

/// The venue has refused a stop or a target, because the price is past it or its linked order.
void Engine::handle_passed_level(const OrderTicket& refused) {
  const int pair = refused.pair;
  Working& working = working_[pair];
  RetryState& setbacks = working.setbacks;
  // One that was to guard the position until its exit's next try must not be tried in a loop.
  if (setbacks.passed == OrderRole::stop) setbacks.stop_refused = true;
  const Levels& sent = working.sent;
  const double price = exit_price(pair);
  const bool is_stop = sent.target == 0 || reaches_stop(sent, refused.side, price);
  if (!is_stop && sent.stop > 0 && refused.side * price < refused.side * sent.target) {
    // Neither the refusal nor the last known price tells which it was, so the stop is tried alone.
    if (refused.role == OrderRole::target) setbacks.target.note(sent.target);
    return;
  }
  // Newer levels get their own try.
  const Levels now = levels_on_tick(pair);
  if ((sent.stop == 0 || sent.stop == now.stop) &&
      (sent.target == 0 || sent.target == now.target)) {
    pass_level(pair, is_stop ? OrderRole::stop : OrderRole::target);
  } else if (sent.stop == working.accepted_stop && is_stop) {
    working.accepted_stop = 0;
  } else if (sent.target == now.target && !is_stop) {
    pass_level(pair, OrderRole::target);
  }
}

Protection Engine::protection(int pair) const {
  const PairState& own = state_.pairs[pair];
  if (!own.holding) return Protection::no_stop;
  const Working& working = working_[pair];
  const Order* const stop = working[OrderRole::stop];
  const Decimal& held = own.holding->quantity();
  if (stop != nullptr && is_resting(stop->state) &&
      working.committed() >=
          held.truncated(Decimal::from(settings_.instruments[pair].lot.size()))) {
    return Protection::resting;
  }
  if (stop != nullptr && !is_resting(stop->state)) return Protection::unknown;
  if (stop == nullptr && coverable(pair, held).is_zero() && sellable(pair, held).is_zero())
    return Protection::too_small;
  if (own.plan.levels.stop == 0) return Protection::no_stop;
  if (coverable(pair, held).is_zero()) return Protection::too_small;
  const bool can_sell = trouble_.empty() && working.listing.trades() && !working.awaits_history &&
                        missing(pair).is_zero();
  return can_sell ? Protection::watched : Protection::bare;
}

/// Empty for a position whose stop rests whole at a real venue, or that needs or can have none.
std::string Engine::why_unprotected(int pair) const {
  const auto& holding = state_.pairs[pair].holding;
  if (!is_live() || !holding) return "";
  const Protection guard = protection(pair);
  if (guard == Protection::resting || sellable(pair, holding->quantity()).is_zero()) return "";
  if (guard == Protection::no_stop)
    return risk_.requires_stop() ? "the strategy has set no stop" : "";
  if (guard == Protection::unknown) return "the venue has not said whether it has the stop";
  const Order* const stop = working_[pair][OrderRole::stop];
  return stop == nullptr ? "no stop rests at the venue"
                         : fmt::format("the stop at the venue covers only {} of {}",
                                       stop->remaining().text(), holding->quantity().text());
}

Actions Engine::on_clock(Millis now) {
  // Moving a stop takes two round trips.
  constexpr Millis grace = 5 * millis_per_second;
  for (int pair = 0; pair < pair_count(); ++pair) {
    Working& working = working_[pair];
    const std::string& name = settings_.pairs[pair];
    const std::string why = why_unprotected(pair);
    if (why.empty()) {
      working.unprotected_since.reset();
      if (std::exchange(working.is_unprotected, false))
        note("stop", name + (state_.pairs[pair].holding ? " is protected again" : " is closed"));
    } else if (!working.unprotected_since) {
      working.unprotected_since = now;
    } else if (now - *working.unprotected_since >= grace &&
               !std::exchange(working.is_unprotected, true)) {
      const std::string& cause =
          working.setbacks.reason.empty() ? trouble_ : working.setbacks.reason;
      note("stop",
           fmt::format("{} is unprotected: {}{}", name, why,
                       cause.empty() ? "" : " (" + cause + ")"),
           true);
    }
  }
  return std::exchange(actions_, {});
}

int Engine::unprotected_positions() const {
  return static_cast<int>(std::ranges::count_if(working_, &Working::is_unprotected));
}

Actions Engine::drain(bool comes_back) {
  draining_ = comes_back ? Draining::to_come_back : Draining::for_good;
  for (int pair = 0; pair < pair_count(); ++pair) {
    const Order* const entry = working_[pair][OrderRole::entry];
    if (comes_back || entry == nullptr || !entry->ticket.is_limit) continue;
    note_stopped_entry(pair, {Cause::downtime, "the daemon was stopping"});
    withdraw_entry(pair);
    converge(pair);
  }
  return std::exchange(actions_, {});
}

std::vector<std::string> Engine::loose_ends() const {
  std::vector<std::string> ends;
  for (int pair = 0; is_live() && pair < pair_count(); ++pair) {
    const Working& working = working_[pair];
    const std::string& name = settings_.pairs[pair];
    const Order* const entry = working[OrderRole::entry];
    const std::string why = why_unprotected(pair);
    if (!why.empty()) {
      ends.push_back(fmt::format("{} is left unprotected: {}", name, why));
    } else if (entry != nullptr && (draining_ == Draining::for_good || entry->ticket.at_market() ||
                                    !is_resting(entry->state))) {
      ends.push_back(name + " has an entry that may fill, with no stop until the next start");
    } else if (working[OrderRole::exit] != nullptr) {
      ends.push_back(name + " has an exit that the venue has not answered");
    }
  }
  return ends;
}

}  // namespace lockstep
