// A strategy's parameters. Each reaches its constructor as a Real, whatever its kind.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "strategy/names.hpp"

namespace lockstep {

/// What a search does with a parameter for which the user names no values.
struct SearchRange {
  bool is_given = false;  ///< If false, the parameter's whole range is searched.
  double low = 0;
  double high = 0;
  int decimals = -1;  ///< Values are rounded to so many. If negative, the search decides.
};

/// A strategy's parameter, with its default and the inclusive range that users may choose from.
struct Param {
  const char* name;
  double initial;
  double min;
  double max;
  bool whole;
  bool is_bool = false;
  /// For a choice, the names of the values from 0 to `max`. Otherwise null.
  const char* const* choices = nullptr;
  const char* group = "";   ///< Lets a search name several parameters at once, such as "roi".
  bool is_searched = true;  ///< Whether a search that names no parameters varies this one.
  SearchRange search = {};

  constexpr Param in_group(const char* its_group) const {
    Param changed = *this;
    changed.group = its_group;
    return changed;
  }
  constexpr Param searched_within(double low, double high, int decimals = -1) const {
    Param changed = *this;
    changed.search = {true, low, high, decimals};
    return changed;
  }
  constexpr Param searched_on_request() const {
    Param changed = *this;
    changed.is_searched = false;
    return changed;
  }
};

constexpr Param int_param(const char* name, int initial, int min, int max) {
  return {name, static_cast<double>(initial), static_cast<double>(min), static_cast<double>(max),
          true};
}

constexpr Param float_param(const char* name, double initial, double min, double max) {
  return {name, initial, min, max, false};
}

/// A switch. The strategy receives 1 for true and 0 for false.
constexpr Param bool_param(const char* name, bool initial) {
  return {.name = name,
          .initial = initial ? 1.0 : 0.0,
          .min = 0,
          .max = 1,
          .whole = true,
          .is_bool = true};
}

/// The values of a choice_param(). `kinds["ema"]` is the number that stands for that choice.
template <std::size_t Count>
struct ChoiceNames {
  std::array<const char*, Count> all;

  consteval double operator[](std::string_view name) const {
    return Names<Tag, Count>{all}[name].index;
  }
};

constexpr auto choice_names(const auto&... names) {
  return ChoiceNames<sizeof...(names)>{{names...}};
}

/// One of several named values. `choices` must be a static member of the strategy.
template <std::size_t Count>
consteval Param choice_param(const char* name, std::string_view initial,
                             const ChoiceNames<Count>& choices) {
  return {.name = name,
          .initial = choices[initial],
          .min = 0,
          .max = Count - 1,
          .whole = true,
          .choices = choices.all.data()};
}

}  // namespace lockstep
