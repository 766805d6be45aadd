// The part of the engine that decides whether, when and in what size an entry is made.
#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/engine/engine.hpp"
#include "daemon/engine/slippage_room.hpp"

namespace lockstep {
namespace {

Decimal unit_cost(const AccountSettings& terms, const Decimal& price, bool is_limit, double rate) {
  if (terms.on_margin()) return Decimal::from(stake_for(terms, price.to_double(), is_limit, rate));
  return price * (Decimal::from(1) + Decimal::from(terms.highest_fee_rate(is_limit)));
}

/// Why FillRules::entry_quantity gave 0.
std::string_view why_no_quantity(const Entry& entry, double price, const BuyingPower& means) {
  if (!entry.adds && means.free_slots <= 0) return "no slot is free";
  if (!is_defined(means.rate)) return "no candle has yet given the rate to the account's currency";
  if (entry.stop.price > 0 && entry.side * (price - entry.stop.price) <= 0) {
    return "the price has passed its stop";
  }
  return "the free cash does not cover its stake, or that is under the venue's minimum";
}

}  // namespace

void Engine::handle(const ExecutableQuote& offer) {
  candle_ = offer.time;
  delay_ = offer.delay;
  Working& working = working_.at(offer.pair);
  working.bid = offer.bid;
  working.ask = offer.ask;
  const bool has_opened = std::exchange(working.is_closed, false) && is_live();
  if (is_trouble_excused_) handle(ConnectionStatus{trouble_});
  working.spread = 2 * (offer.ask - offer.bid) / (offer.ask + offer.bid);
  if (is_live()) watch_levels(offer.pair);
  if (std::exchange(working.catching_up, false) || has_opened) converge(offer.pair);
  if (settings_.fills != PaperFills::candle) check_paper_margin();
  enter(offer);
}

void Engine::enter(const ExecutableQuote& offer) {
  const int pair = offer.pair;
  Working& working = working_[pair];
  working.held_back.reset();
  const PairState& own = state_.pairs[pair];
  if (own.plan.entry.side == 0 || own.plan.entry.placed || draining_ != Draining::no) return;
  // Exits since the close may have broken a limit.
  review_risk(offer.time);

  Plan plan = own.plan;
  Entry& entry = plan.entry;
  const bool in_the_way = entry.adds
                              ? working[OrderRole::entry] != nullptr || working.setbacks.passed
                              : own.holding || !working.is_idle();
  const double at_market = entry.side > 0 ? offer.ask : offer.bid;
  const double price = entry.limit > 0 ? entry.limit : at_market;
  if (const auto against = objection(offer, price)) {
    skip_entry(pair, plan, *against);
  } else if (in_the_way || !trouble_.empty() || !reconciled_ || !is_caught_up()) {
    // A reversal waits for its exit, and any entry for the account, until the next offer.
    return;
  } else if (must_wait(pair)) {
    working.held_back = offer;
    any_held_back_ = true;
  } else {
    const BuyingPower means = means_for(pair);
    if (const Sized sized = size_entry(pair, price, means); sized.why_none.empty()) {
      place(pair, OrderRole::entry, sized.quantity, Decimal::from(price));
      actions_.records.emplace_back(EntryWeighed{pair, entry, means, sized.unlimited,
                                                 state_.last_order,
                                                 settings_.instruments[pair].lot.size()});
      entry.placed = true;
    } else {
      skip_entry(pair, plan, {sized.cause, std::string(sized.why_none)});
    }
  }
  set_plan(pair, plan);
}

void Engine::skip_entry(int pair, Plan& plan, const DenialReason& objection) {
  const Millis signal_time = plan.entry.signal_time;
  actions_.records.emplace_back(EntryWeighed{pair, plan.entry, means_for(pair)});
  actions_.records.emplace_back(EntryStopped{pair, signal_time, objection.cause, objection.why});
  plan.drop_entry();
  note("entry_skipped",
       fmt::format("{}: the entry signalled on the candle of {} is skipped, because {}",
                   settings_.pairs[pair], format_time(signal_time), objection.why),
       objection.is_alert);
}

/// For one whose order has been placed.
void Engine::note_stopped_entry(int pair, const DenialReason& objection) {
  const Entry& entry = state_.pairs[pair].plan.entry;
  if (!entry.placed) return;
  actions_.records.emplace_back(
      EntryStopped{pair, entry.signal_time, objection.cause, objection.why});
}

/// Why the entry is given up, or nothing.
std::optional<Engine::DenialReason> Engine::objection(const ExecutableQuote& offer,
                                                      double price) const {
  const int pair = offer.pair;
  const PairState& own = state_.pairs[pair];
  if (own.plan.entry.side < 0 && settings_.terms.long_only)
    return {{Cause::risk_block, "the account is long only"}};
  if (!lasting_blocks().empty()) return objection_of_blocks({});
  if (state_.controls.blocked_pairs.contains(settings_.pairs[pair]))
    return {{Cause::operator_action, "the pair is blocked"}};
  if (!working_[pair].listing.trades()) return {{Cause::rejection, "the pair is not trading"}};
  if (is_late(offer.delay, settings_.timeframe))
    return objection_of_blocks("no quote came in time");
  if (risk_.requires_stop() && lacks_stop(pair, price)) {
    return {{Cause::risk_block,
             "the strategy gives it no stop; give it one, or set require_stop = false under [risk]",
             true}};
  }
  std::string why = risk_.objection(offer.time + offer.delay, offer.delay, price, own.last_close);
  if (why.empty()) return std::nullopt;
  return {{Cause::risk_block, std::move(why)}};
}

Engine::DenialReason Engine::objection_of_blocks(std::string otherwise) const {
  const std::vector<std::string> blocks = entry_blocks();
  if (blocks.empty() && has_unknown_orders()) return {Cause::downtime, "an order is in doubt"};
  if (blocks.empty()) return {cause_of_delay(), std::move(otherwise)};
  if (lasting_blocks().empty()) return {Cause::downtime, blocks.front()};
  const Controls& controls = state_.controls;
  const bool by_operator = differences_.empty() && !controls.paused.empty() &&
                           !controls.by_drawdown && !controls.by_guard &&
                           controls.other_daemon.empty();
  return {by_operator ? Cause::operator_action : Cause::risk_block, blocks.front()};
}

/// Quotes come in any order. As in a backtest, exits go first and then entries in turn, but a pair
/// whose quote is slow to come holds the others up only for a while.
bool Engine::must_wait(int pair) const {
  constexpr Millis patience = 10 * millis_per_second;
  if (settings_.fills == PaperFills::candle ||
      delay_ >= std::min(patience, settings_.timeframe / 2)) {
    return false;
  }
  bool earlier = true;
  return std::ranges::any_of(turns_, [&](int other) {
    earlier = earlier && other != pair;
    const Plan& plan = state_.pairs[other].plan;
    const Working& working = working_[other];
    const bool can_act = other != pair && !working.in_hole && !working.is_closed &&
                         working.listing.trades() && !working.setbacks.any_refusal();
    return can_act && (plan.exit || (earlier && plan.entry.side != 0 && !plan.entry.placed));
  });
}

void Engine::release_entries() {
  if (!std::exchange(any_held_back_, false)) return;
  for (const int pair : turns_) {
    if (std::optional<ExecutableQuote> offer = working_[pair].held_back) {
      offer->delay = delay_;
      enter(*offer);
    }
  }
}

Decimal Engine::free_cash() const {
  Decimal cash = state_.cash;
  if (settings_.terms.on_margin())
    cash = Decimal::from(usable_cash(settings_.terms, cash_, state_.equity));
  for (int pair = 0; pair < pair_count(); ++pair) {
    const auto& holding = state_.pairs[pair].holding;
    if (holding && holding->trip().tied_cash() > 0)
      cash -= Decimal::from(holding->trip().tied_cash());
    // An entry that was adopted can be older than the first candle to give a rate.
    if (const Order* entry = working_[pair][OrderRole::entry];
        entry != nullptr && is_defined(working_[pair].rate)) {
      cash -= entry->remaining() * unit_cost(settings_.terms, entry->ticket.price,
                                             entry->ticket.is_limit, working_[pair].rate);
    }
  }
  return cash;
}

BuyingPower Engine::means_for(int pair) const {
  BuyingPower means{free_cash().to_double(),
                    static_cast<double>(settings_.terms.slots(pair_count())), state_.equity,
                    settings_.pair_list.weight_of(settings_.pairs[pair]), working_[pair].rate};
  for (int other = 0; other < pair_count(); ++other) {
    if (working_[other][OrderRole::entry] != nullptr || state_.pairs[other].holding)
      means.free_slots -= 1;
  }
  return means;
}

Engine::Sized Engine::size_entry(int pair, double price, const BuyingPower& means) const {
  const Plan& plan = state_.pairs[pair].plan;
  double unlimited = rules(pair).entry_quantity(plan.entry, price, plan.levels.stop, means);
  if (is_live() && unlimited > 0)
    unlimited = with_room_for_slippage(unlimited, plan.entry, price, means, settings_.terms,
                                       settings_.instruments[pair]);
  if (unlimited == 0) return {{}, why_no_quantity(plan.entry, price, means)};
  double quantity = within_limits(pair, unlimited, price);
  if (quantity == 0) {
    return {{},
            "the largest order or position leaves less than the venue's minimum",
            unlimited,
            Cause::risk_block};
  }
  if (const auto why = objection_to_stop(pair, quantity, price); !why.empty()) return {{}, why};
  if (settings_.instruments[pair].lot.units == 0 && !settings_.terms.on_margin()) {
    // Spending everything in doubles can overdraw an exact ledger in the last digit.
    const Decimal each = unit_cost(settings_.terms, Decimal::from(price), plan.entry.limit > 0, 1);
    const Decimal cash = free_cash();
    while (quantity > 0 && Decimal::from(quantity) * each > cash)
      quantity = std::nextafter(quantity, 0.0);
  }
  return {Decimal::from(quantity), {}, unlimited};
}

/// Cuts an entry down to the risk limits, and to what the venue would take back in one order.
double Engine::within_limits(int pair, double quantity, double price) const {
  const PairState& own = state_.pairs[pair];
  const Instrument& instrument = settings_.instruments[pair];
  const double held = own.holding ? own.holding->trip().held.quantity : 0;
  const double worth = price * working_[pair].rate;
  double most = risk_.largest_entry(held * worth) / worth;
  const Listing& listing = working_[pair].listing;
  for (const double largest : {listing.max_quantity, listing.max_value / price}) {
    if (largest > 0) most = std::min(most, largest - held - own.dust.to_double());
  }
  if (quantity > most) quantity = instrument.lot.down(most);
  return instrument.accepts(quantity, price) ? quantity : 0;
}

bool Engine::lacks_stop(int pair, double price) const {
  const Plan& plan = state_.pairs[pair].plan;
  return (plan.entry.adds ? plan.levels : rules(pair).first_levels(plan.entry, price)).stop == 0;
}

std::string_view Engine::objection_to_stop(int pair, double quantity, double price) const {
  const PairState& own = state_.pairs[pair];
  if (!is_live() || settings_.terms.on_margin()) return {};
  if (own.holding) {
    const double stop = levels_on_tick(pair).stop;
    const Decimal whole = own.holding->quantity() + Decimal::from(quantity);
    return stop == 0 || can_replace_stop(pair, stop, whole)
               ? ""
               : "the venue would take no stop for the larger position";
  }
  const Instrument& instrument = settings_.instruments[pair];
  const Listing& listing = working_[pair].listing;
  const Entry& entry = own.plan.entry;
  const double after_fee = quantity * (1 - settings_.terms.highest_fee_rate(entry.limit > 0));
  const double stop = rules(pair).first_levels(entry, price).stop;
  if (stop > 0 && !listing.takes_stop(stop, price)) return "the venue takes no stop so far away";
  const double lowest = listing.limit_of_stop(stop > 0 ? stop : price).to_double();
  return instrument.accepts(instrument.lot.down(after_fee), lowest)
             ? ""
             : "its stop or exit would be under the venue's minimum";
}

}  // namespace lockstep
