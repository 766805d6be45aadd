// The loop on plain doubles, and the table of bundled strategies that gathers every back end.
#include <new>
#include <vector>

#include "kernels/backends/simd.hpp"
#include "kernels/module.hpp"

namespace lockstep {
namespace {

template <template <class> class S>
constexpr Stepper make_stepper() {
  using State = S<double>;
  return {.state_size = sizeof(State),
          .start =
              [](void* state, const double* params) {
                new (state) State(make_strategy<S, double>({.params = params, .sets = 1}));
              },
          .warmup =
              [](const double* params) {
                return static_cast<std::size_t>(
                    make_strategy<S, double>({.params = params, .sets = 1}).warmup());
              },
          .decide =
              [](void* state, const Candle& candle, const Position<double>& position) {
                Orders<double> orders;
                static_cast<State*>(state)->on_candle(candle, position, orders);
                drop_impossible(orders, position);
                return orders;
              },
          .resume =
              [](const Job& job, void* states, Book<double>* books, Account<double>& account,
                 TradeLog* log) {
                EquityStats<double> stats(job.terms.cash);
                Loop<S, double, false> loop(job, static_cast<State*>(states), books, account, log);
                loop.warm_up();
                loop.trade(stats, false);
              }};
}

template <template <class> class S>
StrategyModule make_module(std::size_t index) {
  return {.name = S<double>::name,
          .code_id = LOCKSTEP_CODE_ID,
          .params = S<double>::params,
          .stepper = make_stepper<S>(),
          .scalar = make_kernel<S, double>(),
          .portable = portable_kernels[index],
#ifdef LOCKSTEP_HAS_AVX2
          .avx2 = &avx2_kernels[index]};
#else
          .avx2 = nullptr};
#endif
}

template <template <class> class... Strategies>
std::vector<StrategyModule> make_modules(StrategyList<Strategies...> /*list*/) {
  std::size_t index = 0;
  return {make_module<Strategies>(index++)...};
}

}  // namespace

std::span<const StrategyModule> bundled_strategies() {
  static const std::vector<StrategyModule> modules = make_modules(BundledStrategies{});
  return modules;
}

}  // namespace lockstep
