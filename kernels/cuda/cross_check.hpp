#pragma once

#include "kernels/cuda/evaluator.hpp"

namespace lockstep {

/// Runs these sets of a finished job on the CPU, and throws BitsDiffer unless all agree.
void cross_check(const SharedWork& work, std::span<const std::size_t> sets);

/// The first, the last and a few others, which fall in other threads of a warp from job to job.
std::vector<std::size_t> sample_of(std::size_t sets);

/// Throws a DeviceError unless the GPU does a small job as the CPU does.
void probe(GpuEvaluator& evaluator);

}  // namespace lockstep
