// Replaces each indicator, in the probe's build alone, with a subclass that records its calls. It
// is included before the user's file. The real indicators thus carry no check, and the calls that
// one indicator makes to another inside it are not watched.
#pragma once

#include "kernels/user/probe/feeds.hpp"
#include "strategy/strategy.hpp"

namespace lockstep_probe {

/// There is one overload for each number of inputs, because a default argument cannot follow a
/// pack.
template <class Indicator>
class Monitored : public Indicator {
 public:
  using Indicator::Indicator;

  /// The default type is for a candle written in braces.
  template <class A = lockstep::Candle>
  decltype(auto) operator()(const A& a, CallSite site = call_site()) {
    return feed(site, a);
  }
  decltype(auto) operator()(const auto& a, const auto& b, CallSite site = call_site()) {
    return feed(site, a, b);
  }
  decltype(auto) operator()(const auto& a, const auto& b, const auto& c,
                            CallSite site = call_site()) {
    return feed(site, a, b, c);
  }
  decltype(auto) operator()(const auto& a, const auto& b, const auto& c, const auto& d,
                            CallSite site = call_site()) {
    return feed(site, a, b, c, d);
  }

 private:
  decltype(auto) feed(CallSite site, const auto&... inputs) {
    feed_history_.note(site, inputs...);
    return Indicator::operator()(inputs...);
  }

  FeedHistory feed_history_;
};

}  // namespace lockstep_probe

namespace lockstep {

template <class Real, class Series, double Candle::* Input = nullptr>
struct MonitoredSharedSeries : SharedSeries<Real, Series, Input> {
  using SharedSeries<Real, Series, Input>::SharedSeries;

  template <class AnyCandle>
  const auto& operator()(const AnyCandle& candle,
                         lockstep_probe::CallSite site = lockstep_probe::call_site()) {
    if (this->is_given() && Candle(candle) != lockstep_probe::monitor.traded)
      lockstep_probe::monitor.find("other_candle", site);
    return SharedSeries<Real, Series, Input>::operator()(candle);
  }
};

struct MonitoredResample : lockstep_probe::Monitored<Resample> {
  using Monitored::Monitored;
};

// Inherited constructors deduce no template argument, and the probe runs on doubles alone.
#define LOCKSTEP_MONITOR(Name)                                     \
  template <class Real>                                            \
  struct Monitored##Name : lockstep_probe::Monitored<Name<Real>> { \
    using lockstep_probe::Monitored<Name<Real>>::Monitored;        \
  };                                                               \
  template <class... Arguments>                                    \
  Monitored##Name(Arguments&&...)->Monitored##Name<double>

LOCKSTEP_MONITOR(Adx);
LOCKSTEP_MONITOR(Atr);
LOCKSTEP_MONITOR(Bollinger);
LOCKSTEP_MONITOR(Cci);
LOCKSTEP_MONITOR(Cross);
LOCKSTEP_MONITOR(Directional);
LOCKSTEP_MONITOR(Donchian);
LOCKSTEP_MONITOR(Ema);
LOCKSTEP_MONITOR(FastStochastic);
LOCKSTEP_MONITOR(Highest);
LOCKSTEP_MONITOR(Hull);
LOCKSTEP_MONITOR(Keltner);
LOCKSTEP_MONITOR(Lag);
LOCKSTEP_MONITOR(Lowest);
LOCKSTEP_MONITOR(Macd);
LOCKSTEP_MONITOR(Mfi);
LOCKSTEP_MONITOR(Obv);
LOCKSTEP_MONITOR(Roc);
LOCKSTEP_MONITOR(Rsi);
LOCKSTEP_MONITOR(Sar);
LOCKSTEP_MONITOR(SlowStochastic);
LOCKSTEP_MONITOR(Sma);
LOCKSTEP_MONITOR(StdDev);
LOCKSTEP_MONITOR(Supertrend);
LOCKSTEP_MONITOR(TrueRange);
LOCKSTEP_MONITOR(Variance);
LOCKSTEP_MONITOR(Vwap);
LOCKSTEP_MONITOR(Wilder);
LOCKSTEP_MONITOR(Wma);
#undef LOCKSTEP_MONITOR

}  // namespace lockstep

#define Adx MonitoredAdx
#define Atr MonitoredAtr
#define Bollinger MonitoredBollinger
#define Cci MonitoredCci
#define Cross MonitoredCross
#define Directional MonitoredDirectional
#define Donchian MonitoredDonchian
#define Ema MonitoredEma
#define FastStochastic MonitoredFastStochastic
#define Highest MonitoredHighest
#define Hull MonitoredHull
#define Keltner MonitoredKeltner
#define Lag MonitoredLag
#define Lowest MonitoredLowest
#define Macd MonitoredMacd
#define Mfi MonitoredMfi
#define Obv MonitoredObv
#define Resample MonitoredResample
#define Roc MonitoredRoc
#define Rsi MonitoredRsi
#define Sar MonitoredSar
#define SharedSeries MonitoredSharedSeries
#define SlowStochastic MonitoredSlowStochastic
#define Sma MonitoredSma
#define StdDev MonitoredStdDev
#define Supertrend MonitoredSupertrend
#define TrueRange MonitoredTrueRange
#define Variance MonitoredVariance
#define Vwap MonitoredVwap
#define Wilder MonitoredWilder
#define Wma MonitoredWma
