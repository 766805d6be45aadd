// Includes every indicator. docs/indicators.md is their reference.
//
// To add an indicator:
// 1. Write it in strategy/indicators/, as a class template on `Real` with `operator()` and
//    `warmup()`, all marked LOCKSTEP_FN. rsi.hpp is a short example, and lag.hpp has a window.
// 2. Include its header below.
// 3. Add it to both lists in kernels/user/probe/monitored.hpp, so that a strategy which calls it
//    twice on one candle is refused.
// 4. Give it a row in docs/indicators.md. A test checks that each row has had step 3.
// 5. If TA-Lib has it, add it to `Panel` in tests/strategy/talib/panel.hpp and to make_fixtures.py
//    beside that, and run the script. The tests then compare it with TA-Lib, and its SIMD lanes
//    with a plain double. Otherwise test it in tests/strategy/indicators_test.cpp and
//    indicators_lanes_test.cpp.
// 6. If its constructor takes a Setup, add its name to `windowed` in
//    backtest/compiler/diagnostics/diagnosis.cpp, so that an author who forgets the Setup is told.
#pragma once

#include "strategy/indicators/adx.hpp"
#include "strategy/indicators/atr.hpp"
#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/bands.hpp"
#include "strategy/indicators/cci.hpp"
#include "strategy/indicators/cross.hpp"
#include "strategy/indicators/ema.hpp"
#include "strategy/indicators/extremes.hpp"
#include "strategy/indicators/lag.hpp"
#include "strategy/indicators/macd.hpp"
#include "strategy/indicators/mfi.hpp"
#include "strategy/indicators/obv.hpp"
#include "strategy/indicators/resample.hpp"
#include "strategy/indicators/rsi.hpp"
#include "strategy/indicators/sar.hpp"
#include "strategy/indicators/stochastic.hpp"
#include "strategy/indicators/supertrend.hpp"
#include "strategy/indicators/variance.hpp"
#include "strategy/indicators/vwap.hpp"
