#pragma once

#include "strategy/indicators/ema.hpp"

namespace lockstep {

template <class Real>
struct MacdLines {
  Real line;
  Real signal;
  Real histogram;
};

/// The fast EMA less the slow one, an EMA of that, and the gap between the two. As in TA-Lib, the
/// shorter period is the fast one, and it starts late, so that both EMAs are seeded on one candle.
template <class Real>
class Macd {
 public:
  LOCKSTEP_FN Macd(const Real& fast, const Real& slow, const Real& signal)
      : fast_(lesser(fast, slow)),
        slow_(greater(fast, slow)),
        signal_(signal),
        to_skip_(slow_.warmup() - fast_.warmup()) {}

  LOCKSTEP_FN MacdLines<Real> operator()(const Real& input) {
    Real fast_input = input;
    if (warming_) [[unlikely]] {
      const auto skips = to_skip_ > 0.0 && is_defined(input);
      fast_input = select(skips, undefined, input);
      to_skip_ -= select(skips, 1.0, 0.0);
      warming_ = any_lane(to_skip_ > 0.0);
    }
    const Real line = fast_(fast_input) - slow_(input);
    const Real signal = signal_(line);
    return {defined_with(line, signal), signal, line - signal};
  }

  LOCKSTEP_FN Real warmup() const { return slow_.warmup() + signal_.warmup() - 1.0; }

 private:
  Ema<Real> fast_;
  Ema<Real> slow_;
  Ema<Real> signal_;
  Real to_skip_;
  bool warming_ = true;
};

}  // namespace lockstep
