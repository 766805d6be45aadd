// Keeps the threads of a warp on the same row. That changes no result, so on the host, where the
// tests run one thread after another, each is a warp of its own.
#pragma once

#include "strategy/lanes.hpp"

namespace lockstep::inline backtester {

LOCKSTEP_FN void wait_for_warp() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

/// Every thread of the warp that has not ended must call this.
LOCKSTEP_FN bool any_in_warp(bool holds) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, holds) != 0;
#else
  return holds;
#endif
}

}  // namespace lockstep::inline backtester
