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

/// One source's series for one pair, and where its values go.
template <class Shared>
struct SeriesRun {
  typename Shared::Kind& series;
  typename Shared::Value* values;
};

template <class S, class... Shared>
LOCKSTEP_FN void compute_runs(const Job& job, const Tile& tile, int pair,
                              SeriesRun<Shared>... runs) {
  for (std::size_t index = 0; index != tile.rows; ++index) {
    const std::size_t row = tile.first + index;
    const std::size_t cell = row * job.pairs + pair;
    if (!exists(job.candles[cell])) continue;
    const Millis next_open = job.candles[cell + job.pairs - pair].time;
    (new (runs.values +
          index) auto(Shared::Rules::next(runs.series, context_at<S>(job, row, cell, next_open))),
     ...);
  }
}

template <class S, class Shared>
LOCKSTEP_OUT_OF_LINE void compute_one(typename Shared::Kind* __restrict series,
                                      typename Shared::Value* __restrict values,
                                      const Job& __restrict job, const Tile& __restrict tile,
                                      int pair) {
  compute_runs<S>(job, tile, pair, SeriesRun<Shared>{*series, values});
}

/// Such a series spends its time waiting for its value of the candle before, so two take no longer
/// than one.
template <class Shared>
inline constexpr bool fits_in_registers =
    sizeof(typename Shared::Kind) <= 8 * sizeof(typename Shared::Value);

template <class S, class Shared>
std::size_t compute_series(const Job& job, const SeriesCall& call) {
  using Kind = typename Shared::Kind;
  using Value = typename Shared::Value;
  const Tile tile = *call.tile;
  for (int pair = 0; pair < job.pairs; ++pair) {
    Kind* const series = static_cast<Kind*>(call.states) + pair;
    Value* const values = static_cast<Value*>(call.values) + tile.place(0, pair);
    if constexpr (fits_in_registers<Shared>) {
      if (call.second_states != nullptr) {
        Kind* const second = static_cast<Kind*>(call.second_states) + pair;
        // Copies can stay in registers. A large series is faster where it lies.
        Kind one = *series;
        Kind other = *second;
        compute_runs<S>(Job(job), tile, pair, SeriesRun<Shared>{one, values},
                        SeriesRun<Shared>{
                            other, static_cast<Value*>(call.second_values) + tile.place(0, pair)});
        new (series) auto(one);
        new (second) auto(other);
        continue;
      }
    }
    compute_one<S, Shared>(series, values, job, tile, pair);
  }
  return 0;
}

template <class S, class Shared, class Real>
inline constexpr SeriesKind series_kind = [] {
  SeriesKind kind{.state_size = sizeof(typename Shared::Kind),
                  .value_size = sizeof(typename Shared::Value),
                  .is_all_reals = is_all_reals<typename Shared::Value, Real>(),
                  .computes_two = fits_in_registers<Shared>,
                  .start = &start_series<Shared, Real>};
  if constexpr (lane_count<Real> > 1) kind.compute = &compute_series<S, Shared>;
  return kind;
}();

}  // namespace lockstep::inline backtester
