// Ready-made stops, which a strategy calls at every close. Of several, the nearest counts. Where
// `when` is false, one sets no stop, but still follows the position.
#pragma once

#include "strategy/orders.hpp"

namespace lockstep {

/// The best price since the position was opened, or undefined while flat. The high or low of the
/// candle in which a limit entry filled is left out, since it may have come before the fill.
template <class Real>
class BestPrice {
 public:
  LOCKSTEP_FN Real operator()(const Candle& candle, const Position<Real>& position) {
    const Real& side = position.side;
    const Real extreme = select(position.is_short(), -candle.low, candle.high);
    const auto same = position.entry_time == entry_time_;
    signed_best_ = greater(select(same || position.by_limit == 0.0, extreme, side * candle.close),
                           select(same, signed_best_, side * position.entry_price));
    entry_time_ = position.entry_time;
    return side * signed_best_;
  }

 private:
  Real signed_best_ = undefined;
  Real entry_time_ = undefined;
};

/// A stop that trails the best price since the entry by `fraction` of that price. It starts once
/// the best price has gained `activation`, a fraction of the entry price.
template <class Real>
class TrailingStop {
 public:
  LOCKSTEP_FN explicit TrailingStop(const Real& fraction, const Real& activation = 0.0)
      : fraction_(if_positive(absolute(fraction))), activation_(activation) {}

  template <class When = bool>
  LOCKSTEP_FN void operator()(const Candle& candle, Orders<Real>& orders, const When& when = true) {
    const Position<Real>& position = orders.position();
    const Real best = best_(candle, position);
    const auto active = position.side * (best - position.price_at_gain(activation_)) >= 0.0;
    orders.keep_nearest_stop(
        select(active && when, best * (1.0 - position.side * fraction_), undefined));
    orders.entry_stop().by_fraction(select(activation_ > 0.0 || !when, undefined, fraction_));
  }

 private:
  BestPrice<Real> best_;
  Real fraction_;
  Real activation_;
};

/// Once the best price has gained `trigger`, a fraction of the entry price, sets a stop where the
/// trade makes `profit` after costs.
template <class Real>
class BreakEven {
 public:
  LOCKSTEP_FN explicit BreakEven(const Real& trigger, const Real& profit = 0.0)
      : trigger_(if_positive(trigger)), profit_(profit) {}

  template <class When = bool>
  LOCKSTEP_FN void operator()(const Candle& candle, Orders<Real>& orders, const When& when = true) {
    const Position<Real>& position = orders.position();
    const Real best = best_(candle, position);
    const auto active = position.side * (best - position.price_at_gain(trigger_)) >= 0.0;
    orders.keep_nearest_stop(select(
        active && when, position.price_at_profit(profit_, orders.costs().at_market), undefined));
  }

 private:
  BestPrice<Real> best_;
  Real trigger_;
  Real profit_;
};

/// A stop at `multiple` times a range, usually an Atr's, from the entry price. It keeps the range
/// that it was given when the entry was signalled.
template <class Real>
class AtrStop {
 public:
  LOCKSTEP_FN explicit AtrStop(const Real& multiple) : multiple_(multiple) {}

  template <class When = bool>
  LOCKSTEP_FN void operator()(const Real& range, Orders<Real>& orders, const When& when = true) {
    const Position<Real>& position = orders.position();
    // An entry first shows in the position, filled or resting, one close after its signal. So a new
    // signal time means that the previous close's distance is the one to keep.
    kept_distance_ =
        select(position.signal_time == signal_time_, kept_distance_, previous_distance_);
    signal_time_ = position.signal_time;
    const Real distance = if_positive(range * multiple_);
    // A position that was taken over from other settings has no distance yet, and takes this one.
    kept_distance_ = select(is_defined(kept_distance_), kept_distance_, distance);
    previous_distance_ = distance;

    orders.keep_nearest_stop(select(when, position.price_at_distance(-kept_distance_), undefined));
    orders.entry_stop().by_distance(select(when, distance, undefined));
  }

 private:
  Real multiple_;
  Real previous_distance_ = undefined;
  Real kept_distance_ = undefined;
  Real signal_time_ = undefined;
};

}  // namespace lockstep
