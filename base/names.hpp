// The names that enumerations have in files, JSON and the journal.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {

/// Defines an `enum class` whose enumerators are also its names. Users' files hold those names, so
/// renaming an enumerator changes a format.
#define LOCKSTEP_NAMED_ENUM(Name, ...)                           \
  BOOST_DEFINE_FIXED_ENUM_CLASS(Name, std::uint8_t, __VA_ARGS__) \
  static_assert(true)

template <template <class...> class List, class... Enumerators>
constexpr std::array<const char*, sizeof...(Enumerators)> names_in(List<Enumerators...> /*list*/) {
  return {Enumerators::name...};
}

/// An enumeration's names, in the order of its enumerators. Specialise it where a name cannot be an
/// identifier, such as "auto".
template <class Enum>
inline constexpr auto enum_names = names_in(boost::describe::describe_enumerators<Enum>{});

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
