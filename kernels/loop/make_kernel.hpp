// Compiles a strategy's Kernel for one instruction set.
#pragma once

#include "kernels/loop/block.hpp"
#include "kernels/loop/progress.hpp"
#include "kernels/loop/series_kind.hpp"

namespace lockstep::inline backtester {

template <class S, class Real>
void list_series(const Block& block, Millis timeframe, const SeriesListener& listener) {
  if constexpr (lists_series<S>) {
    Setup<Real> setup(timeframe);
    S strategy = make_strategy<S>(block, setup);
    for_each_series(strategy, [&]<class Shared>(const Shared& series) {
      listener.hear(listener.self, series_kind<S, Shared, Real>,
                    reinterpret_cast<const double*>(&series.setting(0)), series.setting_count());
    });
  }
}

template <class Real>
std::size_t call_series(const Job& job, const SeriesCall& call) {
  return call.function(job, call);
}

template <class S, class Real>
void start_strategies(const Job& job, const Block& block) {
  Setup<Real> setup(job.timeframe, reinterpret_cast<Real*>(block.arena));
  setup.set_live(job.is_live);
  if constexpr (shares_series<S, Real>) note_given_series<S>(block, setup);
  for (int pair = 0; pair < job.pairs; ++pair) {
    Setup<Real> own = setup;
    construct<S>(static_cast<S*>(block.states) + pair, block, own);
    setup.continue_after(own);
  }
}

/// Calls the strategy for the candle at that place of the tile.
template <class S, class Real>
LOCKSTEP_FN void call_in_tile(S& strategy, const void* const* series, std::size_t place,
                              const Context& candle, const Position<Real>& position,
                              LongShortOrders<Real>& orders) {
  if constexpr (shares_series<S, Real>) {
    for_each_series(strategy, GivenValues{series, place});
    strategy.on_candle(candle, position, orders);
  } else {
    call_strategy(strategy, candle, position, orders);
  }
}

/// The lanes whose next candle, after `cell`, must be settled.
template <bool Flat, bool Shorts, class Real>
LOCKSTEP_FN Mask<Real> due_after(const OrderIntents<Real>& intents, const Position<Real>& position,
                                 const TileCell& cell, const Real& cash) {
  const MayFill<Real, Shorts> may_fill(intents, position);
  if constexpr (Flat) return may_fill.entry();
  const Mask<Real> due = may_fill.any_order({cell.next_low, cell.next_high});
  if constexpr (Shorts) return due || may_ruin(position, greater(cell.next_high, cell.close), cash);
  return due;
}

/// The position cannot change here, so the compiler lifts all that depends on it out of the loop.
/// If no lane holds one, `Flat`, it drops the exits too. `__restrict` lets it keep the strategy's
/// state in registers.
template <class S, class Real, bool Flat>
LOCKSTEP_OUT_OF_LINE void coast(void* __restrict state, const Job& __restrict job,
                                const Block& __restrict block, const Tile& __restrict tile,
                                Coast& __restrict run) {
  constexpr bool shorts = goes_short<S, Real>;
  const int pair = run.pair;
  S& strategy = static_cast<S*>(state)[pair];
  const Published<Real> published(block.ledger->positions, pair);
  const ExitCosts costs = exit_costs(job.terms);
  Position<Real> position{Flat ? published.flat() : published.held(shorts)};
  // In other jobs EquityCurve looks for close-outs, so no short is due for want of cash.
  const Real cash = shorts && job.is_one_plain_pair()
                        ? *reinterpret_cast<const Real*>(block.ledger->cash)
                        : Real(__builtin_inf());
  Real stop = published.read(Field::signed_stop);

  std::size_t place = tile.place(run.row, pair);
  const std::size_t last = tile.place(run.end - 1, pair);
  for (std::size_t row = tile.first + run.row;; ++row, ++place) {
    const std::size_t at = row * job.pairs;
    const Millis next_open = job.candles[at + job.pairs].time;
    position.now = static_cast<double>(close_of(job.candles[at].time, job.timeframe, next_open));
    LongShortOrders<Real> orders(position, costs, nullptr);
    call_in_tile(strategy, block.series, place, context_at<S>(job, row, at + pair, next_open),
                 position, orders);

    const OrderIntents<Real>& intents = orders.intents();
    if (Flat && !intents.may_enter) {
      if (place != last) [[likely]]
        continue;
      // With no lane due, nothing reads the pending orders.
      run.row = run.end;
      run.due = run.keeps_stop = 0;
      return;
    }
    const Mask<Real> due = due_after<Flat, shorts>(intents, position, tile.cells[place], cash);
    if (any_lane(due) || place == last) [[unlikely]] {
      PendingOrders<Real>& pending = static_cast<PendingOrders<Real>*>(block.pending)[pair];
      run.row = row + 1 - tile.first;
      run.due = lanes_of(due);
      if constexpr (Flat) {
        pending.take_while_flat(intents);
        run.keeps_stop = 0;
      } else {
        pending.take(intents, position.is_open());
        published[Field::signed_stop] = intents.signed_stop.value;
        run.keeps_stop = lanes_of(position.is_open() && intents.has_unusable_stop);
        if (run.keeps_stop != 0) pending.earlier_stop = stop;
      }
      return;
    }
    stop = intents.signed_stop.value;
  }
}

/// The `Machine` with which the loop goes through a tile row by row.
template <class S>
struct OnTile : OnCpu<S> {
  const Tile& tile;
  const void* const* series;

