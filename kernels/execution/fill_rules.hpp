// Which orders fill in a candle, at what price and in what size: docs/fills.md as code. The candle
// loop, the engine and the paper broker all call these. A side is 1 for long and -1 for short.
#pragma once

#include "kernels/execution/plan.hpp"
#include "kernels/model/bid_ask.hpp"
#include "kernels/model/trade.hpp"
#include "strategy/orders.hpp"

namespace lockstep {

/// An exit at a stop or a target, or none when its price is 0.
struct LevelExit {
  double price = 0;
  ExitReason reason = ExitReason::signal;
  bool is_maker = false;
};

/// The fill of a limit entry, or none when its price is 0.
struct LimitFill {
  double price = 0;
  bool is_maker = false;
  double exit_quote = 0;  ///< The price at which the position could have left just then.
};

/// The cash, slots and equity that an entry can draw on.
struct BuyingPower {
  double free_cash = 0;
  double free_slots = 0;
  double equity = 0;  ///< At the latest close.
  double weight = 1;  ///< The pair list's factor on this pair's stakes.
  double rate = 1;    ///< See MarginBasis. Undefined while it is not known.
};

/// On margin, an open loss lowers the cash that can be staked.
LOCKSTEP_FN double usable_cash(const AccountSettings& account, double cash, double equity) {
  return account.on_margin() ? lesser(cash, equity) : cash;
}

/// What a purchase of that value takes of the free cash, its fee included.
LOCKSTEP_FN double stake_for(const AccountSettings& account, double value, bool is_limit,
                             double rate) {
  return value * rate * (account.margin_rate() + account.highest_fee_rate(is_limit));
}

/// The fee of a fill, in the account's currency.
LOCKSTEP_FN double fee_for(const AccountSettings& account, double quantity, double price,
                           double rate, bool is_maker) {
  return quantity * price * rate * account.fee_rate(is_maker);
}

LOCKSTEP_FN ExitCosts exit_costs(const AccountSettings& account) {
  const double slip = account.slippage_of_stops();
  return {account.maker_fee, account.taker_fee + slip + account.taker_fee * slip};
}

LOCKSTEP_FN bool reaches_stop(const Levels& levels, double side, double price) {
  return levels.stop > 0 && side * price <= side * levels.stop;
}

/// A touch is not a fill: a limit order may be last in the queue at its price.
LOCKSTEP_FN bool passes_target(const Levels& levels, double side, double price) {
  return levels.target > 0 && side * price > side * levels.target;
}
LOCKSTEP_FN bool passes_limit(double limit, double side, double price) {
  return side * price < side * limit;
}

/// Whether a limit order to buy, for a `direction` of 1, or to sell would trade at the open, and so
/// pay the taker's fee.
LOCKSTEP_FN bool crosses(double limit, double direction, const BidAsk& quotes) {
  return direction * quotes.open(direction) <= direction * limit;
}

/// Gives the prices, levels and sizes of one pair's fills. It points at its settings.
class FillRules {
 public:
  LOCKSTEP_FN FillRules(const AccountSettings& account, const Instrument& instrument)
      : account_(&account), instrument_(&instrument) {}

  /// `direction` is 1 to buy at the ask `quoted`, and -1 to sell at that bid.
  LOCKSTEP_FN double at_market(double direction, double quoted) const {
    return slipped(direction, quoted, account_->slippage);
  }
  LOCKSTEP_FN double at_open(double direction, const BidAsk& quotes) const {
    return at_market(direction, quotes.open(direction));
  }

  LOCKSTEP_FN LevelExit exit_at_open(const BidAsk& quotes, const Levels& levels,
                                     double side) const {
    const double open = quotes.open(-side);
    if (reaches_stop(levels, side, open)) return stopped_at(open, side);
    if (!passes_target(levels, side, open)) return {};
    return {side * greater(side * levels.target, side * at_market(-side, open)),
            ExitReason::target};
  }

  /// A candle cannot tell which of its extremes came first, so the stop wins.
  LOCKSTEP_FN LevelExit exit_inside(const BidAsk& quotes, const Levels& levels, double side) const {
    const LevelExit stopped = stop_from(quotes.open(-side), quotes, levels, side);
    if (stopped.price > 0 || !passes_target(levels, side, quotes.best(-side))) return stopped;
    return {levels.target, ExitReason::target, !crosses(levels.target, -side, quotes)};
  }

  /// On the candle in which a limit entry fills, the price was moving against the position, so
  /// only the stop counts.
  LOCKSTEP_FN LevelExit stop_after(const LimitFill& fill, const BidAsk& quotes,
                                   const Levels& levels, double side) const {
    return stop_from(fill.exit_quote, quotes, levels, side);
  }

  /// For an addition, `levels` are the open position's. The addition does not fill where one of
  /// them closes the position first.
  LOCKSTEP_FN LimitFill limit_fill(const BidAsk& quotes, double limit, double side,
                                   const Levels& levels) const {
    if (!passes_limit(limit, side, quotes.best(side))) return {};
    const double open = quotes.open(side);
    if (crosses(limit, side, quotes)) {
      return {side * lesser(side * limit, side * at_market(side, open)), false, quotes.open(-side)};
    }
    const double worst = quotes.worst(-side);
    const bool has_left = reaches_stop(levels, side, worst)
                              ? side * levels.stop > side * limit
                              : passes_target(levels, side, quotes.best(-side));
    if (has_left) return {};
    // The spread is taken to be as wide as at the open.
    const double across = limit * (quotes.open(-side) / open);
    return {limit, true, side * greater(side * across, side * worst)};
  }

