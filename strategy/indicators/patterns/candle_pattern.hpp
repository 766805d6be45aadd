#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/detail/filling.hpp"
#include "strategy/indicators/patterns/more_candles.hpp"
#include "strategy/indicators/patterns/two_candles.hpp"

namespace lockstep {

/// Looks for one of TA-Lib's candle patterns, as in `CandlePattern<Real, patterns::Hammer>`. It
/// gives 100 on the last candle of a bullish one, -100 for a bearish one, and otherwise 0.
template <class Real, class Rule>
class CandlePattern {
 public:
  /// Some patterns need their last candle to close this share of the way into their first.
  LOCKSTEP_FN explicit CandlePattern(Setup<Real>& setup,
                                     const Real& penetration = double{Rule::penetration})
      : chart_(setup, penetration) {}

  LOCKSTEP_FN Real operator()(const Real& open, const Real& high, const Real& low,
                              const Real& close) {
    chart_.push(open, high, low, close);
    const Real found = on_latest(std::make_integer_sequence<int, Rule::candles>{});
    return select(filling_(open + high + low + close), found, undefined);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.open, candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return filling_.period(); }

 private:
  template <int... Index>
  LOCKSTEP_FN Real on_latest(std::integer_sequence<int, Index...> /*indices*/) const {
    return Rule::of(patterns::Shape<Real>(chart_, Rule::candles - 1 - Index)...);
  }

  patterns::Chart<Real> chart_;
  Filling<Real> filling_{double{Rule::warmup}};
};

}  // namespace lockstep
