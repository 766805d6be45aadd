#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

/// An example of limit entries, with a time-weighted ROI, a time-out and a cool-down.
template <class Real>
struct BandReversion {
  static constexpr const char* name = "band_reversion";
  static constexpr const char* about =
      "Bids for an oversold close under the lower Bollinger band, and sells at the mean";
  static constexpr auto tags = tag_names("oversold", "mean", "time_out");
  static constexpr auto traces = trace_names("lower", "middle", "rsi");
  static constexpr std::array params{int_param("period", 20, 2, 1000),
                                     float_param("deviations", 2, 0.1, 10),
                                     int_param("rsi_period", 14, 2, 500),
                                     float_param("oversold", 35, 0, 100),
                                     float_param("discount", 0.001, 0, 0.2),
                                     int_param("expiry", 3, 1, 1000),
                                     float_param("stop", 0.03, 0, 0.5),
                                     float_param("roi", 0.03, 0, 5),
                                     int_param("hold_minutes", 720, 1, 1'000'000),
                                     int_param("rest_minutes", 240, 0, 1'000'000)};

  SharedSeries<Real, Bollinger<Real>, &Candle::close> bands;
  SharedSeries<Real, Rsi<Real>, &Candle::close> rsi;
  TimeWeightedRoi<Real, 2> roi;
  TimeOut<Real> time_out;
  CoolDown<Real> cool_down;
  Real oversold;
  Real discount;
  Real expiry;
  Real stop;

  LOCKSTEP_FN BandReversion(Setup<Real>& setup, const Real& period, const Real& deviations,
                            const Real& rsi_period, const Real& oversold_below,
                            const Real& limit_discount, const Real& expiry_candles,
                            const Real& stop_fraction, const Real& first_roi,
                            const Real& hold_minutes, const Real& rest_minutes)
      : bands(setup, period, deviations),
        rsi(rsi_period),
        roi({{0.0, first_roi}, {hold_minutes, 0.0}}),
        time_out(hold_minutes),
        cool_down(rest_minutes),
        oversold(oversold_below),
        discount(limit_discount),
        expiry(expiry_candles),
        stop(stop_fraction) {}

  LOCKSTEP_FN Real warmup() const { return greater(bands.warmup(), rsi.warmup()); }
  LOCKSTEP_FN void list_shared(const auto& list) { list(bands, rsi); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& /*position*/,
                             Orders<Real>& orders) {
    const Band<Real>& band = bands(candle);
    const Real strength = rsi(candle);

    orders.enter_long(candle.close < band.lower && strength < oversold, tags["oversold"]);
    orders.limit(candle.close * (1.0 - discount), expiry);
    cool_down(orders);

    orders.exit(candle.close > band.middle, tags["mean"]);
    time_out(orders, tags["time_out"]);
    orders.stop_loss(stop);
    roi(orders);

    orders.trace(traces["lower"], band.lower);
    orders.trace(traces["middle"], band.middle);
    orders.trace(traces["rsi"], strength);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::BandReversion);
