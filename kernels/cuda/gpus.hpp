// This machine's GPUs, as one back end. Nothing touches the driver until they are asked for.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/run.hpp"

namespace lockstep {

struct DeviceError : std::runtime_error {
  explicit DeviceError(const std::string& what, bool is_lasting = true)
      : std::runtime_error(what), lasting(is_lasting) {}

  bool lasting;  ///< False when another job may yet succeed, as after a lack of memory.
};

/// Thrown when a GPU's result differs from the CPU's.
struct BitsDiffer : DeviceError {
  using DeviceError::DeviceError;
};

/// What RunningSets runs on, and explains.
class SetsInMemory {
 public:
  SetsInMemory() = default;
  SetsInMemory(const SetsInMemory&) = delete;
  SetsInMemory& operator=(const SetsInMemory&) = delete;
  virtual ~SetsInMemory() = default;

  virtual void advance(const Job& job, const Supervision& supervision) = 0;
  virtual std::vector<Summary> summaries(const Job& job) = 0;
};

/// Runs jobs on all usable GPUs. Any thread may call it, and jobs run one at a time.
class Gpus {
 public:
  explicit Gpus(std::string driver_library);
  Gpus(const Gpus&) = delete;
  Gpus& operator=(const Gpus&) = delete;
  ~Gpus();

  /// The GPUs that the installed NVIDIA driver offers.
  static Gpus& installed();

  struct Survey {
    std::vector<std::string> usable;  ///< The names of the GPUs that work.
    std::string problem;              ///< Why any others cannot be used.
  };

  /// Finds the usable GPUs. The first call runs a small job on each, and compares it with the CPU.
  Survey survey();

  /// Runs the sets, and checks the winner and a sample of the others on the CPU. Throws Cancelled
  /// or a DeviceError. After a lasting DeviceError, no GPU is used again.
  std::vector<Summary> run(const StrategyModule& strategy, const CudaCode& code, const Job& job,
                           const ParamSets& sets, const Supervision& supervision);

  /// Builds the sets, of which there must be some, on the first GPU. The result must not outlive
  /// this object. Each of its calls takes its turn with the jobs, and fails as they do.
  std::unique_ptr<SetsInMemory> keep(const GpuChoice& choice, const Job& job,
                                     const ParamSets& sets);
  /// The memory that keep() takes, on the GPU and on the host together, apart from the candles.
  static std::size_t bytes_to_keep(const StrategyModule& strategy, const Job& job,
                                   const ParamSets& sets);

 private:
  class Kept;
  struct State;
  std::unique_ptr<State> state_;
};

/// Implements StrategyModule::open_cuda for the bundled strategies.
CudaCode bundled_cuda_code(const StrategyModule& strategy, const Supervision& supervision);

/// The flags with which nvcc compiles users' strategies: those that keep results equal to the
/// CPU's, and this build's architectures. It is empty in a build without CUDA.
std::vector<std::string> nvcc_flags();

}  // namespace lockstep
