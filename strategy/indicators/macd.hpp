#pragma once

#include "strategy/indicators/detail/late_start.hpp"
#include "strategy/indicators/ema.hpp"

namespace lockstep {

template <class Real>
struct MacdLines {
  Real line;
  Real signal;
  Real histogram;
};

/// Moving average convergence divergence. `line` is the fast EMA minus the slow one, `signal` is an
/// EMA of the line, and `histogram` is the line minus the signal. As in TA-Lib, the shorter of the
/// two periods is taken as the fast one.
template <class Real>
class Macd {
 public:
  LOCKSTEP_FN Macd(const Real& fast, const Real& slow, const Real& signal)
      : fast_(lesser(fast, slow)),
        slow_(greater(fast, slow)),
        signal_(signal),
        late_(slow_.warmup() - fast_.warmup()) {}

  LOCKSTEP_FN MacdLines<Real> operator()(const Real& input) {
    const Real line = fast_(late_(input)) - slow_(input);
    const Real signal = signal_(line);
    return {defined_with(line, signal), signal, line - signal};
  }

  LOCKSTEP_FN Real warmup() const { return slow_.warmup() + signal_.warmup() - 1.0; }

 private:
  Ema<Real> fast_;
  Ema<Real> slow_;
  Ema<Real> signal_;
  LateStart<Real> late_;
};

}  // namespace lockstep
