// The numbers that the HTML report draws, in the form that assets/series.js reads.
#pragma once

#include "backtest/report/analysis/analysis.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

/// Whether a trace belongs on the price chart, as an average does and an RSI does not.
bool follows_price(const Analysis& analysis, std::size_t trace);

/// `analysis` must have its traces.
Json chart_data(const Analysis& analysis);

}  // namespace lockstep
