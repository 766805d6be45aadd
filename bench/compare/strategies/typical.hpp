// The twin of typical.py, which must give the same digests.
#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

/// All that no parameter touches.
class TypicalSignals {
 public:
  struct Values {
    double rsi;
    double mfi;
    double adx;
    bool has_dipped;
    bool has_recovered;
  };

  LOCKSTEP_FN explicit TypicalSignals(Setup<double>& setup)
      : rsi_(14),
        mfi_(setup, 14),
        adx_(14),
        ema_(50),
        bands_(setup, 20, 2),
        stochastic_(setup, 14, 3) {}

  LOCKSTEP_FN Values operator()(const Context& candle) {
    const double lower = bands_(candle.close).lower;
    const double stochastic = stochastic_(candle).d;
    const bool has_dipped = candle.close < lower && stochastic < 24.9999;
    return {.rsi = rsi_(candle.close),
            .mfi = mfi_(candle),
            .adx = adx_(candle).adx,
            .has_dipped = has_dipped,
            .has_recovered = candle.close > ema_(candle.close)};
  }

  /// The average takes the longest.
  LOCKSTEP_FN double warmup() const { return ema_.warmup(); }

 private:
  Rsi<double> rsi_;
  Mfi<double> mfi_;
  Adx<double> adx_;
  Ema<double> ema_;
  Bollinger<double> bands_;
  FastStochastic<double> stochastic_;
};

template <class Real>
struct Typical {
  static constexpr const char* name = "typical";
  static constexpr const char* about =
      "Buys an oversold close under the lower Bollinger band, and sells the recovery";
  static constexpr std::array params{
      int_param("buy_rsi", 35, 1, 99),   int_param("buy_mfi", 30, 1, 99),
      int_param("buy_adx", 20, 1, 99),   int_param("sell_rsi", 60, 1, 99),
      float_param("stop", 0.05, 0, 0.5), float_param("target", 0.04, 0, 5)};

  SharedSeries<Real, TypicalSignals> signals;
  Real buy_rsi;
  Real buy_mfi;
  Real buy_adx;
  Real sell_rsi;
  Real stop;
  Real target;

  LOCKSTEP_FN Typical(Setup<Real>& setup, const Real& rsi_below, const Real& mfi_below,
                      const Real& adx_above, const Real& rsi_above, const Real& stop_fraction,
                      const Real& target_fraction)
      : signals(setup),
        buy_rsi(rsi_below),
        buy_mfi(mfi_below),
        buy_adx(adx_above),
        sell_rsi(rsi_above),
        stop(stop_fraction),
        target(target_fraction) {}

  LOCKSTEP_FN Real warmup() const { return signals.warmup(); }
  LOCKSTEP_FN void list_shared(const auto& list) { list(signals); }

  LOCKSTEP_FN void on_candle(const Context& candle, const Position<Real>& /*position*/,
                             Orders<Real>& orders) {
    const TypicalSignals::Values& now = signals(candle);
    if (now.has_dipped) {
      orders.enter_long(now.rsi < buy_rsi && now.mfi < buy_mfi && now.adx > buy_adx);
    }
    if (now.has_recovered) orders.exit(now.rsi > sell_rsi);
    orders.protect(stop, target);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::Typical);
