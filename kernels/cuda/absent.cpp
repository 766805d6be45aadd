// Replaces the other sources of this folder in a build without the CUDA Toolkit.
#include "kernels/cuda/gpus.hpp"

namespace lockstep {
namespace {
constexpr const char* why_absent = "this Lockstep was built without the CUDA Toolkit";
}

struct Gpus::State {
  Survey survey{.problem = why_absent};
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): as declared
Gpus::Gpus(std::string /*driver_library*/) : state_(std::make_unique<State>()) {}
Gpus::~Gpus() = default;

Gpus& Gpus::installed() {
  static Gpus none("");
  return none;
}

Gpus::Survey Gpus::survey() { return state_->survey; }

std::vector<Summary> Gpus::run(const StrategyModule& /*strategy*/, const CudaCode& /*code*/,
                               const Job& /*job*/, const ParamSets& /*sets*/,
                               const Supervision& /*supervision*/) {
  throw DeviceError(state_->survey.problem);
}

std::unique_ptr<SetsInMemory> Gpus::keep(const GpuChoice& /*choice*/, const Job& /*job*/,
                                         const ParamSets& /*sets*/) {
  throw DeviceError(state_->survey.problem);
}

std::size_t Gpus::bytes_to_keep(const StrategyModule& /*strategy*/, const Job& /*job*/,
                                const ParamSets& /*sets*/) {
  throw DeviceError(why_absent);
}

CudaCode bundled_cuda_code(const StrategyModule& /*strategy*/, const Supervision& /*supervision*/) {
  throw DeviceError(why_absent);
}

std::vector<std::string> nvcc_flags() { return {}; }

}  // namespace lockstep
