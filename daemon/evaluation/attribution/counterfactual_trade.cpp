#include "daemon/evaluation/attribution/counterfactual_trade.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/engine/sizing/slippage_room.hpp"
#include "kernels/execution/candle_steps.hpp"

namespace lockstep {
namespace {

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
    : evidence_(&evidence), through_(through), first_power_(unjournalled) {
  state_.trip.held = evidence.before;
  state_.plan.entry = entry;
  if (const auto live = evidence.entries.find(entry.signal_time); live != evidence.entries.end()) {
    first_power_ = live->second.buying_power;
  }
}

PositionState<double> CounterfactualTrade::held() const {
  return with_resting_entry(as_shown(state_.trip.held), state_.plan.entry);
}

bool CounterfactualTrade::is_over(Millis time) const {
  if (state_.has_entered) return !state_.trip.is_open();
  return state_.plan.entry.side == 0 &&
         std::ranges::none_of(evidence_->fills, [&](const LiveFill& fill) {
           return state_.is_copied && fill.order == state_.live_order && fill.time > time;
         });
}

std::optional<Trade> CounterfactualTrade::outcome() const {
  if (!state_.has_entered) return std::nullopt;
  Trade trade = state_.trip.trade;
  if (knows(Cause::funding) && !evidence_->fills.empty())
    trade.profit += evidence_->funding - std::exchange(trade.funding, evidence_->funding);
  return trade;
}

void CounterfactualTrade::remark_on(Cause cause, const std::string& text) {
  if (cause == through_ && remark_.empty()) remark_ = text;
}

void CounterfactualTrade::revise(const Decision& decision, const Candle& candle,
                                 const Instrument& instrument) {
  Plan& plan = state_.plan;
  earlier_levels_ = plan.levels;
  plan.revise(decision, held(), candle, false, instrument);
}

void CounterfactualTrade::close_at(const Candle& candle) {
  RoundTrip& trip = state_.trip;
  if (!trip.is_open()) return;
  trip.leave(trip.held.quantity, candle.close, 0, candle.time, 0, state_.basis);
  trip.trade.reason = ExitReason::end_of_data;
}

/// Shows the trade to the functions of candle_steps.hpp, as an account with one pair.
struct CounterfactualTrade::Steps {
  CounterfactualTrade& trade;
  const CandleFacts& now;

  Plan& plan() const { return trade.state_.plan; }
  bool has_closed() const { return trade.state_.has_entered && !is_open(); }

  void exits_at_open() const { fill_exits_at_open(*this, now.rules, now.quotes); }
  void entries_at_open() const {
    if (has_closed()) return;
    if (plan().entry.side != 0 && !plan().entry.placed) {
      trade.copy_late_fills(now);
      trade.place_entry(now);
    }
    if (plan().entry.limit <= 0) trade.fill_entry(now, {});
  }
  void margin_closeout() const {
    trade.settle_contract(now, ContractStep::inside, true);
    const std::optional<Trade>& closeout = trade.closeout_;
    if (!is_open() || !closeout || closeout->exit_time != now.candle.time ||
        trade.knows(Cause::margin_closeout)) {
      return;
    }
    trade.leave(now, OrderRole::exit, 0, closeout->exit_price, nullptr);
    trade.state_.trip.trade.reason = ExitReason::closeout;
  }
  void fills_inside() const {
    if (!has_closed()) fill_inside_candle(*this, now.rules, now.quotes);
  }

