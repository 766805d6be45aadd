// Lists of names that a strategy declares. A name is looked up at compile time:
//   static constexpr auto tags = tag_names("dip", "breakout");   ...   tags["dip"]
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace lockstep {

/// A label for an entry or an exit, which is shown with the trade.
struct Tag {
  int index = -1;  ///< -1 means no tag.
};
/// Names a value that the strategy shows in a backtest's chart, through Orders::trace().
struct Trace {
  int index;
};
/// Names a pair whose candles the strategy reads, through Context::other().
struct OtherPair {
  int index;
};
/// Names a series of outside data that the strategy reads, through Context::column().
struct Column {
  int index;
};

/// This is never defined. A failed lookup calls it, so that its name shows in the compiler's error.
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
