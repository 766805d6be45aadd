#include "kernels/backend.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>

#include <sched.h>

namespace lockstep {
namespace {

constexpr const char* why_no_cuda = "this version of Lockstep has no CUDA back end";

constexpr std::array<const char*, simd_count> simd_titles{"portable", "NEON", "AVX2", "AVX-512"};
constexpr const char* why_no_lanes =
    "the strategy is written with plain double, so it has no SIMD path";

std::size_t usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

Backend scalar_backend(const StrategyModule& strategy) {
  return {.name = "scalar", .detail = "1 lane", .kernel = &strategy.scalar};
}

Backend simd_backend(const StrategyModule& strategy, std::optional<Simd> wanted) {
  if (!strategy.has_lanes) {
    throw std::runtime_error(std::string("cannot run on simd: ") + why_no_lanes +
                             "; choose auto or scalar");
  }
  Backend backend{.name = "simd"};
  for (const Simd simd : usable_simd()) {
    const auto index = static_cast<std::size_t>(simd);
    if (strategy.simd.at(index) == nullptr || simd != wanted.value_or(simd)) continue;
    backend.kernel = strategy.simd.at(index);
    backend.detail =
        simd_titles.at(index) + (", " + std::to_string(backend.kernel->lanes)) + " lanes";
  }
  if (backend.kernel == nullptr) {
    throw std::runtime_error(std::string("cannot run on ") +
                             (wanted ? simd_titles.at(static_cast<std::size_t>(*wanted)) : "simd") +
                             ": this processor lacks it, or the strategy was not built for it");
  }
  return backend;
}

const char* why_not_faster(const StrategyModule& strategy, std::size_t sets) {
  if (!strategy.has_lanes) return why_no_lanes;
  return sets == 1 ? "one parameter set gains nothing from lanes" : why_no_cuda;
}

}  // namespace

std::vector<Simd> usable_simd() {
  std::vector<Simd> usable{Simd::portable};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) usable.push_back(Simd::avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    usable.push_back(Simd::avx512);
  }
#elif defined(__aarch64__)
  usable.push_back(Simd::neon);
#endif
  return usable;
}

Backend choose_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets) {
  if (compute.backend == BackendRequest::cuda) {
    throw std::runtime_error(std::string("cannot run on cuda: ") + why_no_cuda +
                             "; choose auto, simd or scalar");
  }
  const bool automatic = compute.backend == BackendRequest::automatic;
  const bool scalar =
      automatic ? sets == 1 || !strategy.has_lanes : compute.backend == BackendRequest::scalar;
  Backend backend = scalar ? scalar_backend(strategy) : simd_backend(strategy, compute.simd);
  if (automatic) backend.fallback_reason = why_not_faster(strategy, sets);

  const std::size_t lanes = backend.kernel->lanes;
  const std::size_t blocks = std::max<std::size_t>(1, (sets + lanes - 1) / lanes);
  const std::size_t wanted = compute.threads > 0 ? compute.threads : usable_cores();
  backend.threads = static_cast<int>(std::min(wanted, blocks));
  backend.detail +=
      ", " + std::to_string(backend.threads) + (backend.threads == 1 ? " thread" : " threads");
  return backend;
}

}  // namespace lockstep
