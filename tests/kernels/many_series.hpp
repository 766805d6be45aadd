// A strategy whose shared series make it several kilobytes large, as published ones are.
#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

template <class Real>
struct ManySeries {
  /// Many averages, of which the trading loop reads only the mean.
  class Ribbon {
   public:
    LOCKSTEP_FN double operator()(const Candle& candle) {
      double sum = 0;
      for (Average& one : averages_) sum += one.ema(candle.close);
      return sum / count;
    }

   private:
    static constexpr int count = 60;
    struct Average {
      Ema<double> ema{20};
    };
    Average averages_[count];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
  };

  static constexpr const char* name = "many_series";
  static constexpr std::array params{float_param("stop", 0.05, 0, 0.5)};

  SharedSeries<Real, Ribbon> ribbon;
  Real stop;

  LOCKSTEP_FN ManySeries(Setup<Real>& setup, const Real& fraction)
      : ribbon(setup), stop(fraction) {}
  LOCKSTEP_FN static Real warmup() { return 20.0; }
  LOCKSTEP_FN void list_shared(const auto& list) { list(ribbon); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& /*position*/,
                             Orders<Real>& orders) {
    orders.enter_long(candle.close > ribbon(candle));
    orders.protect(stop, stop);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::ManySeries);
