#pragma once

#include "strategy/bundled/ema_cross.hpp"

namespace lockstep {

/// An example of one strategy built on another, to which it adds an ROI table.
template <class Real>
struct EmaRoi {
  static constexpr const char* name = "ema_roi";
  static constexpr const char* about = "The EMA cross with a stop and an ROI table of three steps";
  static constexpr auto traces = EmaCross<Real>::traces;
  static constexpr std::array params{int_param("fast", 12, 2, 1000),
                                     int_param("slow", 26, 2, 2000),
                                     float_param("stop", 0.02, 0, 0.5),
                                     float_param("roi_0", 0.04, 0, 5),
                                     int_param("minutes_1", 30, 1, 1'000'000),
                                     float_param("roi_1", 0.02, 0, 5),
                                     int_param("minutes_2", 120, 1, 1'000'000),
                                     float_param("roi_2", 0.01, 0, 5)};

  EmaCross<Real> signals;
  RoiTable<Real, 3> roi;

  LOCKSTEP_FN EmaRoi(const Real& fast, const Real& slow, const Real& stop, const Real& roi_0,
                     const Real& minutes_1, const Real& roi_1, const Real& minutes_2,
                     const Real& roi_2)
      : signals(fast, slow, stop, 0.0),
        roi({{0.0, roi_0}, {minutes_1, roi_1}, {minutes_2, roi_2}}) {}

  LOCKSTEP_FN Real warmup() const { return signals.warmup(); }
  LOCKSTEP_FN void list_shared(const auto& list) { signals.list_shared(list); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& position,
                             Orders<Real>& orders) {
    signals.on_candle(candle, position, orders);
    roi(orders);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::EmaRoi);
