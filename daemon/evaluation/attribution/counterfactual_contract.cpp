// The part of CounterfactualTrade that is for perpetuals: leverage, funding and liquidation.
#include <algorithm>
#include <cmath>
#include <limits>

#include "daemon/evaluation/attribution/counterfactual_trade.hpp"
#include "kernels/execution/contract_rules.hpp"
#include "kernels/execution/contract_steps.hpp"

namespace lockstep {

/// Shows the trade to the functions of contract_steps.hpp, as an account with one pair.
struct CounterfactualTrade::ContractAccount {
  CounterfactualTrade& trade;
  const CandleFacts& now;
  bool may_liquidate;

  static int pairs() { return 1; }
  static bool has_candle(int /*pair*/) { return true; }
  const AccountSettings& settings() const { return now.account; }
  double cash() const { return trade.state_.backing + trip(0).trade.profit; }
  RoundTrip& trip(int /*pair*/) const { return trade.state_.trip; }
  const ContractCell& cell(int /*pair*/) const { return now.contract; }
  MarginTiers tiers(int /*pair*/) const { return MarginTiers(now.tiers); }

  double reached_stop(int pair) const {
    const Levels& levels = trade.state_.plan.levels;
    const double side = trip(pair).held.side;
    return reaches_stop(levels, side, now.quotes.worst(-side)) ? levels.stop : 0;
  }

  /// The trade is over once it is liquidated, and its entries with it.
  static void cancel_entry(int /*pair*/) {}
  void liquidate(int /*pair*/, const Liquidation& taken) const {
    if (may_liquidate) trade.liquidate(now, taken);
  }
  void fund(int pair, double amount) const { trip(pair).fund(amount, now.account); }
  double& quantity_after_open(int /*pair*/) const { return trade.state_.quantity_after_open; }
  void set_liquidation_price(int pair, double price) const {
    trip(pair).held.liquidation_price = price;
  }
};

double CounterfactualTrade::size_contract(const CandleFacts& now, const AccountSettings& account,
                                          const Instrument& instrument, double price,
                                          const LiveEntry& live) {
  const ContractRules rules(account, instrument, MarginTiers(now.tiers));
  Entry entry = state_.plan.entry;
  if (!entry.adds) state_.backing = live.backing;
  // A risk limit may have lowered the leverage. A higher one has no such cause.
  if (const LiveOrder* const order = evidence_->order(live.order);
      order != nullptr && knows(Cause::risk_block))
    entry.leverage = std::min(rules.leverage_for(entry, state_.trip), order->leverage);
  const ContractEntry sized = rules.size(entry, price, state_.plan.levels.stop, live.buying_power,
                                         state_.trip, live.backing);
  state_.entry.leverage = sized.leverage;
  return sized.quantity;
}

void CounterfactualTrade::fund_addition(const CandleFacts& now, double quantity) {
  if (now.account.trades_perpetuals())
    fund_limit_entry(ContractAccount{*this, now, false}, 0, quantity);
}

void CounterfactualTrade::settle_contract(const CandleFacts& now, ContractStep step,
                                          bool may_liquidate) {
  if (!now.account.trades_perpetuals()) return;
  const ContractAccount account{*this, now, may_liquidate && !shared_margin_};
  if (step == ContractStep::at_open) settle_contracts_at_open(account);
  if (step == ContractStep::inside) settle_contracts_inside(account);
  if (step == ContractStep::at_close) settle_contracts_at_close(account);

  const RoundTrip& trip = state_.trip;
  if (!may_liquidate || step != shared_liquidation_ || !trip.is_open()) return;
  const Trade& expected = shared_margin_->backtests;
  // The backtest's exit price and fees are those of all its fills together.
  const Trade& own = trip.trade;
  const double proceeds = expected.exit_price * own.quantity - trip.left * own.exit_price;
  liquidate(now, {proceeds / trip.held.quantity,
                  std::max(0.0, expected.fees * own.quantity / expected.quantity - own.fees)});
}

/// A trade does not say at which step of its last candle it was liquidated, and that decides which
/// of the candle's fills and funding it had. So each step is tried, for the one that gives the
/// backtest's profit for each coin.
std::optional<CounterfactualTrade::ContractStep> CounterfactualTrade::step_of_shared_liquidation(
    const CandleFacts& now, Millis previous) const {
  if (!shared_margin_) return std::nullopt;
  const Trade& expected = shared_margin_->backtests;
  if (expected.reason != ExitReason::liquidation || expected.exit_time != now.candle.time)
    return std::nullopt;
  const auto distance = [&](ContractStep step) {
    CounterfactualTrade trial = *this;
    trial.shared_liquidation_ = step;
    trial.trade_by_evidence(now, previous);
    const Trade& tried = trial.state_.trip.trade;
    if (tried.reason != ExitReason::liquidation) return std::numeric_limits<double>::infinity();
    const double scale = tried.quantity / expected.quantity;
    // An addition at the position's own price shows only in the quantity.
    constexpr double tie_break = 1e-9;
    return std::abs(tried.profit / scale - expected.profit) +
           tie_break * std::abs(scale - 1) * expected.quantity * expected.entry_price;
  };
  return std::ranges::min({ContractStep::at_open, ContractStep::inside, ContractStep::at_close}, {},
                          distance);
}

/// Whether a liquidation that ended the daemon's resting entry also came in the backtest. It is
/// then no difference between them.
bool CounterfactualTrade::was_stopped_in_backtest_too(const LiveEntry& live) const {
  const LiveOrder* const order = evidence_->order(live.order);
  return shared_margin_ && live.cause == Cause::liquidation && order != nullptr &&
         shared_margin_->liquidations.contains(order->ended);
}

PositionState<double> CounterfactualTrade::as_shown(PositionState<double> held) const {
  const PositionState<double> shown = held_at(evidence_->shown, latest_candle_);
  if (held.quantity == 0 || shown.quantity == 0 || shown.signal_time != held.signal_time)
    return held;
  if (knows(Cause::funding)) held.funding = shown.funding;
  // One pair alone cannot tell how the others have moved this price.
  if (knows(Cause::funding) || shared_margin_) held.liquidation_price = shown.liquidation_price;
  return held;
}

/// Where the journal is known and the daemon held the position, the venue has the last word.
void CounterfactualTrade::liquidate(const CandleFacts& now, const Liquidation& by_rule) {
  const std::vector<LiveFill>& fills = evidence_->fills;
  const bool was_held = !fills.empty() && fills.front().time <= now.candle.time &&
                        (now.candle.time <= fills.back().time || !now.live.empty());
  if (!knows(Cause::liquidation) || !was_held) {
    book_exit(now, OrderRole::exit, 0, by_rule.price, by_rule.fee, now.rate);
    state_.trip.trade.reason = ExitReason::liquidation;
    state_.is_liquidated = true;
    return;
  }
  // Where the candle has other fills, on either side, only the journal has their order.
  const auto is_forced = [](const LiveFill& fill) { return fill.forced_by == Cause::liquidation; };
  if (fills.back().time > now.candle.time || !std::ranges::all_of(now.live, is_forced) ||
      state_.trip.last_fill_time == now.candle.time) {
    return;
  }
  const LiveFill live = merged(now.live, is_forced).value();
  leave(now, OrderRole::exit, 0, live.price, &live);
  state_.is_liquidated = true;
}

}  // namespace lockstep
