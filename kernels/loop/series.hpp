// Calls a strategy with the values of the shared series that it lists.
#pragma once

#include "kernels/loop/traits.hpp"

namespace lockstep::inline backtester {

/// What a strategy's list_shared() is called with. It passes each series to `visit` in turn.
template <class Visit>
struct SeriesList {
  Visit& visit;

  template <class... Series>
  LOCKSTEP_FN void operator()(Series&... series) const {
    static_assert((requires { series.take_back(); } && ...),
                  "list_shared must not be const, and may list only members that are SharedSeries");
    (visit(series), ...);
  }
};

struct TakeBack {
  template <class Series>
  LOCKSTEP_FN void operator()(Series& series) const {
    series.take_back();
  }
};

template <class Owner, class Function>
Owner* owner_of(Function Owner::* member);

/// A list that is inherited does not count, because the derived strategy may give its base other
/// candles than the traded ones.
template <class S>
inline constexpr bool lists_series = requires {
  requires std::is_same_v<decltype(owner_of(&S::template list_shared<SeriesList<TakeBack>>)), S*>;
};

template <class S, class Visit>
LOCKSTEP_FN void for_each_series([[maybe_unused]] S& strategy, [[maybe_unused]] Visit&& visit) {
  if constexpr (lists_series<S>) {
    const SeriesList<std::remove_reference_t<Visit>> list{visit};
    strategy.list_shared(list);
  }
}

/// Lets each series compute its own value, as it does outside a sweep.
struct OwnValues {
  const Context& candle;

  template <class Series>
  LOCKSTEP_FN void operator()(Series& series) const {
    series.give(series.compute(candle));
  }
};

/// Hands out values that were computed beforehand. `place` is the candle's in each array.
struct GivenValues {
  const void* const* arrays;
  std::size_t place;

  template <class Series>
  LOCKSTEP_FN void operator()(Series& series) {
    series.give(static_cast<const typename Series::Value*>(*arrays++)[place]);
  }
};

/// Collects the series' numbers for Setup::set_given_series().
struct ListedNumbers {
  unsigned long long bits = 0;

  template <class Series>
  LOCKSTEP_FN void operator()(const Series& series) {
    if (series.number() >= 0) bits |= 1ULL << series.number();
  }
};

/// Calls the strategy after each of its listed series has computed its own value. The search for
/// mistakes gives a `Before` and an `After` that also check each series.
template <class Before = OwnValues, class After = TakeBack, class S, class Real>
LOCKSTEP_FN void call_strategy(S& strategy, const Context& candle, const Position<Real>& position,
                               LongShortOrders<Real>& orders) {
  for_each_series(strategy, Before{candle});
  strategy.on_candle(candle, position, orders);
  for_each_series(strategy, After{});
}

}  // namespace lockstep::inline backtester
