// Runs a block of parameter sets through the candle loop, one set in each lane of `Real`.
#pragma once

#include <new>
#include <utility>

#include "kernels/loop/loop.hpp"
#include "kernels/module.hpp"

namespace lockstep {

/// Loads one parameter of each set into its lane. Spare lanes repeat the last set.
template <class Real>
LOCKSTEP_FN Real gather_param(const Block& block, std::size_t param, std::size_t params) {
  Real value = 0.0;
  for (int index = 0; index < lane_count<Real>; ++index) {
    const int set = index < block.sets ? index : block.sets - 1;
    set_lane(value, index, block.params[set * params + param]);
  }
  return value;
}

template <class S, class Real, std::size_t... Index>
LOCKSTEP_FN void construct(void* place, [[maybe_unused]] const Block& block, Setup<Real>& setup,
                           std::index_sequence<Index...> /*params*/) {
  if constexpr (constructs_from<S, Real, Setup<Real>&>) {
    new (place) S(setup, gather_param<Real>(block, Index, sizeof...(Index))...);
  } else {
    new (place) S(gather_param<Real>(block, Index, sizeof...(Index))...);
  }
}

/// This is not inlined, because a constructor runs once and is the larger part of a strategy's
/// code.
template <class S, class Real>
LOCKSTEP_OUT_OF_LINE void construct(void* place, const Block& block, Setup<Real>& setup) {
  construct<S>(place, block, setup, std::make_index_sequence<params_count<S>>{});
}

/// Returns a copy of the strategy whose address is never taken, so that it can stay in registers.
template <class S, class Real>
LOCKSTEP_FN S make_strategy(const Block& block, Setup<Real>& setup) {
  alignas(S) unsigned char bytes[sizeof(S)];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
  construct<S>(bytes, block, setup);
  return *__builtin_launder(reinterpret_cast<const S*>(bytes));
}

/// Measures how many window slots one pair's strategy takes, by building it with no arena.
template <class S, class Real>
LOCKSTEP_FN std::size_t window_slots(const Block& block, Millis timeframe) {
  Setup<Real> setup(timeframe, nullptr, block.windows);
  make_strategy<S>(block, setup);
  return setup.taken();
}

template <class Real, LoopKind Kind, class Machine>
LOCKSTEP_FN void run_and_summarise(const Job& job, const Block& block, const Machine& machine) {
  EquityStats<Real> stats(job.terms.cash);
  stats.daily_returns = block.daily_returns;
  Loop<Machine, Real, Kind> loop(job, machine, *block.ledger, block.sets);
  loop.warm_up();
  loop.trade(stats, true);

  for (int set = 0; set < block.sets; ++set) {
    const Account& account = block.ledger->accounts[set];
    block.summaries[set] = {.final_equity = lane(stats.equity, set),
                            .max_drawdown = lane(stats.max_drawdown, set),
                            .trades = account.trades,
                            .wins = account.wins,
                            .skipped_entries = account.skipped_entries,
                            .gross_profit = account.gross_profit,
                            .gross_loss = account.gross_loss,
                            .fees = account.fees,
                            .days = stats.days,
                            .daily_mean = lane(stats.daily_mean, set),
                            .daily_squared_deviations = lane(stats.daily_squared_deviations, set),
                            .daily_squared_losses = lane(stats.daily_squared_losses, set)};
  }
}

template <class S, class Real>
LOCKSTEP_FN void run_one_pair(const Job& job, const Block& block) {
  Setup<Real> setup(job.timeframe, reinterpret_cast<Real*>(block.arena));
  setup.set_live(job.is_live);
  S strategy = make_strategy<S>(block, setup);
  run_and_summarise<Real, LoopKind::one_pair>(job, block, OnCpu<S>{&strategy});
}

template <class S, class Real>
LOCKSTEP_FN void run_portfolio(const Job& job, const Block& block) {
  Setup<Real> setup(job.timeframe, reinterpret_cast<Real*>(block.arena));
  setup.set_live(job.is_live);
  S* const strategies = static_cast<S*>(block.states);
  for (int pair = 0; pair < job.pairs; ++pair) construct<S>(strategies + pair, block, setup);
  run_and_summarise<Real, LoopKind::portfolio>(job, block, OnCpu<S>{strategies});
}

template <class S, class Real>
constexpr Kernel make_kernel() {
  static_assert(alignof(S) <= pack_alignment && alignof(Real) <= pack_alignment);
  return {.lanes = lane_count<Real>,
          .state_size = sizeof(S),
          .window_slots = &window_slots<S, Real>,
          .one_pair = &run_one_pair<S, Real>,
          .portfolio = &run_portfolio<S, Real>};
}

}  // namespace lockstep
