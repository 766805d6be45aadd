// All that decides a result, written so that it can be run again. See docs/reports.md.
#pragma once

#include <string_view>

#include "cli/experiment.hpp"

namespace lockstep {

class FileFinder;

Json manifest_json(std::string_view command, const ExperimentFlags& flags);

// These read a manifest, in this order. They check it as flags are checked, and know no output.

/// Sets every flag but the strategy, of which only `strategy_text` is known so far.
ExperimentFlags read_manifest(const Json& manifest, FileFinder& finder);

/// Compiles or loads the strategy, and returns whether its code is the recorded one.
bool load_recorded_strategy(const Json& manifest, TradingFlags& trading);

void set_recorded_params(const Json& manifest, StrategyChoice& strategy);

}  // namespace lockstep
