#pragma once

#include <type_traits>
#include <utility>

#include "strategy/context.hpp"
#include "strategy/setup.hpp"

namespace lockstep {

/// The most numbers that the constructor of a shared series may take.
inline constexpr int most_series_settings = 12;

/// How a series is built and called. SharedSeries explains the arguments.
template <class Real, class Series, double Candle::* Input>
struct SeriesRules {
  template <class Number, std::size_t>
  using One = const Number&;

  template <class Number, std::size_t... Index>
  static constexpr bool takes(std::index_sequence<Index...> /*settings*/) {
    return std::is_constructible_v<Series, One<Number, Index>...> ||
           std::is_constructible_v<Series, Setup<Number>&, One<Number, Index>...>;
  }
  template <class Number, int Count>
  static constexpr bool built_from = takes<Number>(std::make_index_sequence<Count>{});

  template <int Count = most_series_settings>
  static constexpr int most_settings() {
    if constexpr (Count == 0 || built_from<Real, Count> || built_from<double, Count>) {
      return Count;
    } else {
      return most_settings<Count - 1>();
    }
  }

  /// A sweep keeps the settings as Reals, and must be able to build the series from those.
  template <class... Settings>
  LOCKSTEP_FN static constexpr int count() {
    constexpr int given = sizeof...(Settings);
    constexpr bool are_plain = (std::is_arithmetic_v<Settings> && ...);
    static_assert(given <= most_series_settings &&
                      (built_from<Real, given> || (are_plain && built_from<double, given>)),
                  "the constructor of a shared series must take up to 12 numbers, after a Setup if "
                  "it needs one, and they must be all Real or all double");
    return given;
  }

  template <class... Settings>
  LOCKSTEP_FN static Series make(Setup<Real>& setup, const Settings&... settings) {
    if constexpr (std::is_constructible_v<Series, Setup<double>&, const Settings&...> &&
                  !std::is_constructible_v<Series, Setup<Real>&, const Settings&...>) {
      return setup.template make_shared<Series>(settings...);
    } else {
      return setup.template make<Series>(settings...);
    }
  }

  template <class AnyCandle>
  LOCKSTEP_FN static auto next(Series& series, const AnyCandle& candle) {
    if constexpr (Input == nullptr) {
      return series(candle);
    } else {
      return series(candle.*Input);
    }
  }
};

/// An indicator, or a struct of several, that depends only on the candles and on the numbers that
/// it is built from, its settings. A sweep computes it once for all sets whose settings are equal.
/// The results are the same without that. See "Computing once what sets share" in
/// docs/strategies.md.
///
/// `Series` is called with the candle, or with the candle's `Input` if one is named.
template <class Real, class Series, double Candle::* Input = nullptr>
class SharedSeries {
 public:
  using Rules = SeriesRules<Real, Series, Input>;
  using Kind = Series;
  using Value = decltype(Rules::next(std::declval<Series&>(), std::declval<const Context&>()));
  static constexpr int most_settings = Rules::most_settings();

  template <class... Settings>
  LOCKSTEP_FN explicit SharedSeries(Setup<Real>& setup, const Settings&... settings)
      : number_(setup.number_series()),
        count_(Rules::template count<Settings...>()),
        settings_{Real(settings)...},
        series_(make(setup, setup.is_given(number_), settings...)) {}

  /// For a series that has no windows.
  template <class... Settings>
    requires(std::is_convertible_v<Settings, Real> && ...)
  LOCKSTEP_FN explicit SharedSeries(const Settings&... settings)
      : count_(Rules::template count<Settings...>()),
        settings_{Real(settings)...},
        series_(without_setup(settings...)) {}

  /// The value at this candle. A series that list_shared() names has seen every traded candle,
  /// however often it is called, and must be called with no other. One that is not listed is
  /// computed by this call, as a plain indicator is.
  template <class AnyCandle>
  LOCKSTEP_FN const Value& operator()(const AnyCandle& candle) {
    return is_given_ ? *given_ : compute(candle);
  }
  /// The value of a series that list_shared() is known to name. It compiles to less code than a
  /// call.
  LOCKSTEP_FN const Value& value() const { return *given_; }

  LOCKSTEP_FN Real warmup() const { return series_.warmup(); }
  /// Only what follows from the settings may be read here, since a sweep never calls this copy.
  LOCKSTEP_FN const Series& as_built() const { return series_; }

  // The members below are for the candle loop.

  template <class AnyCandle>
  LOCKSTEP_FN const Value& compute(const AnyCandle& candle) {
    own_ = Rules::next(series_, candle);
    return own_;
  }
  LOCKSTEP_FN void give(const Value& value) {
    given_ = &value;
    is_given_ = true;
  }
  /// A saved state must hold no address.
  LOCKSTEP_FN void take_back() {
    given_ = nullptr;
    is_given_ = false;
  }

  LOCKSTEP_FN bool is_given() const { return is_given_; }
  LOCKSTEP_FN int number() const { return number_; }
  LOCKSTEP_FN int setting_count() const { return count_; }
  LOCKSTEP_FN const Real& setting(int index) const { return settings_[index]; }

 private:
  template <class... Settings>
  LOCKSTEP_FN static Series without_setup(const Settings&... settings) {
    static_assert(
        requires { Series(settings...); },
        "a shared series with windows needs the strategy's Setup before its settings, as "
        "in average(setup, period)");
    return Series(settings...);
  }

  template <class... Settings>
  LOCKSTEP_FN static Series make(Setup<Real>& setup, bool is_given, const Settings&... settings) {
    Setup<Real> own = setup.for_series(is_given);
    const Series series = Rules::make(own, settings...);
    if (!is_given) setup.continue_after(own);
    return series;
  }

  int number_ = -1;  ///< See Setup::number_series().
  int count_;
  const Value* given_ = nullptr;
  /// The compiler sees through a flag sooner than through a null pointer, and drops compute().
  bool is_given_ = false;
  Real settings_[most_settings > 0 ? most_settings : 1];  // NOLINT(modernize-avoid-c-arrays)
  Series series_;
  Value own_{};
};

}  // namespace lockstep
