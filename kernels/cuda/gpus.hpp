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

/// A GPU's result is not the CPU's.
struct BitsDiffer : DeviceError {
  using DeviceError::DeviceError;
};

/// Any thread may call it. Jobs take turns.
class Gpus {
 public:
  explicit Gpus(std::string driver_library);
  Gpus(const Gpus&) = delete;
  Gpus& operator=(const Gpus&) = delete;
  ~Gpus();

  /// Those of NVIDIA's driver.
  static Gpus& installed();

  struct Survey {
    std::vector<std::string> usable;  ///< Their names.
    std::string problem;              ///< Why the others, or all, are not.
  };

  /// The first call runs a small job on each GPU, and compares it with the CPU.
  Survey survey();

  /// Checks the winner and a sample of the others on the CPU. Throws Cancelled or a DeviceError.
  /// After one that is lasting, no GPU is usable.
  std::vector<Summary> run(const StrategyModule& strategy, const CudaCode& code, const Job& job,
                           const ParamSets& sets, const Supervision& supervision);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// For the bundled strategies' StrategyModule::open_cuda.
CudaCode bundled_cuda_code(const StrategyModule& strategy);

/// nvcc's, for users' strategies: those of equal bits, and this build's architectures. Empty in a
/// build without CUDA.
std::vector<std::string> nvcc_flags();

}  // namespace lockstep
