#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

/// An example of indicators with windows, whose memory comes from the Setup.
template <class Real>
struct ChannelTrend {
  static constexpr const char* name = "channel_trend";
  static constexpr const char* about =
      "Buys a new high above the average in a calm market, and sells at a new low";
  static constexpr auto traces = trace_names("top", "bottom", "mean");
  static constexpr std::array params{
      int_param("entry", 55, 1, 5000), int_param("exit", 20, 1, 5000),
      int_param("trend", 200, 2, 5000), float_param("calm", 0.05, 0, 1),
      float_param("stop", 0.03, 0, 0.5)};

  /// The closes' mean and variance.
  struct Trend {
    struct Values {
      Real mean;
      Real variance;
    };
    Variance<Real> closes;

    LOCKSTEP_FN Trend(Setup<Real>& setup, const Real& period) : closes(setup, period) {}
    LOCKSTEP_FN Real warmup() const { return closes.warmup(); }
    LOCKSTEP_FN Values operator()(const Candle& candle) {
      const Real variance = closes(candle.close);
      return {closes.mean(), variance};
    }
  };

  SharedSeries<Real, Highest<Real>, &Candle::high> highest;
  SharedSeries<Real, Lowest<Real>, &Candle::low> lowest;
  SharedSeries<Real, Trend> trend;
  Real calm;
  Real stop;
  // The channel as it stood before this candle.
  Real top = undefined;
  Real bottom = undefined;

  LOCKSTEP_FN ChannelTrend(Setup<Real>& setup, const Real& entry_period, const Real& exit_period,
                           const Real& trend_period, const Real& calm_below,
                           const Real& stop_fraction)
      : highest(setup, entry_period),
        lowest(setup, exit_period),
        trend(setup, trend_period),
        calm(calm_below),
        stop(stop_fraction) {}

  LOCKSTEP_FN Real warmup() const {
    return greater(greater(highest.warmup(), lowest.warmup()), trend.warmup());
  }
  LOCKSTEP_FN void list_shared(const auto& list) { list(highest, lowest, trend); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& /*position*/,
                             Orders<Real>& orders) {
    const auto& [mean, variance] = trend(candle);
    const auto is_calm = variance < (calm * mean) * (calm * mean);
    orders.enter_long(candle.close > top && candle.close > mean && is_calm);
    orders.exit(candle.close < bottom);
    orders.stop_loss(stop);

    orders.trace(traces["top"], top);
    orders.trace(traces["bottom"], bottom);
    orders.trace(traces["mean"], mean);
    top = highest(candle);
    bottom = lowest(candle);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::ChannelTrend);
