// Includes the indicators that strategy.hpp offers. docs/indicators.md lists the others too.
// This list is closed, because a new name could clash with one in a user's strategy.
//
// To add an indicator:
// 1. Write it in a folder of strategy/indicators/, as a class template on `Real` with `operator()`
//    and `warmup()`, all marked LOCKSTEP_FN. oscillators/change.hpp has short examples.
// 2. Give it a function in python/lockstep/ta/, and name that in the package's __init__.py.
// 3. Give it a row in docs/indicators.md. A test checks the rows against those functions.
// 4. Add it to tests/strategy/indicators_further_test.cpp, which compares its SIMD lanes with a
//    plain double, and checks its warm-up.
// 5. If a library has it, add it to that library's stand-in in
//    python/lockstep/_freqtrade/libraries/ and to a file of columns in tests/python/indicators/,
//    and run make_fixtures.py there. The tests then compare it with the original.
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
