// Strategies and series as a GPU keeps them between candles: word by word, interleaved with those
// of the warp's other threads.
#pragma once

#include "kernels/cuda/device/launch.hpp"
#include "kernels/loop/loop.hpp"

namespace lockstep::inline backtester {

using StateWord = unsigned long long;

/// A local copy of an interleaved object. The compiler drops the loads of words that nothing reads,
/// and the stores of those that nothing writes, but only where it unrolls the loops. The limit is
/// 8 KiB, because nvcc took too long to unroll 19.
template <class State>
class Gathered {
 public:
  static constexpr std::size_t words = words_of(sizeof(State));

  LOCKSTEP_FN static void scatter(const State& state, StateWord* first) {
    const Words made = words_in(state);
    for (std::size_t index = 0; index < words; ++index)
      first[index * warp_threads] = made.all[index];
  }

  LOCKSTEP_FN explicit Gathered(StateWord* first) : first_(first) {
    Words kept;
    LOCKSTEP_UNROLL(1024)
    for (std::size_t index = 0; index < words; ++index)
      kept.all[index] = first[index * warp_threads];
    __builtin_memcpy(bytes_, &kept, sizeof(State));
    // A kept strategy holds no values of its series. Saying so here spares the loads that would
    // otherwise show that they are unchanged.
    for_each_series(get(), TakeBack{});
    before_ = words_in(get());
  }

  LOCKSTEP_FN State& get() { return *__builtin_launder(reinterpret_cast<State*>(bytes_)); }

  LOCKSTEP_FN void store_changes() {
    const Words after = words_in(get());
    LOCKSTEP_UNROLL(1024)
    for (std::size_t index = 0; index < words; ++index) {
      if (after.all[index] != before_.all[index]) first_[index * warp_threads] = after.all[index];
    }
  }

 private:
  struct Words {
    alignas(State) alignas(StateWord) StateWord all[words];  // NOLINT(modernize-avoid-c-arrays)
  };

  LOCKSTEP_FN static Words words_in(const State& state) {
    Words copy{};
    __builtin_memcpy(&copy, &state, sizeof(State));
    return copy;
  }

  StateWord* first_;
  Words before_;
  alignas(Words) unsigned char bytes_[sizeof(State)];  // NOLINT(modernize-avoid-c-arrays)
};

/// The first word of a set's strategy for that pair.
template <class S>
LOCKSTEP_FN StateWord* strategy_words(const Launch& launch, std::size_t set, int pair) {
  return launch.strategies.interleaved<StateWord>(set, launch.layout.states) +
         pair * (Gathered<S>::words * warp_threads);
}

/// Calls a set's strategy with the values of its series, in one cell of the tile after another.
template <class S>
class TileCursor {
 public:
  LOCKSTEP_FN TileCursor(const Launch& launch, std::size_t set)
      : cell_(launch.shared.cells), cell_bytes_(launch.shared.cell_bytes) {
    Gathered<S> any(strategy_words<S>(launch, set, 0));
    for_each_series(any.get(), FetchPlaces{launch.shared.places + set, launch.sets, places_});
  }

  LOCKSTEP_FN void call(S& strategy, const Context& candle, const Position<double>& position,
                        LongShortOrders<double>& orders) const {
    for_each_series(strategy, GiveValues{cell_, places_});
    strategy.on_candle(candle, position, orders);
    for_each_series(strategy, TakeBack{});
  }
  LOCKSTEP_FN void move_on() { cell_ += cell_bytes_; }

 private:
  /// No SharedSeries is smaller. The compiler drops the places that none uses.
  static constexpr std::size_t least_series_bytes = 32;

  struct FetchPlaces {
    const unsigned* from;
    std::size_t sets;
    unsigned* to;

    template <class Series>
    LOCKSTEP_FN void operator()(const Series& /*series*/) {
      static_assert(sizeof(Series) >= least_series_bytes);
      *to++ = *from;
      from += sets;
    }
  };
  struct GiveValues {
    const std::byte* cell;
    const unsigned* place;

    template <class Series>
    LOCKSTEP_FN void operator()(Series& series) {
      series.give(*reinterpret_cast<const typename Series::Value*>(cell + *place++));
    }
  };

  const std::byte* cell_;
  std::size_t cell_bytes_;
  unsigned places_[sizeof(S) / least_series_bytes + 1];  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace lockstep::inline backtester
