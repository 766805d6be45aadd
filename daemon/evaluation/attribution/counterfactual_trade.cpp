#include "daemon/evaluation/attribution/counterfactual_trade.hpp"

#include <algorithm>
#include <cmath>

#include "daemon/engine/slippage_room.hpp"

namespace lockstep {
namespace {

/// Those of the fills, as one.
template <class Condition>
std::optional<LiveFill> merged(std::span<const LiveFill> fills, const Condition& counts) {
  std::optional<LiveFill> all;
  for (const LiveFill& fill : fills) {
    if (!counts(fill)) continue;
    if (!all) {
      all = fill;
      continue;
    }
    all->price += (fill.price - all->price) * fill.quantity / (all->quantity + fill.quantity);
    all->quantity += fill.quantity;
    all->fee += fill.fee;
    all->fee_in_coins += fill.fee_in_coins;
  }
  return all;
}

ExitReason reason_of(OrderRole role) {
  if (role == OrderRole::stop) return ExitReason::stop;
  return role == OrderRole::target ? ExitReason::target : ExitReason::signal;
}

OrderRole role_of(ExitReason reason) {
  if (reason == ExitReason::stop) return OrderRole::stop;
  return reason == ExitReason::target ? OrderRole::target : OrderRole::exit;
}

}  // namespace

CounterfactualTrade::CounterfactualTrade(const Evidence& evidence, Cause through,
                                         const Entry& entry, const BuyingPower& unjournalled)
    : evidence_(&evidence), through_(through), first_means_(unjournalled) {
  books_.trip.held = evidence.before;
  books_.plan.entry = entry;
  if (const auto live = evidence.entries.find(entry.signal_time); live != evidence.entries.end()) {
    first_means_ = live->second.means;
  }
}

PositionState<double> CounterfactualTrade::held() const {
  PositionState<double> held = books_.trip.held;
  if (const Entry& entry = books_.plan.entry; entry.placed && entry.limit > 0) {
    held.waiting = entry.side;
    if (!entry.adds) held.signal_time = static_cast<double>(entry.signal_time);
  }
  return held;
}

bool CounterfactualTrade::is_over(Millis time) const {
  if (books_.has_entered) return !books_.trip.is_open();
  return books_.plan.entry.side == 0 &&
         std::ranges::none_of(evidence_->fills, [&](const LiveFill& fill) {
           return books_.is_copied && fill.order == books_.live_order && fill.time > time;
         });
}

std::optional<Trade> CounterfactualTrade::outcome() const {
  return books_.has_entered ? std::optional(books_.trip.trade) : std::nullopt;
}

void CounterfactualTrade::remark_on(Cause cause, const std::string& text) {
  if (cause == through_ && remark_.empty()) remark_ = text;
}

void CounterfactualTrade::revise(const Decision& asked, const Candle& candle,
                                 const Instrument& instrument) {
  Plan& plan = books_.plan;
  earlier_levels_ = plan.levels;
  plan.revise(asked, held(), candle, false, instrument);
}

void CounterfactualTrade::close_at(const Candle& candle) {
  RoundTrip& trip = books_.trip;
  if (!trip.is_open()) return;
  trip.leave(trip.held.quantity, candle.close, 0, candle.time, 0, books_.footing);
  trip.trade.reason = ExitReason::end_of_data;
}

void CounterfactualTrade::trade(const Candle& candle, Millis previous,
                                const Conditions& conditions) {
  const auto& [terms, reckoned, instrument, spread, rate] = conditions;
  const Turn turn{candle,
                  terms,
                  reckoned,
                  instrument,
                  BidAsk(candle, spread),
                  FillRules(terms, instrument),
                  FillRules(reckoned, instrument),
                  evidence_->fills_in(candle.time),
                  rate};
  books_.exits.clear();
  books_.footing = MarginBasis::of(terms, rate);
  books_.levels_met = books_.plan.levels;
  const Accounts before = books_;
  trade_by_rules(turn);
  if (!books_.has_entered || !is_disturbed(turn, previous, before.trip.held.quantity)) return;
  books_ = before;
  trade_as_journalled(turn);
}

/// The steps of docs/fills.md.
void CounterfactualTrade::trade_by_rules(const Turn& turn) {
  const RoundTrip& trip = books_.trip;
  Plan& plan = books_.plan;
  if (trip.is_open() && std::exchange(plan.exit, false)) {
    leave_by_rule(turn, {turn.rules.at_open(-trip.held.side, turn.quotes)}, plan.keep);
  }
  if (trip.is_open())
    leave_by_rule(turn, turn.rules.exit_at_open(turn.quotes, plan.levels, trip.held.side));
  if (books_.has_entered && !trip.is_open()) return;

  const bool by_limit = !trip.is_open() && plan.entry.limit > 0;
  const LimitFill fill = make_entry(turn);
  if (!trip.is_open()) return;
  if (closeout_ && closeout_->exit_time == turn.candle.time && !knows(Cause::margin_closeout)) {
    leave(turn, OrderRole::exit, 0, closeout_->exit_price, nullptr);
    books_.trip.trade.reason = ExitReason::closeout;
    return;
  }
  books_.levels_met = plan.levels;
  const double side = trip.held.side;
  const Levels levels{plan.levels.stop, by_limit ? 0 : plan.levels.target};
  leave_by_rule(turn, by_limit && fill.price > 0
                          ? turn.rules.stop_after(fill, turn.quotes, levels, side)
                          : turn.rules.exit_inside(turn.quotes, levels, side));
}

/// The exits are the daemon's, and those that the plan wants and it did not make stay wanted.
void CounterfactualTrade::trade_as_journalled(const Turn& turn) {
  const bool was_open = books_.trip.is_open();
  const auto copy_exits = [&](bool at_the_open) {
    for (const LiveFill& fill : turn.live) {
      if (fill.role == OrderRole::entry || !books_.trip.is_open() ||
          (fill.forced_by && !knows(*fill.forced_by)) ||
          at_the_open != (was_open && fill.role == OrderRole::exit && !fill.forced_by)) {
        continue;
      }
      const double kept = books_.trip.held.quantity * (1 - fill.share);
      Plan& plan = books_.plan;
      if (plan.keep > 0 && kept <= plan.keep + leeway(turn, plan.keep)) plan.exit = false;
      leave(turn, fill.role, kept, fill.price, &fill);
    }
  };
  copy_exits(true);
  if (books_.trip.is_open() || !books_.has_entered) make_entry(turn);
  copy_exits(false);
}

/// Returns the fill that the rules give a limit order, if they give one.
LimitFill CounterfactualTrade::make_entry(const Turn& turn) {
  Plan& plan = books_.plan;
  if (plan.entry.side != 0 && !plan.entry.placed) {
    copy_late_fills(turn);
    place_entry(turn);
  }
  const auto live =
      merged(turn.live, [&](const LiveFill& fill) { return fill.order == books_.live_order; });
  const LimitFill by_rule =
      plan.entry.placed && plan.entry.limit > 0
          ? turn.rules.limit_fill(turn.quotes, plan.entry.limit, plan.entry.side, plan.levels)
          : LimitFill{};
  if (books_.is_copied) {
    if (live && books_.scale > 0) enter(turn, books_.scale * live->quantity, live->price, &*live);
  } else if (plan.entry.placed) {
    const double price =
        plan.entry.limit > 0 ? by_rule.price : turn.rules.at_open(plan.entry.side, turn.quotes);
    if (price > 0) {
      enter(turn, books_.quantity, live && knows(Cause::entry_slippage) ? live->price : price,
            live ? &*live : nullptr);
    }
  }
  if (plan.entry.placed && plan.entry.limit > 0) {
    plan.age_entry();
  } else {
    plan.drop_entry();
  }
  return by_rule;
}

/// Those of the order that it has been copying, which is about to give way to a newer entry.
void CounterfactualTrade::copy_late_fills(const Turn& turn) {
  const auto live =
      merged(turn.live, [&](const LiveFill& fill) { return fill.order == books_.live_order; });
  if (!books_.is_copied || !live || books_.scale <= 0) return;
  const Entry newer = books_.plan.entry;
  enter(turn, books_.scale * live->quantity, live->price, &*live);
  books_.plan.entry = newer;
}

void CounterfactualTrade::place_entry(const Turn& turn) {
  Entry& entry = books_.plan.entry;
  const auto found = evidence_->entries.find(entry.signal_time);
  const LiveEntry unknown{
      .means = {first_means_.free_cash + books_.trip.trade.profit - books_.trip.tied_cash(),
                first_means_.free_slots - (entry.adds ? 1 : 0), first_means_.equity,
                first_means_.weight, turn.rate}};
  const LiveEntry& live = found == evidence_->entries.end() ? unknown : found->second;
  const LiveOrder* const order = evidence_->order(live.order);
  books_.entry = entry;
  books_.live_order = live.order;
  books_.is_copied =
      live.cause ? knows(*live.cause) : order != nullptr && knows(Cause::missed_fill);
  if (live.cause) remark_on(*live.cause, live.reason);

  const auto filled =
      merged(turn.live, [&](const LiveFill& fill) { return fill.order == live.order; });
  double price = filled && knows(Cause::entry_slippage)
                     ? filled->price
                     : turn.rules.at_open(entry.side, turn.quotes);
  if (entry.limit > 0) price = entry.limit;
  books_.quantity = turn.rules.entry_quantity(entry, price, books_.plan.levels.stop, live.means);
  if (order != nullptr && knows(Cause::size_and_rounding)) {
    // Worked out afresh, so that a wrong size is not taken for rounding.
    const Instrument steps{turn.instrument.tick, Step::of(live.lot)};
    books_.quantity = FillRules(turn.reckoned, steps)
                          .entry_quantity(entry, order->price, books_.plan.levels.stop, live.means);
    const double with_room = with_room_for_slippage(books_.quantity, entry, order->price,
                                                    live.means, turn.reckoned, steps);
    if (with_room == live.sized) books_.quantity = with_room;
    if (knows(Cause::risk_block)) books_.quantity *= std::min(order->quantity / live.sized, 1.0);
    books_.scale = books_.quantity / order->quantity;
  }
  entry.placed = books_.is_copied ? order != nullptr : books_.quantity > 0;
}

void CounterfactualTrade::enter(const Turn& turn, double quantity, double price,
                                const LiveFill* live) {
  RoundTrip& trip = books_.trip;
  const Entry& entry = books_.entry;
  const Millis time = turn.candle.time;
  const double holding = holding_cost(turn, false);
  const bool is_maker = entry.limit > 0 && !crosses(entry.limit, entry.side, turn.quotes);
  double fee = quantity * price * turn.rate * turn.terms.fee_rate(is_maker);
  if (!std::exchange(books_.has_entered, true)) {
    trip.begin(0, entry.side, entry.signal_time, time);
    trip.held.entry_fee = turn.reckoned.fee_rate(entry.limit > 0);
    trip.held.by_limit = entry.limit > 0 ? 1 : 0;
    books_.plan.levels = turn.reckoning.first_levels(entry, price);
    if (knows(Cause::size_and_rounding)) quantity += evidence_->dust_taken;
  }
  if (std::exchange(books_.counted_signal, entry.signal_time) != entry.signal_time)
    trip.held.entries += 1;
  double after = trip.held.quantity + quantity;
  if (live != nullptr && knows(Cause::fees)) {
    fee = live->fee_in_coins > 0 ? 0 : live->fee;
    after -= live->fee_in_coins;
    trip.trade.fees += live->fee - fee;
  }
  trip.enter(quantity, price, fee + holding, time, after, books_.footing);
  books_.plan.drop_entry();
}

void CounterfactualTrade::leave_by_rule(const Turn& turn, const LevelExit& exit, double keep) {
  if (exit.price == 0) return;
  const OrderRole role = role_of(exit.reason);
  const auto live =
      merged(turn.live, [&](const LiveFill& fill) { return fill.role == role && !fill.forced_by; });
  leave(turn, role, keep, live && knows(Cause::exit_slippage) ? live->price : exit.price,
        live ? &*live : nullptr);
}

void CounterfactualTrade::leave(const Turn& turn, OrderRole role, double kept, double price,
                                const LiveFill* live) {
  RoundTrip& trip = books_.trip;
  const double quantity = trip.held.quantity - kept;
  const bool is_maker = role == OrderRole::target &&
                        !crosses(books_.plan.levels.target, -trip.held.side, turn.quotes);
  const double fee = live != nullptr && knows(Cause::fees)
                         ? live->fee
                         : quantity * price * turn.rate * turn.terms.fee_rate(is_maker);
  const double rate = live != nullptr && knows(Cause::conversion) ? live->rate : turn.rate;
  trip.leave(quantity, price, fee + holding_cost(turn, kept == 0), turn.candle.time, kept,
             MarginBasis::of(turn.terms, rate));
  const bool is_closeout = live != nullptr && live->forced_by == Cause::margin_closeout;
  trip.trade.reason = is_closeout ? ExitReason::closeout : reason_of(role);
  books_.exits.insert(role);
  books_.kept = kept;
}

/// By how much rounding, dust and fees in coins can make the daemon's quantity differ from its own.
double CounterfactualTrade::leeway(const Turn& turn, double quantity) {
  return 0.002 * quantity + 2 * turn.instrument.lot.size();
}

/// What a fill pays of it. The journal's is known only for the whole trade.
double CounterfactualTrade::holding_cost(const Turn& turn, bool closes) const {
  if (knows(Cause::financing) && !evidence_->fills.empty())
    return closes ? evidence_->holding_cost : 0;
  return books_.trip.holding_cost(turn.terms, turn.candle.time, turn.rate);
}

/// Whether a fact that it knows kept the daemon from the exits that the rules have just made.
bool CounterfactualTrade::is_disturbed(const Turn& turn, Millis previous, double held_before) {
  const Millis time = turn.candle.time;
  std::set<OrderRole> live_exits;
  bool has_closed = false;
  double kept = held_before;
  for (const LiveFill& fill : turn.live) {
    if (fill.forced_by) return knows(*fill.forced_by);
    if (fill.role != OrderRole::entry) live_exits.insert(fill.role);
    has_closed = has_closed || fill.share == 1;
    kept *= 1 - fill.share;
  }
  if (live_exits.empty() && books_.exits.empty()) return false;
  if (const Lapse* const before = evidence_->lapse_in(previous);
      before != nullptr && before->is_late) {
    return knows(before->cause);
  }
  const bool keeps_as_much =
      has_closed || std::abs(kept - books_.kept) <= leeway(turn, held_before);
  if (live_exits == books_.exits && has_closed != books_.trip.is_open() && keeps_as_much)
    return false;
  if (const Lapse* const during = evidence_->lapse_in(time)) return knows(during->cause);
  for (const OrderIncident& incident : evidence_->incidents) {
    if (incident.first > time || incident.last < previous || !knows(incident.cause)) continue;
    remark_on(incident.cause, incident.note);
    return true;
  }
  return knows(Cause::missed_fill) && venue_decided(turn, live_exits);
}

/// Whether the daemon had the very orders that the plan wants, so that only their fills differ.
bool CounterfactualTrade::venue_decided(const Turn& turn,
                                        const std::set<OrderRole>& live_exits) const {
  // An exit waits for the stop and the target to be cancelled, and either may fill first.
  const bool has_lost_race = std::ranges::any_of(turn.live, [&](const LiveFill& fill) {
    return fill.role != OrderRole::entry && evidence_->order(fill.order)->was_called_off;
  });
  const auto was_placed = [&](OrderRole role) {
    if (role == OrderRole::exit && has_lost_race) return true;
    return live_exits.contains(role) ||
           std::ranges::any_of(evidence_->orders, [&](const LiveOrder& order) {
             return order.role == role && order.time <= turn.candle.time &&
                    order.ended >= turn.candle.time &&
                    (role == OrderRole::exit || is_own_level(turn, role, order.price));
           });
  };
  const auto was_wanted = [&](const LiveFill& fill) {
    return fill.role == OrderRole::entry || books_.exits.contains(fill.role) ||
           (fill.role != OrderRole::exit && is_own_level(turn, fill.role, fill.level));
  };
  return std::ranges::all_of(books_.exits, was_placed) &&
         std::ranges::all_of(turn.live, was_wanted);
}

/// An order with no price leaves at market, because its level was passed.
bool CounterfactualTrade::is_own_level(const Turn& turn, OrderRole role, double price) const {
  return std::ranges::any_of(
      std::array{books_.levels_met, earlier_levels_}, [&](const Levels& levels) {
        const double own = role == OrderRole::stop ? levels.stop : levels.target;
        return own > 0 &&
               (price == 0 || std::abs(price - own) <= turn.instrument.tick.size() + 1e-9 * own);
      });
}

}  // namespace lockstep
