// The choice between back ends, with the reason for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

class Gpus;

enum class BackendRequest : std::uint8_t { automatic, scalar, simd, cuda };

struct Compute {
  BackendRequest backend = BackendRequest::automatic;
  int threads = 0;           ///< 0 is one for each core that this process may use.
  std::optional<Simd> simd;  ///< By default, the fastest that the processor has.
  /// Candles times sets for each thread, from which `auto` takes a GPU. Starting one takes about as
  /// long as a core needs for so many.
  std::size_t least_gpu_work = 1'000'000'000;
  /// Moves to the CPU after any failure of a GPU, even one that was asked for by name.
  bool must_finish = false;
  Gpus* gpus = nullptr;  ///< By default, those that are installed.
};

struct GpuChoice {
  Gpus* gpus;
  const StrategyModule* strategy;
  CudaCode code;
};

struct Backend {
  std::string name;
  std::string detail;
  std::string
      fallback_reason;  ///< Why `auto` took nothing faster. Empty for one asked for by name.
  const Kernel* kernel = nullptr;
  int threads = 1;
  bool wanted_gpu = false;       ///< The job was for a GPU, and none could do it.
  std::optional<GpuChoice> gpu;  ///< With it, `kernel` is the scalar one.
};

/// Those that this processor can run, slowest first.
std::vector<Simd> usable_simd();

/// Chooses for a job of `sets` parameter sets, each on so many candles. Throws std::runtime_error,
/// with the reason, when the back end asked for cannot run.
Backend choose_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                       std::size_t candles = 0);

/// For a job on random paths: scalar in place of SIMD, unless that was asked for by name.
Backend without_lanes(Backend backend, const StrategyModule& strategy, const Compute& compute,
                      std::size_t sets);

/// The fastest on the CPU, for a job that a GPU could not do.
Backend in_place_of_gpu(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                        const std::string& reason);

}  // namespace lockstep
