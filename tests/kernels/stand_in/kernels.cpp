// The kernels' bodies, compiled for the host under the names that nvcc gives them.
#include "kernels/cuda/thread.hpp"
#include "kernels/stand_in/machine.hpp"
#include "strategies/restless.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep::stand_in {
namespace {

using Kernels = std::map<std::string, HostKernel>;

template <class S, LoopKind Kind>
void body(const Launch& launch, unsigned block, unsigned thread) {
  run_gpu_thread<S, Kind>(launch, block, thread);
}

template <class S>
void add(Kernels& kernels, const std::string& name) {
  kernels["lockstep_" + name + "_one_pair"] = {body<S, LoopKind::one_pair>, params_count<S>};
  kernels["lockstep_" + name + "_portfolio"] = {body<S, LoopKind::portfolio>, params_count<S>};
}

template <template <class> class... Strategies>
Kernels make_kernels(StrategyList<Strategies...> /*list*/) {
  Kernels kernels;
  (add<Strategies<double>>(kernels, Strategies<double>::name), ...);
  // The stand-in cannot run device code, so it takes every user's strategy for this one.
  add<Restless<double>>(kernels, "user");
  return kernels;
}

}  // namespace

const HostKernel* find_kernel(const std::string& name) {
  static const Kernels kernels = make_kernels(BundledStrategies{});
  const auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : &found->second;
}

}  // namespace lockstep::stand_in
