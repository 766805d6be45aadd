// The CUDA variant of a strategy, whether bundled or a user's. LOCKSTEP_KERNELS is the prefix of
// the kernels' names.
#pragma once

#include "kernels/cuda/device/thread.hpp"
#include "kernels/user/contract.hpp"

#define LOCKSTEP_JOINED(first, second) first##second
#define LOCKSTEP_KERNEL(prefix, kernel, blocks)                                             \
  extern "C" __global__ void __launch_bounds__(lockstep::block_threads, blocks)             \
      LOCKSTEP_JOINED(prefix, _##kernel)(const __grid_constant__ lockstep::Launch launch) { \
    using Strategy = lockstep_unit::KindAt<lockstep_unit::OwnLevel>::With<double>;          \
    lockstep::run_gpu_thread<Strategy, lockstep::GpuKernel::kernel>(launch, blockIdx.x,     \
                                                                    threadIdx.x);           \
  }

LOCKSTEP_KERNEL(LOCKSTEP_KERNELS, start, lockstep::resident_blocks)
// Series have few threads and large states, so each may take all the registers that it can.
LOCKSTEP_KERNEL(LOCKSTEP_KERNELS, series, 1)
LOCKSTEP_KERNEL(LOCKSTEP_KERNELS, one_pair, lockstep::resident_blocks)
LOCKSTEP_KERNEL(LOCKSTEP_KERNELS, portfolio, lockstep::resident_blocks)
