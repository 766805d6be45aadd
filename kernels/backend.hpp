// Chooses where a job runs (scalar, SIMD or CUDA), and records why.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

class Gpus;
class Scheduler;

enum class BackendRequest : std::uint8_t { automatic, scalar, simd, cuda };

/// The user's settings for where and how widely jobs run.
struct Compute {
  BackendRequest backend = BackendRequest::automatic;
  int threads = 0;           ///< 0 is one for each core that this process may use.
  std::optional<Simd> simd;  ///< By default, the fastest that the processor has.
  /// `auto` considers a GPU once candles times sets, for each CPU thread, reaches this.
  std::size_t least_gpu_work = 1'000'000'000;
  std::optional<double> gpu_start_seconds;  ///< What a Scheduler expects, if not its own estimate.
  double (*clock)() = nullptr;  ///< What `auto` measures rates with, in seconds. Null is real time.
  /// Moves to the CPU after any failure of a GPU, even one that was asked for by name.
  bool must_finish = false;
  Gpus* gpus = nullptr;  ///< Null means the GPUs that are installed.

  double seconds_now() const;
};

struct GpuChoice {
  Gpus* gpus;
  const StrategyModule* strategy;
  CudaCode code;
};

/// The back end that was chosen for a job.
struct Backend {
  std::string name;
  std::string detail;
  /// Why `auto` took nothing faster. It is empty if the back end was asked for by name.
  std::string fallback_reason;
  const Kernel* kernel = nullptr;
  int threads = 1;
  bool wanted_gpu = false;       ///< The job should have run on a GPU, and none could run it.
  std::optional<GpuChoice> gpu;  ///< If this is set, `kernel` is the scalar one.
  std::optional<Simd> draws_in;  ///< The lanes in which a scalar kernel's random paths are drawn.
  std::shared_ptr<Scheduler> scheduler;  ///< If this is set, GPUs may join the CPU.
};

/// The instruction sets that this processor can run, slowest first.
std::vector<Simd> usable_simd();

/// Chooses a back end for `sets` parameter sets of `candles` candles each. Throws
/// std::runtime_error, with the reason, if the back end that was asked for cannot run.
Backend choose_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                       std::size_t candles = 0);

/// A strategy's lanes share one candle, so on a CPU each path is drawn in lanes and traded alone.
Backend for_random_paths(Backend backend, const StrategyModule& strategy, const Compute& compute,
                         std::size_t sets);

bool auto_wants_a_gpu(const Compute& compute, std::size_t sets, std::size_t candles);

/// choose_backend() for `cuda`. It may compile the strategy, which `supervision` can stop.
Backend cuda_backend(const StrategyModule& strategy, const Compute& compute,
                     const Supervision& supervision);

/// The fastest CPU back end.
Backend cpu_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                    const std::string& why_no_gpu);

/// The fastest CPU back end, for a job that a GPU could not run.
Backend in_place_of_gpu(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                        const std::string& reason);

}  // namespace lockstep
