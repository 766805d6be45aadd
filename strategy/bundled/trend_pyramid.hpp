#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

/// An example of adding to a position and of closing part of it.
template <class Real>
struct TrendPyramid {
  static constexpr const char* name = "trend_pyramid";
  static constexpr const char* about =
      "Buys when the Supertrend turns up, adds as the trade gains, and sells half when overbought";
  static constexpr auto tags = tag_names("turned_up", "overbought", "turned_down");
  static constexpr auto traces = trace_names("supertrend", "rsi");
  static constexpr std::array params{
      int_param("period", 10, 2, 500),      float_param("multiple", 3, 0.1, 20),
      float_param("size", 0.2, 0.001, 1),   float_param("add_gain", 0.02, 0.0001, 1),
      int_param("most_entries", 3, 1, 100), float_param("overbought", 75, 0, 100)};

  SharedSeries<Real, Supertrend<Real>> supertrend;
  SharedSeries<Real, Rsi<Real>, &Candle::close> rsi;
  Cross<Real> price_cross;
  Cross<Real> rsi_cross;
  Real size;
  Real add_gain;
  Real most_entries;
  Real overbought;

  LOCKSTEP_FN TrendPyramid(const Real& period, const Real& multiple, const Real& size_fraction,
                           const Real& gain_to_add, const Real& entry_limit,
                           const Real& overbought_above)
      : supertrend(period, multiple),
        rsi(period),
        size(size_fraction),
        add_gain(gain_to_add),
        most_entries(entry_limit),
        overbought(overbought_above) {}

  LOCKSTEP_FN Real warmup() const { return greater(supertrend.warmup(), rsi.warmup()); }
  LOCKSTEP_FN void list_shared(const auto& list) { list(supertrend, rsi); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& position,
                             Orders<Real>& orders) {
    const auto& trend = supertrend(candle);
    const Real strength = rsi(candle);

    orders.enter_long(price_cross(candle.close, trend.level).above, tags["turned_up"]);
    orders.add(position.entries < most_entries &&
               candle.close > position.price_at_gain(add_gain * position.entries));
    orders.size(size);

    orders.reduce(rsi_cross(strength, overbought).above, 0.5, tags["overbought"]);
    orders.exit(!trend.rising, tags["turned_down"]);

    orders.trace(traces["supertrend"], trend.level);
    orders.trace(traces["rsi"], strength);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::TrendPyramid);
