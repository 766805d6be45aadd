#include "kernels/backend.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

#include <sched.h>

#include "kernels/cuda/gpus.hpp"

namespace lockstep {
namespace {

constexpr std::array<const char*, simd_count> simd_titles{"portable", "NEON", "AVX2", "AVX-512"};
constexpr const char* no_cuda = "cannot run on cuda: ";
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

/// The result has no kernel if the strategy and the processor share no instruction set. The fastest
/// set is tried first, because trying one may compile it.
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

std::size_t wanted_threads(const Compute& compute) {
  return compute.threads > 0 ? compute.threads : usable_cores();
}

Backend with_threads(Backend backend, const Compute& compute, std::size_t sets) {
  const std::size_t lanes = backend.kernel->lanes;
  const std::size_t blocks = std::max<std::size_t>(1, (sets + lanes - 1) / lanes);
  backend.threads = static_cast<int>(std::min(wanted_threads(compute), blocks));
  backend.detail +=
      ", " + std::to_string(backend.threads) + (backend.threads == 1 ? " thread" : " threads");
  return backend;
}

/// This looks for GPUs first, so that no CUDA code is compiled on a machine that has none.
Backend start_cuda(const StrategyModule& strategy, const Compute& compute,
                   const Supervision& supervision) {
  Gpus& gpus = compute.gpus != nullptr ? *compute.gpus : Gpus::installed();
  const Gpus::Survey survey = gpus.survey();
  if (survey.usable.empty()) throw DeviceError(survey.problem);
  Backend backend{.name = "cuda",
                  .kernel = &strategy.scalar,
                  .gpu = GpuChoice{&gpus, &strategy, strategy.open_cuda(strategy, supervision)}};
  for (const std::string& name : survey.usable) {
    backend.detail += (backend.detail.empty() ? "" : ", ") + name;
  }
  if (!survey.problem.empty()) backend.detail += "; not used: " + survey.problem;
  return backend;
}

Backend cuda_or_cpu(const StrategyModule& strategy, const Compute& compute, std::size_t sets) {
  try {
    return start_cuda(strategy, compute, {});
  } catch (const std::runtime_error& error) {
    return in_place_of_gpu(strategy, compute, sets, error.what());
  }
}

Backend automatic_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                          std::size_t candles) {
  if (compute.simd) return cpu_backend(strategy, compute, sets, "");
  if (!auto_wants_a_gpu(compute, sets, candles)) {
    return cpu_backend(strategy, compute, sets,
                       sets == 1 ? "" : "the job is too small to gain from CUDA");
  }
  return cuda_or_cpu(strategy, compute, sets);
}

}  // namespace

double Compute::seconds_now() const {
  if (clock != nullptr) return clock();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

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

Backend cpu_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                    const std::string& why_no_gpu) {
  const auto because = [&](Backend backend, const std::string& reason) {
    backend.fallback_reason =
        reason + (reason.empty() || why_no_gpu.empty() ? "" : "; ") + why_no_gpu;
    return with_threads(backend, compute, sets);
  };
  const Backend scalar = scalar_backend(strategy);
  if (!strategy.has_lanes) return because(scalar, why_no_lanes);
  if (sets == 1) return because(scalar, "one parameter set gains nothing from lanes");
  const Backend simd =
      compute.simd ? simd_backend(strategy, compute.simd) : fastest_simd(strategy, std::nullopt);
  if (simd.kernel != nullptr) return because(simd, "");
  return because(scalar, "the module has no SIMD variant; lockstep strategy build makes them all");
}

/// A GPU thread is far slower than a core, so a GPU only pays off with many sets and much work.
bool auto_wants_a_gpu(const Compute& compute, std::size_t sets, std::size_t candles) {
  constexpr std::size_t fewest_sets = 1024;
  return compute.backend == BackendRequest::automatic && !compute.simd && sets >= fewest_sets &&
         sets * candles >= compute.least_gpu_work * wanted_threads(compute);
}

Backend choose_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                       std::size_t candles) {
  switch (compute.backend) {
    case BackendRequest::automatic:
      return automatic_backend(strategy, compute, sets, candles);
    case BackendRequest::scalar:
      return with_threads(scalar_backend(strategy), compute, sets);
    case BackendRequest::simd:
      return with_threads(simd_backend(strategy, compute.simd), compute, sets);
    case BackendRequest::cuda:
      break;
  }
  return compute.must_finish ? cuda_or_cpu(strategy, compute, sets)
                             : cuda_backend(strategy, compute, {});
}

Backend cuda_backend(const StrategyModule& strategy, const Compute& compute,
                     const Supervision& supervision) {
  try {
    return start_cuda(strategy, compute, supervision);
  } catch (const std::runtime_error& error) {
    throw DeviceError(no_cuda + std::string(error.what()));
  }
}

Backend for_random_paths(Backend backend, const StrategyModule& strategy, const Compute& compute,
                         std::size_t sets) {
  if (backend.gpu || compute.backend == BackendRequest::scalar) return backend;
  const Simd simd = backend.kernel->lanes > 1 ? backend.kernel->simd : usable_simd().back();
  backend.name = "simd";
  backend.detail =
      std::string("paths drawn with ") + simd_titles.at(static_cast<std::size_t>(simd));
  backend.kernel = &strategy.scalar;
  backend.draws_in = simd;
  return with_threads(backend, compute, sets);
}

Backend in_place_of_gpu(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                        const std::string& reason) {
  Backend backend = cpu_backend(strategy, compute, sets, no_cuda + reason);
  backend.wanted_gpu = true;
  return backend;
}

}  // namespace lockstep
