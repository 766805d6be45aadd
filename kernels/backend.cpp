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

/// Has no kernel when the strategy and the processor share no instruction set. The fastest is asked
/// for first, because asking may compile it.
Backend fastest_simd(const StrategyModule& strategy, std::optional<Simd> wanted) {
  std::vector<Simd> usable = usable_simd();
  std::ranges::reverse(usable);
  for (const Simd simd : usable) {
    if (!strategy.has_lanes || simd != wanted.value_or(simd)) continue;
    const auto index = static_cast<std::size_t>(simd);
    const Kernel* kernel = strategy.open_simd != nullptr ? strategy.open_simd(strategy, simd)
                                                         : strategy.simd.at(index);
    if (kernel == nullptr) continue;
    return {.name = "simd",
            .detail = simd_titles.at(index) + (", " + std::to_string(kernel->lanes)) + " lanes",
            .kernel = kernel};
  }
  return {};
}

Backend simd_backend(const StrategyModule& strategy, std::optional<Simd> wanted) {
  if (!strategy.has_lanes) {
    throw std::runtime_error(std::string("cannot run on simd: ") + why_no_lanes +
                             "; choose auto or scalar");
  }
  Backend backend = fastest_simd(strategy, wanted);
  if (backend.kernel != nullptr) return backend;
  throw std::runtime_error(std::string("cannot run on ") +
                           (wanted ? simd_titles.at(static_cast<std::size_t>(*wanted)) : "simd") +
                           ": this processor lacks it, or the strategy was not built for it");
}

Backend automatic_backend(const StrategyModule& strategy, std::optional<Simd> wanted,
                          std::size_t sets) {
  const auto because = [](Backend backend, const char* reason) {
    backend.fallback_reason = reason;
    return backend;
  };
  const Backend scalar = scalar_backend(strategy);
  if (!strategy.has_lanes) return because(scalar, why_no_lanes);
  if (sets == 1) return because(scalar, "one parameter set gains nothing from lanes");
  const Backend simd = wanted ? simd_backend(strategy, wanted) : fastest_simd(strategy, wanted);
  if (simd.kernel != nullptr) return because(simd, why_no_cuda);
  return because(scalar, "the module has no SIMD variant; lockstep strategy build makes them all");
}

Backend requested_backend(const StrategyModule& strategy, const Compute& compute,
                          std::size_t sets) {
  switch (compute.backend) {
    case BackendRequest::automatic:
      return automatic_backend(strategy, compute.simd, sets);
    case BackendRequest::scalar:
      return scalar_backend(strategy);
    case BackendRequest::simd:
      return simd_backend(strategy, compute.simd);
    case BackendRequest::cuda:
      break;
  }
  throw std::runtime_error(std::string("cannot run on cuda: ") + why_no_cuda +
                           "; choose auto, simd or scalar");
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
  Backend backend = requested_backend(strategy, compute, sets);
  const std::size_t lanes = backend.kernel->lanes;
  const std::size_t blocks = std::max<std::size_t>(1, (sets + lanes - 1) / lanes);
  const std::size_t wanted = compute.threads > 0 ? compute.threads : usable_cores();
  backend.threads = static_cast<int>(std::min(wanted, blocks));
  backend.detail +=
      ", " + std::to_string(backend.threads) + (backend.threads == 1 ? " thread" : " threads");
  return backend;
}

}  // namespace lockstep
