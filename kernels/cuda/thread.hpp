// One GPU thread's work: one parameter set through the candle loop. It also compiles for the host,
// where the tests run it.
#pragma once

#include "kernels/cuda/launch.hpp"
#include "kernels/execution/settle.hpp"
#include "kernels/loop/block.hpp"
#include "kernels/loop/loop.hpp"
#include "kernels/loop/progress.hpp"

namespace lockstep {

/// The part of the loop's `Machine` that both GPU forms share. OnCpu in loop/loop.hpp is the CPU's.
template <bool OnePair>
struct OnGpu {
  LOCKSTEP_FN static void settle(const Ledger& ledger, const Job& job, std::size_t row,
                                 bool liquidate) {
    lockstep::settle<OnePair>(ledger, job, row, liquidate);
  }
  LOCKSTEP_FN static void wait_for_neighbours() {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
  }
};

template <class S>
struct OnePairOnGpu : OnGpu<true> {
  using Strategy = S;
  static constexpr int spacing = 1;

  S* strategy;

  LOCKSTEP_FN void on_candle(std::size_t /*row*/, int /*pair*/, const Context& candle,
                             const Position<double>& position,
                             LongShortOrders<double>& orders) const {
    call_strategy(*strategy, candle, position, orders);
  }
};

/// The `Machine` for several pairs. A strategy's 8-byte words are interleaved with other threads',
/// so they are gathered for each call. The compiler drops the loads of words that the call does not
/// read, and the stores of those that it does not write.
template <class S>
struct PortfolioOnGpu : OnGpu<false> {
  using Strategy = S;
  using Word = unsigned long long;
  static constexpr int spacing = warp_threads;
  static constexpr std::size_t words = Layout::words_of(sizeof(S));

  struct Gathered {
    alignas(S) alignas(Word) Word all[words];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
  };

  Word* states;

  LOCKSTEP_FN Word& word(int pair, std::size_t index) const {
    return states[(pair * words + index) * spacing];
  }

  LOCKSTEP_FN void start(int pair, const Block& block, Setup<double>& setup) const {
    const S strategy = make_strategy<S>(block, setup);
    const Gathered made = words_in(strategy);
    for (std::size_t index = 0; index < words; ++index) word(pair, index) = made.all[index];
  }

  LOCKSTEP_FN void on_candle(std::size_t /*row*/, int pair, const Context& candle,
                             const Position<double>& position,
                             LongShortOrders<double>& orders) const {
    Gathered before;
    LOCKSTEP_UNROLL(256)
    for (std::size_t index = 0; index < words; ++index) before.all[index] = word(pair, index);
    alignas(S) unsigned char bytes[sizeof(S)];  // NOLINT(modernize-avoid-c-arrays)
    __builtin_memcpy(bytes, &before, sizeof(S));
    S& strategy = *__builtin_launder(reinterpret_cast<S*>(bytes));
    call_strategy(strategy, candle, position, orders);

    const Gathered after = words_in(strategy);
    LOCKSTEP_UNROLL(256)
    for (std::size_t index = 0; index < words; ++index) {
      if (after.all[index] != before.all[index]) word(pair, index) = after.all[index];
    }
  }

  LOCKSTEP_FN static Gathered words_in(const S& strategy) {
    Gathered gathered{};
    __builtin_memcpy(&gathered, &strategy, sizeof(S));
    return gathered;
  }
};

/// Finds one thread's share of the launch's memory, and runs its parameter set there.
template <class S>
class GpuThread {
 public:
  LOCKSTEP_FN GpuThread(const Launch& launch, std::size_t set)
      : launch_(launch),
        set_(set),
        turn_(set % warp_threads),
        warp_(launch.workspace + (set - turn_) * launch.layout.words) {
    for (std::size_t slot = 0; slot < launch.layout.positions; ++slot)
      *interleaved(slot) = undefined;
  }

  LOCKSTEP_FN void run_one_pair() const {
    PositionSlot position_slot;
    DueLanes due_lanes;
    double positions[Field::count];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
    WindowPlan windows = launch_.windows;
    Setup<double> setup(launch_.job.timeframe, interleaved(0), &windows, warp_threads);
    setup.set_live(launch_.job.is_live);
    S strategy = make_strategy<S>(block(), setup);
    run<LoopKind::one_pair>(launch_.job, OnePairOnGpu<S>{{}, &strategy}, &position_slot, &due_lanes,
                            positions);
  }

  LOCKSTEP_FN void run_portfolio() const {
    const Layout& layout = launch_.layout;
    const int pairs = launch_.job.pairs;
    using Word = typename PortfolioOnGpu<S>::Word;
    const PortfolioOnGpu<S> machine{{}, reinterpret_cast<Word*>(interleaved(layout.states))};
    WindowPlan windows = launch_.windows;
    for (int pair = 0; pair < pairs; ++pair) {
      Setup<double> setup(launch_.job.timeframe, interleaved(layout.positions / pairs * pair),
                          &windows, warp_threads);
      setup.set_live(launch_.job.is_live);
      machine.start(pair, block(), setup);
    }
    const Job job = layout.words == layout.path ? launch_.job : draw_path();
    run<LoopKind::portfolio>(job, machine, part<PositionSlot>(layout.slots) + turn_ * pairs,
                             part<DueLanes>(layout.due_lanes) + turn_,
                             interleaved(layout.positions));
  }

 private:
  template <class Element>
  LOCKSTEP_FN Element* part(std::size_t word) const {
    return reinterpret_cast<Element*>(warp_ + word * warp_threads);
  }
  LOCKSTEP_FN double* interleaved(std::size_t word) const { return part<double>(word) + turn_; }

  LOCKSTEP_OUT_OF_LINE Job draw_path() const {
    const Layout& layout = launch_.layout;
    double* const room = part<double>(layout.path) + turn_ * (layout.words - layout.path);
    return PathMaker<double>(launch_.job, set_, room).draw();
  }

  LOCKSTEP_FN Block block() const { return {launch_.params + set_ * params_count<S>, 1}; }

  template <LoopKind Kind, class Machine>
  LOCKSTEP_FN void run(const Job& job, const Machine& machine, PositionSlot* position_slots,
                       DueLanes* due_lanes,
                       double* positions) const {  // NOLINT(readability-non-const-parameter)
    Account account;
    double cash = 0;
    double equity = 0;
    const Ledger ledger{.lanes = 1,
                        .spacing = Machine::spacing,
                        .accounts = &account,
                        .slots = position_slots,
                        .due_lanes = due_lanes,
                        .cash = &cash,
                        .equity = &equity,
                        .positions = positions};
    ledger.clear(job);
    for (int pair = 0; pair < job.pairs; ++pair) position_slots[pair] = {};
    EquityStats<double> stats(job.terms.cash);
    Loop<Machine, double, Kind>(job, machine, ledger, 1).run(stats, true);
    launch_.summaries[set_] = summary_of(stats, account.totals, 0);
  }

  const Launch& launch_;
  std::size_t set_;
  std::size_t turn_;  ///< The thread's index within its warp.
  double* warp_;
};

/// A kernel's whole body. Threads beyond the last set do nothing.
template <class S, LoopKind Kind>
LOCKSTEP_FN void run_gpu_thread(const Launch& launch, unsigned block, unsigned thread) {
  const std::size_t set = std::size_t{block} * block_threads + thread;
  if (set >= launch.sets) return;
  if constexpr (Kind == LoopKind::one_pair) {
    GpuThread<S>(launch, set).run_one_pair();
  } else {
    GpuThread<S>(launch, set).run_portfolio();
  }
}

}  // namespace lockstep
