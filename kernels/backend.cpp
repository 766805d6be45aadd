#include "kernels/backend.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>

#include <sched.h>

namespace lockstep {
namespace {

constexpr const char* why_no_cuda = "this version of Lockstep has no CUDA back end";

bool processor_has_avx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

std::size_t usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

Backend scalar_backend(const StrategyModule& strategy) {
  return {.name = "scalar", .detail = "1 lane", .kernel = &strategy.scalar};
}

Backend simd_backend(const StrategyModule& strategy) {
  const bool avx2 = strategy.avx2 != nullptr && processor_has_avx2();
  const Kernel* kernel = avx2 ? strategy.avx2 : &strategy.portable;
  return {.name = "simd",
          .detail = (avx2 ? "AVX2, " : "portable, ") + std::to_string(kernel->lanes) + " lanes",
          .kernel = kernel};
}

}  // namespace

Backend choose_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets) {
  if (compute.backend == BackendRequest::cuda) {
    throw std::runtime_error(std::string("cannot run on cuda: ") + why_no_cuda +
                             "; choose auto, simd or scalar");
  }
  const bool automatic = compute.backend == BackendRequest::automatic;
  const bool scalar = automatic ? sets == 1 : compute.backend == BackendRequest::scalar;
  Backend backend = scalar ? scalar_backend(strategy) : simd_backend(strategy);
  if (automatic) {
    backend.fallback_reason = scalar ? "one parameter set gains nothing from lanes" : why_no_cuda;
  }

  const std::size_t lanes = backend.kernel->lanes;
  const std::size_t blocks = std::max<std::size_t>(1, (sets + lanes - 1) / lanes);
  const std::size_t wanted = compute.threads > 0 ? compute.threads : usable_cores();
  backend.threads = static_cast<int>(std::min(wanted, blocks));
  backend.detail +=
      ", " + std::to_string(backend.threads) + (backend.threads == 1 ? " thread" : " threads");
  return backend;
}

}  // namespace lockstep
