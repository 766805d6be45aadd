// The terms in which candle patterns are written. The sizes are TA-Lib's default settings.
#pragma once

#include "strategy/window.hpp"

namespace lockstep::patterns {

/// The latest candles, as far back as any pattern looks.
template <class Real>
struct Chart {
  using Values = Ring<Real, Real, 1>;
  static constexpr int oldest_shape = 7;
  static constexpr int oldest_size = 15;

  Values opens;
  Values highs;
  Values lows;
  Values closes;
  Values bodies;
  Values shadows;
  Values ranges;
  Real penetration;

  LOCKSTEP_FN Chart(Setup<Real>& setup, const Real& share)
      : opens(setup, oldest_shape),
        highs(setup, oldest_shape),
        lows(setup, oldest_shape),
        closes(setup, oldest_shape),
        bodies(setup, oldest_size),
        shadows(setup, oldest_size),
        ranges(setup, oldest_size),
        penetration(share) {}

  LOCKSTEP_FN void push(const Real& open, const Real& high, const Real& low, const Real& close) {
    opens.push(open);
    highs.push(high);
    lows.push(low);
    closes.push(close);
    bodies.push(absolute(close - open));
    shadows.push((high - greater(open, close)) + (lesser(open, close) - low));
    ranges.push(high - low);
  }
};

/// One candle of a chart. It is long or short against the candles before it.
template <class Real>
struct Shape {
  const Chart<Real>& chart;
  int age;
  Real open = chart.opens.at(age);
  Real high = chart.highs.at(age);
  Real low = chart.lows.at(age);
  Real close = chart.closes.at(age);
  Real top = greater(open, close);
  Real bottom = lesser(open, close);
  Real body = top - bottom;
  Real upper = high - top;  ///< The upper shadow.
  Real lower = bottom - low;
  Mask<Real> white = close >= open;
  Mask<Real> black = close < open;
  Real colour = select(white, 1.0, -1.0);

  LOCKSTEP_FN Shape(const Chart<Real>& whole, int candles_ago) : chart(whole), age(candles_ago) {}
  LOCKSTEP_FN Shape before(int candles = 1) const { return {chart, age + candles}; }

  LOCKSTEP_FN Real mean_before(const Ring<Real, Real, 1>& sizes, int candles) const {
    Real sum = 0.0;
    for (int back = candles; back > 0; --back) sum += sizes.at(age + back);
    return sum / static_cast<double>(candles);
  }
  LOCKSTEP_FN Real usual_body() const { return mean_before(chart.bodies, 10); }
  LOCKSTEP_FN Real usual_shadow() const { return 0.5 * mean_before(chart.shadows, 10); }
  /// A body or a shadow of next to nothing.
  LOCKSTEP_FN Real tiny() const { return 0.1 * mean_before(chart.ranges, 10); }
  /// Distances between two prices.
  LOCKSTEP_FN Real equal() const { return 0.05 * mean_before(chart.ranges, 5); }
  LOCKSTEP_FN Real near() const { return 0.2 * mean_before(chart.ranges, 5); }
  LOCKSTEP_FN Real far() const { return 0.6 * mean_before(chart.ranges, 5); }
  /// How far into this body a later candle must close.
  LOCKSTEP_FN Real depth() const { return body * chart.penetration; }

  LOCKSTEP_FN Mask<Real> is_long() const { return body > usual_body(); }
  LOCKSTEP_FN Mask<Real> is_short() const { return body < usual_body(); }
  LOCKSTEP_FN Mask<Real> is_not_long() const { return body <= usual_body(); }
  LOCKSTEP_FN Mask<Real> is_doji() const { return body <= tiny(); }
  LOCKSTEP_FN Mask<Real> has_no_upper() const { return upper < tiny(); }
  LOCKSTEP_FN Mask<Real> has_no_lower() const { return lower < tiny(); }
  LOCKSTEP_FN Mask<Real> has_no_shadows() const { return greater(upper, lower) < tiny(); }
  LOCKSTEP_FN Mask<Real> has_short_shadows() const {
    return greater(upper, lower) < usual_shadow();
  }

  /// Whether the body lies wholly above or below the other's.
  LOCKSTEP_FN Mask<Real> is_above(const Shape& other) const { return bottom > other.top; }
  LOCKSTEP_FN Mask<Real> is_below(const Shape& other) const { return top < other.bottom; }
  /// Whether the body has jumped away from the other's, in the direction of that one's colour.
  LOCKSTEP_FN Mask<Real> leaps_from(const Shape& other) const {
    return (other.white && is_above(other)) || (other.black && is_below(other));
  }
  /// These compare both the highs and the lows.
  LOCKSTEP_FN Mask<Real> is_inside(const Shape& other) const {
    return high < other.high && low > other.low;
  }
  LOCKSTEP_FN Mask<Real> is_higher(const Shape& other) const {
    return high > other.high && low > other.low;
  }
  LOCKSTEP_FN Mask<Real> is_lower(const Shape& other) const { return other.is_higher(*this); }
  /// Whether a price lies strictly within the body.
  LOCKSTEP_FN Mask<Real> holds(const Real& price) const { return price > bottom && price < top; }
  /// Whether the first price is further than the second in the direction of this candle's colour.
  LOCKSTEP_FN Mask<Real> beyond(const Real& price, const Real& other) const {
    return price * colour > other * colour;
  }
};

template <class Real>
LOCKSTEP_FN Mask<Real> within(const Real& value, const Real& reach, const Real& centre) {
  return value >= centre - reach && value <= centre + reach;
}

/// A pattern's result: 100 times its direction where it is found, and otherwise 0.
template <class Found, class Direction>
LOCKSTEP_FN auto signal(const Direction& direction, const Found& found) {
  return select(found, 100.0 * direction, 0.0);
}
template <class Found>
LOCKSTEP_FN auto bullish(const Found& found) {
  return signal(1.0, found);
}
template <class Found>
LOCKSTEP_FN auto bearish(const Found& found) {
  return signal(-1.0, found);
}

/// The base of a pattern, whose of() takes `Candles` shapes, the oldest first.
template <int Candles, int Warmup, int PenetrationPercent = 0>
struct Rule {
  static constexpr int candles = Candles;
  static constexpr double warmup = Warmup;
  static constexpr double penetration = PenetrationPercent / 100.0;
};

}  // namespace lockstep::patterns
