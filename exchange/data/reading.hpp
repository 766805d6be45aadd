// What users can settle about a candle file, and what they are told of it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/time_zone.hpp"

namespace lockstep {

inline constexpr std::size_t most_candles = 100'000'000;

enum class DateOrder : std::uint8_t { automatic, dmy, mdy };
template <>
inline constexpr std::array enum_names<DateOrder>{"auto", "dmy", "mdy"};

enum class DecimalMark : std::uint8_t { automatic, point, comma };
template <>
inline constexpr std::array enum_names<DecimalMark>{"auto", "point", "comma"};

/// Which of two different candles of one time is kept.
enum class Duplicates : std::uint8_t { refuse, first, last };
template <>
inline constexpr std::array enum_names<Duplicates>{"refuse", "first", "last"};

struct ReadRules {
  std::optional<TimeZone> zone;
  DateOrder date_order = DateOrder::automatic;
  DecimalMark decimal = DecimalMark::automatic;
  Duplicates duplicates = Duplicates::refuse;
  bool skip_bad_rows = false;
};

/// Something that was assumed, rearranged or passed over.
struct Note {
  std::string file;
  std::string text;
  bool is_warning = true;  ///< False where no candle can be wrong or missing because of it.
};

/// The reading of one file.
struct Reading {
  std::string name;  ///< For messages. It may also tell the pair and the vendor.
  ReadRules rules;
  std::function<void(double)> on_progress;
  std::vector<Note> notes;
  bool was_reordered = false;

  void warn(std::string text) { notes.push_back({name, std::move(text), true}); }
  void remark(std::string text) { notes.push_back({name, std::move(text), false}); }
};

/// The file holds something else, as opposed to candles with a fault.
struct NotCandles : InputError {
  using InputError::InputError;
};

}  // namespace lockstep
