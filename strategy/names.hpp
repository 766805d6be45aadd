// Lists of names that a strategy declares, and looks up while it is compiled:
//   static constexpr auto tags = tag_names("dip", "breakout");   ...   tags["dip"]
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace lockstep {

struct Tag {
  int index = -1;  ///< -1 is no tag.
};
struct Trace {
  int index;
};
struct OtherPair {
  int index;
};
struct Column {
  int index;
};

/// Never defined: the compiler names it when a lookup fails.
void this_name_is_not_in_its_list();

template <class Kind, std::size_t Count>
struct Names {
  std::array<const char*, Count> all;

  consteval Kind operator[](std::string_view name) const {
    for (std::size_t index = 0; index < Count; ++index) {
      if (name == all[index]) return {static_cast<int>(index)};
    }
    this_name_is_not_in_its_list();
    return {};
  }
};

constexpr auto tag_names(const auto&... names) { return Names<Tag, sizeof...(names)>{{names...}}; }
constexpr auto trace_names(const auto&... names) {
  return Names<Trace, sizeof...(names)>{{names...}};
}
constexpr auto pair_names(const auto&... names) {
  return Names<OtherPair, sizeof...(names)>{{names...}};
}
constexpr auto column_names(const auto&... names) {
  return Names<Column, sizeof...(names)>{{names...}};
}

}  // namespace lockstep