  bool is_open() const { return trade.state_.trip.is_open(); }
  double side() const { return trade.state_.trip.held.side; }
  const Levels& levels() const { return plan().levels; }
  bool has_exit() const { return is_open() && plan().exit; }
  bool has_limit() const { return plan().entry.placed && plan().entry.limit > 0; }
  RestingLimit limit() const { return {plan().entry.limit, plan().entry.side}; }
  void fill_exit(double price) const {
    plan().exit = false;
    if (price != 0) trade.leave_by_rule(now, {price}, plan().keep);
  }
  void fill_level(const LevelExit& exit) const { trade.leave_by_rule(now, exit); }
  LimitFill fill_limit(const LimitFill& by_rule) const {
    const double before = trade.state_.trip.held.quantity;
    if (plan().entry.limit > 0) trade.fill_entry(now, by_rule);
    trade.fund_addition(now, trade.state_.trip.held.quantity - before);
    if (is_open()) trade.state_.levels_met = plan().levels;
    // The journal may have a fill that the rules do not give. Its stop counts from the open.
    return by_rule.price > 0 ? by_rule : LimitFill{.exit_quote = now.quotes.open(-side())};
  }
};

void CounterfactualTrade::trade(const Candle& candle, Millis previous,
                                const Conditions& conditions) {
  const auto& [account, for_levels, instrument, spread, rate, contract, tiers] = conditions;
  const CandleFacts now{candle,
                        account,
                        for_levels,
                        instrument,
                        BidAsk(candle, spread),
                        FillRules(account, instrument),
                        FillRules(for_levels, instrument),
                        evidence_->fills_in(candle.time, previous),
                        rate,
                        contract,
                        tiers};
  latest_candle_ = candle.time;
  state_.exits.clear();
  state_.basis = MarginBasis::of(account, rate);
  state_.levels_met = state_.plan.levels;
  shared_liquidation_ = step_of_shared_liquidation(now, previous);
  trade_by_evidence(now, previous);
}

/// Follows the rules, unless a known cause kept the daemon from that.
void CounterfactualTrade::trade_by_evidence(const CandleFacts& now, Millis previous) {
  const State before = state_;
  settle_contract(now, ContractStep::at_open, true);
  take_candle_steps(Steps{*this, now});
  settle_contract(now, ContractStep::at_close, true);
  if (!state_.has_entered || !is_disturbed(now, previous, before)) return;
  state_ = before;
  trade_as_journalled(now);
}

/// Copies the daemon's exits in this candle. An exit that the plan wants, and that the daemon did
/// not make, stays wanted.
void CounterfactualTrade::trade_as_journalled(const CandleFacts& now) {
  const bool was_open = state_.trip.is_open();
  const auto copy_exits = [&](bool at_the_open) {
    for (const LiveFill& fill : now.live) {
      if (fill.role == OrderRole::entry || !state_.trip.is_open() ||
          (fill.forced_by && !knows(*fill.forced_by)) ||
          at_the_open != (was_open && fill.role == OrderRole::exit && !fill.forced_by)) {
        continue;
      }
      const double kept = state_.trip.held.quantity * (1 - fill.share);
      Plan& plan = state_.plan;
      if (plan.keep > 0 && kept <= plan.keep + leeway(now, plan.keep)) plan.exit = false;
      leave(now, fill.role, kept, fill.price, &fill);
    }
  };
  settle_contract(now, ContractStep::at_open, false);
  copy_exits(true);
  const Steps steps{*this, now};
  if (has_closed_before_addition(now)) state_.plan.drop_entry();
  steps.entries_at_open();
  settle_contract(now, ContractStep::inside, false);
  if (!steps.has_closed()) fill_limit_entry(steps, now.rules, now.quotes);
  copy_exits(false);
  settle_contract(now, ContractStep::at_close, false);
}

/// Fills the placed entry as the journal has it, or else by the rules. `by_rule` is what they give
/// a limit order.
void CounterfactualTrade::fill_entry(const CandleFacts& now, const LimitFill& by_rule) {
  Plan& plan = state_.plan;
  const auto live =
      merged(now.live, [&](const LiveFill& fill) { return fill.order == state_.live_order; });
  if (state_.is_copied) {
    if (live && state_.scale > 0) enter(now, state_.scale * live->quantity, live->price, &*live);
  } else if (plan.entry.placed) {
    const double price =
        plan.entry.limit > 0 ? by_rule.price : now.rules.at_open(plan.entry.side, now.quotes);
    if (price > 0) {
      enter(now, state_.quantity, live && knows(Cause::entry_slippage) ? live->price : price,
            live ? &*live : nullptr);
    }
  }
  if (plan.entry.placed && plan.entry.limit > 0) {
    plan.age_entry();
  } else {
    plan.drop_entry();
  }
}

/// Copies this candle's fills of the previous entry order, before a newer entry takes its place.
void CounterfactualTrade::copy_late_fills(const CandleFacts& now) {
  const auto live =
      merged(now.live, [&](const LiveFill& fill) { return fill.order == state_.live_order; });
  if (!state_.is_copied || !live || state_.scale <= 0) return;
  const Entry newer = state_.plan.entry;
  enter(now, state_.scale * live->quantity, live->price, &*live);
  state_.plan.entry = newer;
}

void CounterfactualTrade::place_entry(const CandleFacts& now) {
  Entry& entry = state_.plan.entry;
  const auto found = evidence_->entries.find(entry.signal_time);
  const LiveEntry unknown{
      .buying_power = {first_power_.free_cash + state_.trip.trade.profit - state_.trip.tied_cash(),
                       first_power_.free_slots - (entry.adds ? 1 : 0), first_power_.equity,
                       first_power_.weight, now.rate},
      .backing = first_power_.equity};
  const LiveEntry& live = found == evidence_->entries.end() ? unknown : found->second;
  const LiveOrder* const order = evidence_->order(live.order);
  state_.entry = entry;
  state_.live_order = live.order;
  state_.is_copied = live.cause ? knows(*live.cause) || was_stopped_in_backtest_too(live)
                                : order != nullptr && knows(Cause::missed_fill);
  if (live.cause) remark_on(*live.cause, live.reason);

  const auto filled =
      merged(now.live, [&](const LiveFill& fill) { return fill.order == live.order; });
  double price = filled && knows(Cause::entry_slippage) ? filled->price
                                                        : now.rules.at_open(entry.side, now.quotes);
  if (entry.limit > 0) price = entry.limit;
  const auto size = [&](const AccountSettings& account, const Instrument& instrument, double at) {
    if (account.trades_perpetuals()) return size_contract(now, account, instrument, at, live);
    return FillRules(account, instrument)
        .entry_quantity(entry, at, state_.plan.levels.stop, live.buying_power);
  };
  state_.quantity = size(now.account, now.instrument, price);
  if (order != nullptr && knows(Cause::size_and_rounding)) {
    // The size is worked out afresh, so that a wrong size is not taken for rounding.
    const Instrument steps{now.instrument.tick, Step::of(live.lot)};
    state_.quantity = size(now.for_levels, steps, order->price);
    AccountSettings account = now.for_levels;
    if (account.trades_perpetuals()) account.leverage = state_.entry.leverage;
    const double with_room = with_room_for_slippage(state_.quantity, entry, order->price,
                                                    live.buying_power, account, steps);
    if (with_room == live.sized) state_.quantity = with_room;
    if (knows(Cause::risk_block)) state_.quantity *= std::min(order->quantity / live.sized, 1.0);
    state_.scale = state_.quantity / order->quantity;
  }
  entry.placed = state_.is_copied ? order != nullptr : state_.quantity > 0;
}

void CounterfactualTrade::enter(const CandleFacts& now, double quantity, double price,
                                const LiveFill* live) {
  RoundTrip& trip = state_.trip;
  const Entry& entry = state_.entry;
  const Millis time = now.candle.time;
  const double holding = holding_cost(now, false);
  const bool is_maker = entry.limit > 0 && !crosses(entry.limit, entry.side, now.quotes);
  double fee = fee_for(now.account, quantity, price, now.rate, is_maker);
  if (!std::exchange(state_.has_entered, true)) {
    trip.open(0, entry.side, entry.signal_time, time, entry.limit > 0, now.for_levels);
    if (now.account.trades_perpetuals()) trip.set_leverage(entry.leverage);
    state_.plan.levels = now.level_rules.first_levels(entry, price);
    if (knows(Cause::size_and_rounding)) quantity += evidence_->dust_taken;
  }
  if (std::exchange(state_.counted_signal, entry.signal_time) != entry.signal_time)
    trip.held.entries += 1;
  double after = trip.held.quantity + quantity;
  if (live != nullptr && knows(Cause::fees)) {
    fee = live->fee_in_coins > 0 ? 0 : live->fee;
    after -= live->fee_in_coins;
    trip.trade.fees += live->fee - fee;
  }
  trip.enter(quantity, price, fee + holding, time, after, trip.basis(now.account, now.rate));
  state_.plan.drop_entry();
}

void CounterfactualTrade::leave_by_rule(const CandleFacts& now, const LevelExit& exit,
                                        double keep) {
  const OrderRole role = role_of(exit.reason);
  const auto live =
      merged(now.live, [&](const LiveFill& fill) { return fill.role == role && !fill.forced_by; });
  leave(now, role, keep, live && knows(Cause::exit_slippage) ? live->price : exit.price,
        live ? &*live : nullptr);
}

void CounterfactualTrade::leave(const CandleFacts& now, OrderRole role, double kept, double price,
                                const LiveFill* live) {
  RoundTrip& trip = state_.trip;
  const double quantity = trip.held.quantity - kept;
  const bool is_maker =
      role == OrderRole::target && !crosses(state_.plan.levels.target, -trip.held.side, now.quotes);
  const double fee =
      live != nullptr && (knows(Cause::fees) || live->forced_by == Cause::liquidation)
          ? live->fee
          : fee_for(now.account, quantity, price, now.rate, is_maker);
  const double rate = live != nullptr && knows(Cause::conversion) ? live->rate : now.rate;
  book_exit(now, role, kept, price, fee, rate);
  if (live != nullptr && live->reason) trip.trade.reason = *live->reason;
}

void CounterfactualTrade::book_exit(const CandleFacts& now, OrderRole role, double kept,
                                    double price, double fee, double rate) {
  RoundTrip& trip = state_.trip;
  trip.leave(trip.held.quantity - kept, price, fee + holding_cost(now, kept == 0), now.candle.time,
             kept, trip.basis(now.account, rate));
  trip.trade.reason = reason_of(role);
  state_.exits.insert(role);
  state_.kept = kept;
}

/// By how much rounding, dust and fees in coins can make the daemon's quantity differ from this
/// trade's.
double CounterfactualTrade::leeway(const CandleFacts& now, double quantity) {
  return 0.002 * quantity + 2 * now.instrument.lot.size();
}

/// The holding cost that a fill pays. The journal has it only for the whole trade, so with the
/// journal's figure the closing fill pays it all.
double CounterfactualTrade::holding_cost(const CandleFacts& now, bool closes) const {
  if (knows(Cause::financing) && !evidence_->fills.empty())
    return closes ? evidence_->holding_cost : 0;
  return state_.trip.holding_cost(now.account, now.candle.time, now.rate);
}

/// Whether a cause up to `through_` kept the daemon from the exits that the rules have just made.
bool CounterfactualTrade::is_disturbed(const CandleFacts& now, Millis previous,
                                       const State& start) {
  if (state_.is_liquidated && knows(Cause::liquidation)) return false;
  const Millis time = now.candle.time;
  std::set<OrderRole> live_exits;
  bool has_closed = false;
  bool has_live_entry = false;
  const double held_before = start.trip.held.quantity;
  double kept = held_before;
  for (const LiveFill& fill : now.live) {
    if (fill.forced_by) return knows(*fill.forced_by);
    if (fill.role != OrderRole::entry) live_exits.insert(fill.role);
    has_live_entry = has_live_entry || fill.role == OrderRole::entry;
    has_closed = has_closed || fill.share == 1;
    kept *= 1 - fill.share;
  }
  if (live_exits.empty() && state_.exits.empty()) return false;
  if (const Lapse* const before = evidence_->lapse_in(previous);
      before != nullptr && before->is_late) {
    return knows(before->cause);
  }
  const bool keeps_as_much = has_closed || std::abs(kept - state_.kept) <= leeway(now, held_before);
  // The first quote may put a stop or a target on the other side of an addition than the open does.
  const bool has_entry = state_.trip.trade.quantity > start.trip.trade.quantity;
  const bool is_reordered = has_closed && has_entry != has_live_entry && knows(Cause::missed_fill);
  if (live_exits == state_.exits && has_closed != state_.trip.is_open() && keeps_as_much &&
      !is_reordered) {
    return false;
  }
  if (const Lapse* const during = evidence_->lapse_in(time)) return knows(during->cause);
  for (const OrderIncident& incident : evidence_->incidents) {
    if (incident.first > time || incident.last < previous || !knows(incident.cause)) continue;
    remark_on(incident.cause, incident.note);
    return true;
  }
  return knows(Cause::missed_fill) && venue_decided(now, live_exits);
}

/// Whether the daemon's position closed in this candle before it came to weigh the planned
/// addition.
bool CounterfactualTrade::has_closed_before_addition(const CandleFacts& now) const {
  const Entry& entry = state_.plan.entry;
  if (!entry.adds || now.live.empty() || evidence_->entries.contains(entry.signal_time))
    return false;
  const LiveFill& last = now.live.back();
  return last.share == 1 && (!last.forced_by || knows(*last.forced_by));
}

/// Whether the daemon had the very orders that the plan wants, so that only their fills differ.
bool CounterfactualTrade::venue_decided(const CandleFacts& now,
                                        const std::set<OrderRole>& live_exits) const {
  // An exit waits for the stop and the target to be cancelled, and either may fill first.
  const bool has_lost_race = std::ranges::any_of(now.live, [&](const LiveFill& fill) {
    return fill.role != OrderRole::entry && evidence_->order(fill.order)->was_called_off;
  });
  const auto was_placed = [&](OrderRole role) {
    if (role == OrderRole::exit && has_lost_race) return true;
    return live_exits.contains(role) ||
           std::ranges::any_of(evidence_->orders, [&](const LiveOrder& order) {
             return order.role == role && order.time <= now.candle.time &&
                    order.ended >= now.candle.time &&
                    (role == OrderRole::exit || is_own_level(now, role, order.price));
           });
  };
  const auto was_wanted = [&](const LiveFill& fill) {
    return fill.role == OrderRole::entry || state_.exits.contains(fill.role) ||
           (fill.role != OrderRole::exit && is_own_level(now, fill.role, fill.level));
  };
  return std::ranges::all_of(state_.exits, was_placed) && std::ranges::all_of(now.live, was_wanted);
}

/// Whether `price` is this trade's stop or target. A price of 0 counts too: it is the exit at
/// market that follows a level which was passed.
bool CounterfactualTrade::is_own_level(const CandleFacts& now, OrderRole role, double price) const {
  return std::ranges::any_of(
      std::array{state_.levels_met, earlier_levels_}, [&](const Levels& levels) {
        const double own = role == OrderRole::stop ? levels.stop : levels.target;
        return own > 0 &&
               (price == 0 || std::abs(price - own) <= now.instrument.tick.size() + 1e-9 * own);
      });
}

}  // namespace lockstep
