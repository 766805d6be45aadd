// Every indicator at once, under the names and with the parameters of make_fixtures.py.
#pragma once

#include <type_traits>
#include <vector>

#include "strategy/indicators.hpp"

namespace lockstep::test {

/// Builds an indicator on an arena of its own, as the loop does for a strategy.
template <class Real, class Indicator>
class OnArena {
 public:
  template <class... Parameters>
  explicit OnArena(const Parameters&... parameters) : indicator_(build(parameters...)) {}
  OnArena(const OnArena&) = delete;
  OnArena& operator=(const OnArena&) = delete;

  template <class... Inputs>
  auto operator()(const Inputs&... inputs) {
    return indicator_(inputs...);
  }

 private:
  template <class... Parameters>
  Indicator build(const Parameters&... parameters) {
    Setup<Real> setup(millis_per_hour);
    for (;;) {
      const Indicator built(setup, parameters...);
      if (!arena_.empty()) return built;
      arena_.assign(setup.taken(), undefined);
      setup = Setup<Real>(millis_per_hour, arena_.data());
    }
  }

  std::vector<Real> arena_;
  Indicator indicator_;
};

template <class Real>
struct Reading {
  const char* name;
  Real value;
  Real warmup;
};

template <class Real>
struct Panel {
  Panel(Setup<Real>& setup, const Real& period)
      : sma(setup, period),
        wma(setup, period),
        hull(setup, period),
        highest(setup, period),
        lowest(setup, period),
        roc(setup, period),
        variance(setup, period),
        deviation(setup, period),
        bollinger(setup, period, 2),
        donchian(setup, period),
        cci(setup, period),
        mfi(setup, period),
        fast(setup, period, 3),
        slow(setup, period, 4, 3),
        of_rsi(setup, period, 3),
        ema(period),
        rsi(period),
        macd(period, 26, 9),
        atr(period),
        directional(period),
        adx(period),
        sar(0.28 / period, 0.125),
        keltner(period, 10, 2),
        supertrend(period, 3) {}

  std::vector<Reading<Real>> operator()(const Candle& candle) {
    std::vector<Reading<Real>> all;
    const auto note = [&](const char* name, const Real& value, const Real& warmup) {
      all.push_back({name, value, warmup});
    };
    const auto note_band = [&](const char* lower, const char* middle, const char* upper,
                               const Band<Real>& band, const Real& warmup) {
      note(lower, band.lower, warmup);
      note(middle, band.middle, warmup);
      note(upper, band.upper, warmup);
    };
    const auto note_lines = [&](const char* k, const char* d, const StochasticLines<Real>& lines,
                                const Real& warmup) {
      note(k, lines.k, warmup);
      note(d, lines.d, warmup);
    };

    const double close = candle.close;
    note("SMA", sma(close), sma.warmup());
    note("EMA", ema(close), ema.warmup());
    note("WMA", wma(close), wma.warmup());
    note("HMA", hull(close), hull.warmup());
    note("MAX", highest(close), highest.warmup());
    note("MIN", lowest(close), lowest.warmup());
    note("ROC", roc(close), roc.warmup());
    note("VAR", variance(close), variance.warmup());
    note("STDDEV", deviation(close), deviation.warmup());
    note("CCI", cci(candle), cci.warmup());
    note("MFI", mfi(candle), mfi.warmup());
    note("ATR", atr(candle), atr.warmup());
    note("ADX", adx(candle).adx, adx.warmup());
    note("SAR", sar(candle).level, sar.warmup());
    note("OBV", obv(candle), obv.warmup());
    note("VWAP", vwap(candle), vwap.warmup());
    note_band("BBANDS.lower", "BBANDS.middle", "BBANDS.upper", bollinger(close),
              bollinger.warmup());
    note_band("DONCHIAN.lower", "DONCHIAN.middle", "DONCHIAN.upper", donchian(candle),
              donchian.warmup());
    note_band("KC.lower", "KC.middle", "KC.upper", keltner(candle), keltner.warmup());
    note_lines("STOCHF.k", "STOCHF.d", fast(candle), fast.warmup());
    note_lines("STOCH.k", "STOCH.d", slow(candle), slow.warmup());

    const Real strength = rsi(close);
    note("RSI", strength, rsi.warmup());
    note_lines("STOCHRSI.k", "STOCHRSI.d", of_rsi(strength, strength, strength),
               rsi.warmup() + of_rsi.warmup() - 1.0);
    const MacdLines<Real> lines = macd(close);
    note("MACD.line", lines.line, macd.warmup());
    note("MACD.signal", lines.signal, macd.warmup());
    note("MACD.histogram", lines.histogram, macd.warmup());
    const Directions<Real> index = directional(candle);
    note("PLUS_DI", index.plus, directional.warmup());
    note("MINUS_DI", index.minus, directional.warmup());
    const Trend<Real> trend = supertrend(candle);
    note("SUPERTREND.level", trend.level, supertrend.warmup());
    note("SUPERTREND.trend", select(trend.rising, 1.0, defined_with(Real(-1.0), trend.level)),
         supertrend.warmup());
    return all;
  }

  Sma<Real> sma;
  Wma<Real> wma;
  Hull<Real> hull;
  Highest<Real> highest;
  Lowest<Real> lowest;
  Roc<Real> roc;
  Variance<Real> variance;
  StdDev<Real> deviation;
  Bollinger<Real> bollinger;
  Donchian<Real> donchian;
  Cci<Real> cci;
  Mfi<Real> mfi;
  FastStochastic<Real> fast;
  SlowStochastic<Real> slow;
  FastStochastic<Real> of_rsi;
  Ema<Real> ema;
  Rsi<Real> rsi;
  Macd<Real> macd;
  Atr<Real> atr;
  Directional<Real> directional;
  Adx<Real> adx;
  Sar<Real> sar;
  Keltner<Real> keltner;
  Supertrend<Real> supertrend;
  Obv<Real> obv;
  Vwap<Real> vwap;
};
static_assert(std::is_trivially_copyable_v<Panel<double>>);

}  // namespace lockstep::test
