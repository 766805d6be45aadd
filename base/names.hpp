// The names that enumerations have in files, JSON and the journal.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {

/// Specialise as a std::array of names, in the order of the enumerators.
template <class Enum>
inline constexpr auto enum_names = nullptr;

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return enum_names<Enum>.at(static_cast<std::size_t>(value));
}

/// Throws an InputError that lists the names, when `name` is none of them.
template <class Enum>
Enum from_name(std::string_view name) {
  const auto& names = enum_names<Enum>;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names.at(index) == name) return static_cast<Enum>(index);
  }
  throw InputError("{} is not known; {}", excerpt(name),
                   suggest(name, {names.begin(), names.end()}));
}

}  // namespace lockstep
