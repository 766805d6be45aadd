// Which orders fill in a candle, at what price and in what size: docs/fills.md as code. The candle
// loop, the engine and the paper broker all call these. A side is 1 for long and -1 for short.
#pragma once

#include "kernels/plan.hpp"
#include "kernels/trade.hpp"
#include "strategy/orders.hpp"

namespace lockstep {

/// An exit at a stop or a target, or none when its price is 0.
struct LevelExit {
  double price = 0;
  ExitReason reason = ExitReason::signal;
};

/// What an entry can draw on.
struct Means {
  double free_cash = 0;
  double free_slots = 0;
  double equity = 0;  ///< At the latest close.
  double weight = 1;  ///< The pair's.
  double rate = 1;    ///< See Footing. Undefined while it is not known.
};

/// An open loss cannot be staked.
LOCKSTEP_FN double usable_cash(const Terms& terms, double cash, double equity) {
  return terms.on_margin() ? lesser(cash, equity) : cash;
}

/// What a purchase of that value takes of the free cash, its fee included.
LOCKSTEP_FN double stake_for(const Terms& terms, double value, bool is_limit, double rate) {
  return value * rate * (terms.margin_rate() + terms.fee_rate(is_limit));
}

LOCKSTEP_FN ExitCosts exit_costs(const Terms& terms) {
  const double slip = terms.slip(terms.spread);
  return {terms.maker_fee, terms.taker_fee + slip + terms.taker_fee * slip};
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

LOCKSTEP_FN double worst_price(const Candle& candle, double side) {
  return side > 0 ? candle.low : candle.high;
}

/// The rules for one pair on one candle.
class FillRules {
 public:
  LOCKSTEP_FN FillRules(const Terms& terms, const Instrument& instrument, double slip)
      : terms_(&terms), instrument_(&instrument), slip_(slip) {}

  /// `direction` is 1 to buy and -1 to sell.
  LOCKSTEP_FN double at_market(double direction, double quoted) const {
    return instrument_->tick.toward(direction, quoted * (1.0 + direction * slip_));
  }

  LOCKSTEP_FN LevelExit exit_at_open(const Candle& candle, const Levels& levels,
                                     double side) const {
    if (reaches_stop(levels, side, candle.open)) {
      return {at_market(-side, candle.open), ExitReason::stop};
    }
    if (!passes_target(levels, side, candle.open)) return {};
    return {side * greater(side * levels.target, side * at_market(-side, candle.open)),
            ExitReason::target};
  }

  /// A candle cannot tell which of its extremes came first, so the stop wins.
  LOCKSTEP_FN LevelExit exit_inside(const Candle& candle, const Levels& levels, double side) const {
    if (reaches_stop(levels, side, worst_price(candle, side))) {
      return {at_market(-side, levels.stop), ExitReason::stop};
    }
    if (!passes_target(levels, side, worst_price(candle, -side))) return {};
    return {levels.target, ExitReason::target};
  }

  /// 0 when the limit entry does not fill.
  LOCKSTEP_FN double limit_fill(const Candle& candle, double limit, double side) const {
    if (!passes_limit(limit, side, worst_price(candle, side))) return 0;
    return side * lesser(side * limit, side * at_market(side, candle.open));
  }

  /// The levels of an entry that fills at `price`. Neither lies on the wrong side of that.
  LOCKSTEP_FN Levels first_levels(const Entry& entry, double price) const {
    const Position<double> position{
        {.side = entry.side, .entry_price = price, .entry_fee = terms_->fee_rate(entry.limit > 0)}};
    const ExitCosts costs = exit_costs(*terms_);
    return Levels::rounded(nearest(entry.stop, position, -1, costs.at_market),
                           nearest(entry.target, position, 1, costs.at_target), entry.side,
                           instrument_->tick);
  }

  /// How much an entry at `price` takes: 0 when it lacks a slot, the cash or the venue's minimum.
  /// `held_stop` is the stop of the position that an addition adds to.
  LOCKSTEP_FN double entry_quantity(const Entry& entry, double price, double held_stop,
                                    const Means& means) const {
    if (entry.limit < 0 || entry.size < 0 || entry.risk < 0 || !is_defined(means.rate)) return 0;
    if (entry.side < 0 && terms_->long_only) return 0;
    const bool stopped_already =
        entry.stop.price > 0 && entry.side * (price - entry.stop.price) <= 0;
    if (!entry.adds && (means.free_slots <= 0 || stopped_already)) return 0;
    const double unit_cost = stake_for(*terms_, price, entry.limit > 0, means.rate);

    double stake = means.free_cash;
    if (entry.size > 0) stake = lesser(stake, entry.size * means.equity);
    if (entry.risk > 0) {
      const double stop = entry.adds ? held_stop : first_levels(entry, price).stop;
      const double distance = entry.side * (price - stop);
      if (stop <= 0 || distance <= 0) return 0;
      stake = lesser(stake, entry.risk * means.equity / (distance * means.rate) * unit_cost);
    }
    if (entry.size == 0 && entry.risk == 0) stake = default_stake(means);
    stake *= means.weight;

    // What rounding leaves of spent cash differs between doubles and the daemon's exact ledger.
    constexpr double crumbs = 1e-9;
    if (stake <= 0 || stake < crumbs * means.equity) return 0;

    double quantity = stake / unit_cost;
    if (terms_->liquidity > 0) quantity = lesser(quantity, terms_->liquidity * entry.signal_volume);
    quantity = instrument_->lot.down(quantity);
    return instrument_->accepts(quantity, price) ? quantity : 0;
  }

 private:
  LOCKSTEP_FN double default_stake(const Means& means) const {
    // Ten stakes of a tenth must fit, whatever rounding has left of the cash.
    constexpr double rounding_allowance = 1.0 + 1e-12;
    const double fixed = terms_->stake;
    if (fixed == 0)
      return means.free_slots > 1 ? means.free_cash / means.free_slots : means.free_cash;
    return fixed <= means.free_cash * rounding_allowance ? lesser(fixed, means.free_cash) : 0;
  }

  /// `way` is 1 for a level in the position's favour, and -1 for one against it.
  LOCKSTEP_FN static double nearest(const Bracket& bracket, const Position<double>& position,
                                    double way, double exit_cost) {
    const double sign = way * position.side;
    Wish<double> level;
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

  const Terms* terms_;
  const Instrument* instrument_;
  double slip_;
};

}  // namespace lockstep
