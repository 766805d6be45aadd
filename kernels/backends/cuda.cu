// The loop as CUDA kernels, one thread a parameter set. Nothing launches them: they are compiled so
// that whatever a GPU cannot run fails the build.
#include "kernels/block.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep {

template <template <class> class S, bool OnePair>
__global__ void run_sets(Job job, Block all) {
  const std::size_t set = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (set >= static_cast<std::size_t>(all.sets)) return;
  Block own{
      .params = all.params + set * param_count<S>, .sets = 1, .summaries = all.summaries + set};
  if constexpr (OnePair) {
    run_one_pair<S, double>(job, own);
  } else {
    own.workspace =
        static_cast<char*>(all.workspace) + set * job.pairs * workspace_per_pair<S, double>;
    run_portfolio<S, double>(job, own);
  }
}

template <template <class> class... Strategies>
constexpr auto make_device_kernels(StrategyList<Strategies...> /*list*/) {
  return std::array{&run_sets<Strategies, true>..., &run_sets<Strategies, false>...};
}

extern const auto device_kernels = make_device_kernels(BundledStrategies{});

}  // namespace lockstep
