// Checks a GPU's results against the CPU's.
#pragma once

#include "kernels/cuda/evaluator.hpp"

namespace lockstep {

/// Runs these sets of a finished job on the CPU, and throws BitsDiffer unless all agree.
void cross_check(const SharedWork& work, std::span<const std::size_t> sets);

/// Picks the sets to check: the first, the last and a few others. The others depend on the job's
/// size, so that different threads of a warp are checked from job to job.
std::vector<std::size_t> sample_of(std::size_t sets);

/// Runs a small job, and throws a DeviceError unless the GPU's results equal the CPU's.
void probe(GpuEvaluator& evaluator);

}  // namespace lockstep
