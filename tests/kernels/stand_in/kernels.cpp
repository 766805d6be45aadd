// The kernels' bodies, compiled for the host under the names that nvcc gives them.
#include "../../../bench/compare/strategies/typical.hpp"
#include "kernels/cuda/device/thread.hpp"
#include "kernels/stand_in/machine.hpp"
#include "strategies/restless.hpp"
#include "strategies/wayward.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep::stand_in {
namespace {

using Kernels = std::map<std::string, HostKernel>;

template <class S, GpuKernel Kind>
void body(const Launch& launch, unsigned block, unsigned thread) {
  run_gpu_thread<S, Kind>(launch, block, thread);
}

template <class S, GpuKernel Kind>
constexpr HostKernel host_kernel{body<S, Kind>, Kind, params_count<S>};

template <class S>
void add(Kernels& kernels, const std::string& name) {
  kernels["lockstep_" + name + "_start"] = host_kernel<S, GpuKernel::start>;
  kernels["lockstep_" + name + "_series"] = host_kernel<S, GpuKernel::series>;
  kernels["lockstep_" + name + "_one_pair"] = host_kernel<S, GpuKernel::one_pair>;
  kernels["lockstep_" + name + "_portfolio"] = host_kernel<S, GpuKernel::portfolio>;
}

template <template <class> class... Strategies>
Kernels make_kernels(StrategyList<Strategies...> /*list*/) {
  Kernels kernels;
  (add<Strategies<double>>(kernels, Strategies<double>::name), ...);
  // The stand-in cannot run device code, so it takes every user's strategy for this one.
  add<Restless<double>>(kernels, "user");
  add<Wayward<double>>(kernels, "wayward");
  add<Typical<double>>(kernels, "typical");
  return kernels;
}

}  // namespace

const HostKernel* find_kernel(const std::string& name) {
  static const Kernels kernels = make_kernels(BundledStrategies{});
  const auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : &found->second;
}

}  // namespace lockstep::stand_in
