// A manifest records all that decides a result, so that it can be run again. See docs/reports.md.
#pragma once

#include <string_view>

#include "backtest/api/requests.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

class FileFinder;

Json manifest_json(std::string_view command, const ExperimentRequest& request);

// A manifest is read by the three functions below, in this order. They check each value as strictly
// as an option is checked, since the file may have been edited.

/// Reads everything but the strategy, of which it sets only `strategy_text`.
ExperimentRequest read_manifest(const Json& manifest, FileFinder& finder);

/// Compiles or loads the strategy, and returns whether its code is the recorded one.
bool load_recorded_strategy(const Json& manifest, TradingRequest& trading);

void set_recorded_params(const Json& manifest, StrategyChoice& strategy);

}  // namespace lockstep
