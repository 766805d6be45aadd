#pragma once

#include "cli/experiment.hpp"

namespace lockstep {

struct PolicyWalkFiles {
  std::filesystem::path policy;
  std::filesystem::path equity;
  std::filesystem::path trades;
  std::filesystem::path report;
};

/// `walkforward --policy`: backtests adaptation, beside the same strategy left alone.
void walk_by_policy(const ExperimentFlags& flags, const PolicyWalkFiles& files);

}  // namespace lockstep
