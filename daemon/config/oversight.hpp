// The sections that say how the daemon watches and adapts itself, and whom it tells.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/config/section.hpp"

namespace lockstep {

void read_evaluation(const Section& top, EvaluationConfig& config);
FieldConfig read_field(const Section& top, const StrategyChoice& strategy);
Policy read_policy(const Section& top, const StrategyChoice& strategy);
AlertConfig read_alerts(const Section& top, const std::filesystem::path& folder);

}  // namespace lockstep
