// Compiles one type of SharedSeries into the functions with which a sweep computes it apart from
// any strategy.
#pragma once

#include <new>
#include <utility>

#include "kernels/loop/loop.hpp"
#include "kernels/module.hpp"

namespace lockstep::inline backtester {

/// Converts to a Real and to nothing else.
template <class Real, std::size_t>
struct OnlyReal {
  template <class Type>
    requires std::is_same_v<Type, Real>
  operator Type() const;
};

/// Whether Reals fill all of `Value`, as the members of an aggregate do.
template <class Value, class Real>
consteval bool is_all_reals() {
  constexpr std::size_t size = sizeof(Value);
  constexpr std::size_t each = sizeof(Real);
  if constexpr (std::is_aggregate_v<Value> && size % each == 0) {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return requires { Value{OnlyReal<Real, Index>{}...}; };
    }(std::make_index_sequence<size / each>{});
  }
  return std::is_same_v<Value, Real>;
}

/// Builds the series from its settings, as [setting][lane], however many it was given.
template <class Shared, class Real, int Count = Shared::most_settings>
LOCKSTEP_FN void build_series(void* place, Setup<Real>& setup, const double* settings, int count) {
  using Rules = typename Shared::Rules;
  if (count != Count) {
    if constexpr (Count > 0) build_series<Shared, Real, Count - 1>(place, setup, settings, count);
    return;
  }
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    if constexpr (Rules::template built_from<Real, Count>) {
      new (place) auto(Rules::make(setup, reinterpret_cast<const Real*>(settings)[Index]...));
    } else if constexpr (Rules::template built_from<double, Count>) {
      new (place) auto(Rules::make(setup, settings[Index * lane_count<Real>]...));
    }
  }(std::make_index_sequence<Count>{});
}

template <class Shared, class Real>
std::size_t start_series(const Job& job, const SeriesCall& call) {
  using Kind = typename Shared::Kind;
  Setup<Real> setup(job.timeframe, reinterpret_cast<Real*>(call.arena), call.windows);
  setup.set_live(job.is_live);
  alignas(Kind) unsigned char measured[sizeof(Kind)];  // NOLINT(modernize-avoid-c-arrays)
  for (int pair = 0; pair < (call.states != nullptr ? job.pairs : 1); ++pair) {
    void* const place = call.states != nullptr ? static_cast<Kind*>(call.states) + pair
                                               : static_cast<void*>(measured);
    build_series<Shared>(place, setup, call.settings, call.setting_count);
  }
  return setup.taken();
}

/// One source's series for one pair.
template <class Shared>
struct SeriesRun {
  using Kind = typename Shared::Kind;

  LOCKSTEP_FN SeriesRun(void* states, void* all_values, const Tile& tile, int pair)
      : kept(static_cast<Kind*>(states) + pair),
        values(static_cast<typename Shared::Value*>(all_values) + tile.place(0, pair)),
        series(*kept) {}

  Kind* kept;
  typename Shared::Value* values;
  Kind series;  ///< A copy, which can stay in registers.
};

template <class S, class... Shared>
LOCKSTEP_FN void compute_runs(const Job job, const Tile& tile, int pair,
                              SeriesRun<Shared>&&... runs) {
  const std::size_t first = tile.first;
  const std::size_t rows = tile.rows;
  for (std::size_t index = 0; index != rows; ++index) {
    const std::size_t cell = (first + index) * job.pairs + pair;
    if (!exists(job.candles[cell])) continue;
    const Millis next_open = job.candles[cell + job.pairs - pair].time;
    const Context candle = context_at<S>(job, first + index, cell, next_open);
    (new (runs.values + index) auto(Shared::Rules::next(runs.series, candle)), ...);
  }
  (new (runs.kept) auto(runs.series), ...);
}

/// A small series spends its time waiting for its value of the candle before, so two take no longer
/// than one.
template <class Shared>
inline constexpr bool is_small_series =
    sizeof(typename Shared::Kind) <= 8 * sizeof(typename Shared::Value);

template <class S, class Shared>
std::size_t compute_series(const Job& job, const SeriesCall& call) {
  const Tile& tile = *call.tile;
  using Run = SeriesRun<Shared>;
  for (int pair = 0; pair < job.pairs; ++pair) {
    if constexpr (is_small_series<Shared>) {
      if (call.second_states != nullptr) {
        compute_runs<S>(job, tile, pair, Run(call.states, call.values, tile, pair),
                        Run(call.second_states, call.second_values, tile, pair));
        continue;
      }
    }
    compute_runs<S>(job, tile, pair, Run(call.states, call.values, tile, pair));
  }
  return 0;
}

template <class S, class Shared, class Real>
inline constexpr SeriesKind series_kind = [] {
  SeriesKind kind{.state_size = sizeof(typename Shared::Kind),
                  .value_size = sizeof(typename Shared::Value),
                  .is_all_reals = is_all_reals<typename Shared::Value, Real>(),
                  .is_small = is_small_series<Shared>,
                  .start = &start_series<Shared, Real>};
  if constexpr (lane_count<Real> > 1) kind.compute = &compute_series<S, Shared>;
  return kind;
}();

}  // namespace lockstep::inline backtester
