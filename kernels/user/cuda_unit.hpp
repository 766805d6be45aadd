// The CUDA variant of a strategy, whether bundled or a user's. LOCKSTEP_KERNELS is the prefix of
// the kernels' names.
#pragma once

#include "kernels/cuda/thread.hpp"
#include "kernels/user/contract.hpp"

#define LOCKSTEP_JOINED(first, second) first##second
#define LOCKSTEP_KERNEL(prefix, suffix, kind)                                                      \
  extern "C" __global__ void __launch_bounds__(lockstep::block_threads, lockstep::resident_blocks) \
      LOCKSTEP_JOINED(prefix, suffix)(const __grid_constant__ lockstep::Launch launch) {           \
    using Strategy = lockstep_unit::KindAt<lockstep_unit::OwnLevel>::With<double>;                 \
    lockstep::run_gpu_thread<Strategy, kind>(launch, blockIdx.x, threadIdx.x);                     \
  }

LOCKSTEP_KERNEL(LOCKSTEP_KERNELS, _one_pair, lockstep::LoopKind::one_pair)
LOCKSTEP_KERNEL(LOCKSTEP_KERNELS, _portfolio, lockstep::LoopKind::portfolio)
