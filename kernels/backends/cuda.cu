// The loop as CUDA kernels, one thread a parameter set. Nothing launches them: they are compiled so
// that whatever a GPU cannot run fails the build.
#include "kernels/block.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep {

template <class S>
__global__ void run_sets(Job job, const Block* blocks, std::size_t count) {
  const std::size_t set = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (set < count) run_portfolio<S, double>(job, blocks[set]);
}

template <template <class> class... Strategies>
constexpr auto make_device_kernels(StrategyList<Strategies...> /*list*/) {
  return std::array{&run_sets<Strategies<double>>...};
}

extern const auto device_kernels = make_device_kernels(BundledStrategies{});

}  // namespace lockstep