  /// The levels of an entry that fills at `price`. Neither lies on the wrong side of that.
  LOCKSTEP_FN Levels first_levels(const Entry& entry, double price) const {
    const Position<double> position{{.side = entry.side,
                                     .entry_price = price,
                                     .entry_fee = account_->fee_rate(entry.limit > 0)}};
    const ExitCosts costs = exit_costs(*account_);
    return Levels::rounded(nearest(entry.stop, position, -1, costs.at_market),
                           nearest(entry.target, position, 1, costs.at_target), entry.side,
                           instrument_->tick);
  }

  /// How much an entry at `price` takes: 0 when it lacks a slot, the cash or the venue's minimum.
  /// `held_stop` is the stop of the position that an addition adds to.
  LOCKSTEP_FN double entry_quantity(const Entry& entry, double price, double held_stop,
                                    const BuyingPower& power) const {
    if (entry.limit < 0 || entry.size < 0 || entry.risk < 0 || entry.stake < 0 || entry.scale < 0)
      return 0;
    if (!is_defined(power.rate)) return 0;
    if (entry.side < 0 && account_->long_only) return 0;
    const bool stopped_already =
        entry.stop.price > 0 && entry.side * (price - entry.stop.price) <= 0;
    if (!entry.adds && (power.free_slots <= 0 || stopped_already)) return 0;
    const double unit_cost = stake_for(*account_, price, entry.limit > 0, power.rate);

    double stake = power.free_cash;
    if (entry.size > 0) stake = lesser(stake, entry.size * power.equity);
    if (entry.stake > 0) stake = lesser(stake, entry.stake);
    if (entry.risk > 0) {
      const double stop = entry.adds ? held_stop : first_levels(entry, price).stop;
      const double distance = entry.side * (price - stop);
      if (stop <= 0 || distance <= 0) return 0;
      stake = lesser(stake, entry.risk * power.equity / (distance * power.rate) * unit_cost);
    }
    if (entry.size == 0 && entry.risk == 0 && entry.stake == 0) stake = default_stake(power);
    if (entry.scale > 0) stake = lesser(stake * entry.scale, power.free_cash);
    stake *= power.weight;

    // What rounding leaves of spent cash differs between doubles and the daemon's exact ledger.
    constexpr double crumbs = 1e-9;
    if (stake <= 0 || stake < crumbs * power.equity) return 0;

    double quantity = stake / unit_cost;
    if (account_->liquidity > 0)
      quantity = lesser(quantity, account_->liquidity * entry.signal_volume);
    quantity = instrument_->lot.down(quantity);
    return instrument_->accepts(quantity, price) ? quantity : 0;
  }

 private:
  LOCKSTEP_FN double slipped(double direction, double quoted, double slippage) const {
    return instrument_->tick.toward(direction, quoted * (1.0 + direction * slippage));
  }
  LOCKSTEP_FN LevelExit stopped_at(double quoted, double side) const {
    return {slipped(-side, quoted, account_->slippage_of_stops()), ExitReason::stop};
  }
  /// A stop that lies within the spread of its entry is passed at `first_quote` already.
  LOCKSTEP_FN LevelExit stop_from(double first_quote, const BidAsk& quotes, const Levels& levels,
                                  double side) const {
    if (!reaches_stop(levels, side, quotes.worst(-side))) return {};
    return stopped_at(side * lesser(side * levels.stop, side * first_quote), side);
  }

  LOCKSTEP_FN double default_stake(const BuyingPower& power) const {
    // Ten stakes of a tenth must fit, whatever rounding has left of the cash.
    constexpr double rounding_allowance = 1.0 + 1e-12;
    const double fixed = account_->stake;
    if (fixed == 0)
      return power.free_slots > 1 ? power.free_cash / power.free_slots : power.free_cash;
    return fixed <= power.free_cash * rounding_allowance ? lesser(fixed, power.free_cash) : 0;
  }

  /// `way` is 1 for a level in the position's favour, and -1 for one against it.
  LOCKSTEP_FN static double nearest(const Bracket& bracket, const Position<double>& position,
                                    double way, double exit_cost) {
    const double sign = way * position.side;
    IntentField<double> level;
    if (bracket.fraction > 0)
      level.keep_least(sign * position.price_at_gain(way * bracket.fraction));
    if (bracket.distance > 0) {
      level.keep_least(sign * position.price_at_distance(way * bracket.distance));
    }
    if (bracket.price > 0) level.keep_least(sign * bracket.price);
    if (bracket.has_profit) {
      level.keep_least(sign * position.price_at_profit(bracket.profit, exit_cost));
    }
    return level.given ? sign * greater(level.value, sign * position.entry_price) : 0;
  }

  const AccountSettings* account_;
  const Instrument* instrument_;
};

}  // namespace lockstep
