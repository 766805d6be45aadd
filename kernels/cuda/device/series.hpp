// A GPU thread that computes one source of a shared series, for one pair, through a tile.
#pragma once

#include <new>

#include "kernels/cuda/device/gathered.hpp"
#include "kernels/loop/series_kind.hpp"

namespace lockstep::inline backtester {

/// `thread` counts from the series' first. With random paths, a source is a set.
template <class S, class Shared>
LOCKSTEP_OUT_OF_LINE void compute_source(const Launch& launch, const SeriesShare& share,
                                         std::size_t thread) {
  using Kind = typename Shared::Kind;
  const std::size_t source = thread % share.sources;
  const auto pair = static_cast<int>(thread / share.sources);
  auto* const words = share.memory.interleaved<StateWord>(thread, share.state);
  if (launch.starts) {
    double* const arena = share.memory.interleaved(thread, 0);
    for (std::size_t slot = 0; slot < share.state; ++slot) arena[slot * warp_threads] = undefined;
    WindowPlan windows = share.windows;
    Setup<double> setup(launch.job.timeframe, arena, &windows, warp_threads);
    setup.set_live(launch.job.is_live);
    alignas(Kind) unsigned char bytes[sizeof(Kind)];  // NOLINT(modernize-avoid-c-arrays)
    build_series<Shared>(bytes, setup, share.settings + source * share.setting_count,
                         share.setting_count);
    Gathered<Kind>::scatter(*__builtin_launder(reinterpret_cast<const Kind*>(bytes)), words);
  }

  const Job job = launch.job_of(source);
  const std::size_t row_bytes = job.pairs * launch.shared.cell_bytes;
  std::byte* value = launch.shared.cells + pair * launch.shared.cell_bytes + share.first_value +
                     source * sizeof(typename Shared::Value);
  Gathered<Kind> series(words);
  const std::size_t end = launch.end_row;
  for (std::size_t row = launch.first_row; row != end; ++row, value += row_bytes) {
    const std::size_t cell = row * job.pairs + pair;
    if (!exists(job.candles[cell])) continue;
    const Millis next_open = job.candles[(row + 1) * job.pairs].time;
    new (value) auto(Shared::Rules::next(series.get(), context_at<S>(job, row, cell, next_open)));
  }
  series.store_changes();
}

/// Visits a strategy's series, and computes the one that the thread belongs to.
template <class S>
struct SeriesThread {
  const Launch& launch;
  std::size_t thread;
  const SeriesShare* share = launch.shared.series;

  template <class Shared>
  LOCKSTEP_FN void operator()(const Shared& /*series*/) {
    const std::size_t first = share->first_thread;
    if (thread >= first && thread - first < share->sources * launch.job.pairs)
      compute_source<S, Shared>(launch, *share, thread - first);
    ++share;
  }

  /// Only the types of the series matter here, so any set's strategy will do.
  LOCKSTEP_FN void run() {
    Gathered<S> any(strategy_words<S>(launch, 0, 0));
    for_each_series(any.get(), *this);
  }
};

}  // namespace lockstep::inline backtester
