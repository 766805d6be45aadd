// Compiles a strategy's type into the tables of functions of module.hpp.
#pragma once

#include "kernels/loop/make_kernel.hpp"

namespace lockstep::inline backtester {

template <class S>
constexpr Stepper make_stepper() {
  return {.start =
              [](void* state, double* arena, const double* params, Millis timeframe, bool is_live) {
                Setup<double> setup(timeframe, arena);
                setup.set_live(is_live);
                construct<S>(state, {.params = params, .sets = 1}, setup);
              },
          .warmup =
              [](const double* params, Millis timeframe) {
                constexpr double most = 1e9;
                Setup<double> setup(timeframe);
                const double candles =
                    make_strategy<S>({.params = params, .sets = 1}, setup).warmup();
                return static_cast<std::size_t>(lesser(greater(candles, 0), most));
              },
          .decide =
              [](void* state, const Context& candle, const Position<double>& position,
                 const ExitCosts& costs) {
                LongShortOrders<double> orders(position, costs, nullptr);
                call_strategy(*static_cast<S*>(state), candle, position, orders);
                return decision_of(orders.intents());
              },
          .run =
              [](const Job& job, void* states, const Ledger& ledger, const Recording& recording,
                 bool liquidate) {
                EquityStats<double> stats(*ledger.equity);
                Loop<OnCpu<S>, double, LoopKind::recording> loop(job, {static_cast<S*>(states)},
                                                                 ledger, 1, recording);
                loop.run(stats, liquidate);
                *ledger.equity = stats.equity;
              }};
}

/// Describes a strategy, leaving out its SIMD kernels. `S` is the strategy on doubles.
template <class S>
constexpr StrategyModule make_module(std::string_view code_id) {
  StrategyModule module{.name = S::name,
                        .code_id = code_id,
                        .params = params_of<S>,
                        .tags = tags_of<S>,
                        .traces = traces_of<S>,
                        .other_pairs = other_pairs_of<S>,
                        .columns = columns_of<S>,
                        .goes_short = goes_short<S, double>,
                        .stepper = make_stepper<S>(),
                        .scalar = make_kernel<S, double>()};
  if constexpr (requires { S::about; }) module.about = S::about;
  if constexpr (requires { CandleRequirements{S::requirements}; })
    module.requirements = S::requirements;
  return module;
}

}  // namespace lockstep::inline backtester