  template <class Real>
  LOCKSTEP_FN void on_candle(std::size_t row, int pair, const Context& candle,
                             const Position<Real>& position, LongShortOrders<Real>& orders) const {
    call_in_tile(this->strategies[pair], series, tile.place(row - tile.first, pair), candle,
                 position, orders);
  }
};

template <class S, class Real>
LOCKSTEP_OUT_OF_LINE void advance(const Job& job, const Block& block, const Tile& tile) {
  if (block.coasts || !tile.trades) {
    block.lane_code->coast_through(job, block, tile,
                                   {&coast<S, Real, true>, &coast<S, Real, false>});
    return;
  }
  // The tiles before and after this one may coast. That keeps what is due in the pending orders,
  // and trades the spare lanes too.
  const Ledger& ledger = *block.ledger;
  auto* const pending = static_cast<PendingOrders<Real>*>(block.pending);
  for (int pair = 0; pair < job.pairs; ++pair) ledger.due_in(pair).due = pending[pair].due;
  ledger.due_in(0).at_risk = ~LaneSet{0};
  Loop<OnTile<S>, Real, LoopKind::portfolio> loop(
      job, {{static_cast<S*>(block.states)}, tile, block.series}, ledger, lane_count<Real>);
  EquityStats<Real>& kept = static_cast<LaneProgress<Real>*>(block.progress)->stats;
  EquityStats<Real> stats = kept;
  loop.trade(tile.first, tile.first + tile.rows, stats, true);
  kept = stats;
  for (int pair = 0; pair < job.pairs; ++pair) pending[pair].due = ledger.due_in(pair).due;
}

template <class S, class Real>
constexpr Kernel make_kernel() {
  static_assert(alignof(S) <= pack_alignment && alignof(Real) <= pack_alignment);
  Kernel kernel{.lanes = lane_count<Real>,
                .state_size = sizeof(S),
                .goes_short = goes_short<S, Real>,
                .window_slots = &window_slots<S, Real>,
                .list_series = &list_series<S, Real>,
                .call_series = &call_series<Real>,
                .start = &start_strategies<S, Real>,
                .advance = &advance<S, Real>};
  if constexpr (lane_count<Real> > 1) kernel.simd = Real::InstructionSet::simd;
  return kernel;
}

}  // namespace lockstep::inline backtester
