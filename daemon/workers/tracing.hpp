// A worker notes each call of the strategy before it makes it, so that the daemon can time the
// call, and say which one failed.
#pragma once

#include <string>

#include "backtest/settings.hpp"
#include "daemon/workers/shared.hpp"

namespace lockstep {

/// Makes this process a worker. Until then the functions below change nothing.
void trace_calls_in(CallRecord& record);

/// Gives a copy of the module whose functions are traced, and which lasts as long as the process.
/// An exception from one of them ends the process.
const StrategyModule& traced(const StrategyModule& strategy);

void enter_phase(EvaluationPhase phase);

/// Words a parameter set as a CallRecord holds it: "fast=20 slow=100".
std::string describe_set(const StrategyModule& strategy, const double* params);

}  // namespace lockstep
