#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

/// An example of shorts, a higher timeframe, trading hours, sizing by risk and three kinds of stop.
template <class Real>
struct GoldBreakout {
  static constexpr const char* name = "gold_breakout";
  static constexpr const char* about =
      "Trades breakouts long and short with the four-hour trend, in London and New York hours";
  static constexpr auto tags = tag_names("break_up", "break_down");
  static constexpr auto traces = trace_names("upper", "lower", "trend");
  static constexpr std::array params{int_param("channel", 24, 2, 2000),
                                     int_param("trend", 50, 2, 500),
                                     int_param("atr", 14, 2, 500),
                                     float_param("stop_atrs", 2.5, 0.1, 20),
                                     float_param("risk", 0.005, 0.0001, 0.2),
                                     float_param("break_even", 0.01, 0, 0.5),
                                     float_param("trail", 0.01, 0, 0.5),
                                     float_param("trail_from", 0.015, 0, 0.5),
                                     int_param("first_hour", 7, 0, 23),
                                     int_param("last_hour", 17, 0, 23)};

  /// The average of the four-hour closes.
  struct SlowTrend {
    Resample four_hours{4 * millis_per_hour};
    Ema<Real> average;
    Real latest = undefined;
    Millis timeframe;

    LOCKSTEP_FN SlowTrend(Setup<Real>& setup, const Real& period)
        : average(period), timeframe(setup.timeframe()) {}
    LOCKSTEP_FN Real warmup() const { return four_hours.warmup(average.warmup(), timeframe); }
    LOCKSTEP_FN Real operator()(const Context& candle) {
      for (const Candle& closed : four_hours(candle)) latest = average(closed.close);
      return latest;
    }
  };

  SharedSeries<Real, Donchian<Real>> channel;
  SharedSeries<Real, SlowTrend> slow_trend;
  SharedSeries<Real, Atr<Real>> atr;
  AtrStop<Real> stop;
  BreakEven<Real> break_even;
  TrailingStop<Real> trail;
  Real risk;
  Real first_hour;
  Real last_hour;
  Band<Real> before{undefined, undefined, undefined};

  LOCKSTEP_FN GoldBreakout(Setup<Real>& setup, const Real& channel_period, const Real& trend_period,
                           const Real& atr_period, const Real& stop_atrs, const Real& risk_fraction,
                           const Real& break_even_from, const Real& trail_fraction,
                           const Real& trail_from, const Real& from_hour, const Real& to_hour)
      : channel(setup, channel_period),
        slow_trend(setup, trend_period),
        atr(atr_period),
        stop(stop_atrs),
        break_even(break_even_from),
        trail(trail_fraction, trail_from),
        risk(risk_fraction),
        first_hour(from_hour),
        last_hour(to_hour) {}

  LOCKSTEP_FN Real warmup() const {
    return greater(slow_trend.warmup(), greater(channel.warmup(), atr.warmup()));
  }
  LOCKSTEP_FN void list_shared(const auto& list) { list(channel, slow_trend, atr); }

  LOCKSTEP_FN void on_candle(const Context& candle, const Position<Real>& /*position*/,
                             LongShortOrders<Real>& orders) {
    const Real trend = slow_trend(candle);
    const double hour = hour_of_day(candle.close_time());
    const auto busy = hour >= first_hour && hour <= last_hour;

    orders.enter_long(busy && candle.close > before.upper && candle.close > trend,
                      tags["break_up"]);
    orders.enter_short(busy && candle.close < before.lower && candle.close < trend,
                       tags["break_down"]);
    orders.risk(risk);
    stop(atr(candle), orders);
    break_even(candle, orders);
    trail(candle, orders);

    orders.trace(traces["upper"], before.upper);
    orders.trace(traces["lower"], before.lower);
    orders.trace(traces["trend"], trend);
    before = channel(candle);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::GoldBreakout);
