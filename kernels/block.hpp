// Runs one block of parameter sets through the loop: as many as Real has lanes.
#pragma once

#include <new>
#include <utility>

#include "kernels/loop.hpp"
#include "kernels/module.hpp"

namespace lockstep {

/// Spare lanes repeat the last set.
template <class Real>
LOCKSTEP_FN Real gather_param(const Block& block, std::size_t param, std::size_t params) {
  Real value = 0.0;
  for (int index = 0; index < lane_count<Real>; ++index) {
    const int set = index < block.sets ? index : block.sets - 1;
    set_lane(value, index, block.params[set * params + param]);
  }
  return value;
}

template <template <class> class S, class Real, std::size_t... Index>
LOCKSTEP_FN S<Real> make_strategy(const Block& block, std::index_sequence<Index...> /*params*/) {
  return S<Real>(gather_param<Real>(block, Index, sizeof...(Index))...);
}

template <template <class> class S, class Real>
LOCKSTEP_FN S<Real> make_strategy(const Block& block) {
  return make_strategy<S, Real>(block, std::make_index_sequence<param_count<S>>{});
}

template <template <class> class S, class Real, bool OnePair>
LOCKSTEP_FN void run_and_summarise(const Job& job, const Block& block, S<Real>* strategies,
                                   Book<Real>* books) {
  Account<Real> account(job.terms.cash);
  EquityStats<Real> stats(job.terms.cash);
  Loop<S, Real, OnePair> loop(job, strategies, books, account, block.log);
  loop.warm_up();
  loop.trade(stats, true);

  for (int set = 0; set < block.sets; ++set) {
    block.summaries[set] = {.final_equity = lane(stats.equity, set),
                            .max_drawdown = lane(stats.max_drawdown, set),
                            .trades = lane(account.trades, set),
                            .wins = lane(account.wins, set),
                            .skipped_entries = lane(account.skipped_entries, set),
                            .gross_profit = lane(account.gross_profit, set),
                            .gross_loss = lane(account.gross_loss, set),
                            .fees = lane(account.fees, set),
                            .days = stats.days,
                            .daily_mean = lane(stats.daily_mean, set),
                            .daily_squared_deviations = lane(stats.daily_squared_deviations, set),
                            .daily_squared_losses = lane(stats.daily_squared_losses, set)};
  }
}

template <template <class> class S, class Real>
LOCKSTEP_FN void run_one_pair(const Job& job, const Block& block) {
  S<Real> strategy = make_strategy<S, Real>(block);
  Book<Real> book;
  run_and_summarise<S, Real, true>(job, block, &strategy, &book);
}

template <template <class> class S, class Real>
LOCKSTEP_FN void run_portfolio(const Job& job, const Block& block) {
  auto* books = static_cast<Book<Real>*>(block.workspace);
  auto* strategies = reinterpret_cast<S<Real>*>(books + job.pairs);
  for (int pair = 0; pair < job.pairs; ++pair) {
    new (books + pair) Book<Real>;
    new (strategies + pair) S<Real>(make_strategy<S, Real>(block));
  }
  run_and_summarise<S, Real, false>(job, block, strategies, books);
}

template <template <class> class S, class Real>
inline constexpr std::size_t workspace_per_pair = sizeof(Book<Real>) + sizeof(S<Real>);

template <template <class> class S, class Real>
  requires Strategy<S>
constexpr Kernel make_kernel() {
  static_assert(alignof(S<Real>) <= alignof(Book<Real>));
  static_assert(alignof(Book<Real>) <= workspace_alignment);
  // The job is passed by value, so the compiler knows that no store in the loop can change it.
  return {.lanes = lane_count<Real>,
          .workspace_per_pair = workspace_per_pair<S, Real>,
          .one_pair = [](Job job, Block block) { run_one_pair<S, Real>(job, block); },
          .portfolio = [](Job job, Block block) { run_portfolio<S, Real>(job, block); }};
}

}  // namespace lockstep
