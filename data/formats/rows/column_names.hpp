// Works out from a header which column holds what.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/formats/reading.hpp"

namespace lockstep {

/// A header's names, for looking columns up. Letter case, angle brackets, a unit in brackets and
/// the choice of space, hyphen or underscore make no difference. Failures are InputErrors, to which
/// the caller adds the file and the line.
class ColumnNames {
 public:
  explicit ColumnNames(std::span<const std::string_view> written);

  std::size_t size() const { return names_.size(); }
  /// The column's name in lower case, with underscores.
  const std::string& plain(std::size_t column) const { return names_[column]; }
  /// The column of the first of these spellings that the header has.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> spellings) const;
  /// The column that the layout gives for that part of a candle, if it gives one.
  std::optional<std::size_t> find(const FileLayout& layout, std::string_view part) const;
  /// What stands in brackets after the name.
  const std::string& unit(std::size_t column) const { return units_[column]; }

 private:
  std::vector<std::string> names_;
  std::vector<std::string> units_;
};

struct TimeColumns {
  std::size_t time = 0;
  std::optional<std::size_t> clock;  ///< The time of day, if `time` holds only the date.
  bool is_close = false;  ///< Whether the column's name says that it holds closing times.

  static std::optional<TimeColumns> in(const ColumnNames& names);
  /// The zone that the column's name gives, as in "Gmt time" or "Time (EET)".
  std::optional<TimeZone> zone_in(const ColumnNames& names) const;
};

inline constexpr std::array price_names{"open", "high", "low", "close"};

/// The index of the column that holds each part of a candle.
struct CandleColumns {
  TimeColumns time;
  std::array<std::size_t, 4> prices{};
  std::optional<std::size_t> volume;
  std::optional<std::size_t> tick_volume;  ///< Stands in for a volume that is always 0.
  std::optional<std::size_t> symbol;
  std::optional<std::size_t> adjusted_close;
  /// The name of another column that may be the volume, and is not read.
  std::string other_volume;

  /// Whether the names include enough prices to be meant as a header of candles.
  static bool are_meant(const ColumnNames& names, const FileLayout& layout);
  /// Finds the columns by name. `symbol` tells the base asset's volume from the quote asset's.
  static CandleColumns in(const ColumnNames& names, std::string_view symbol,
                          const FileLayout& layout);
  /// The columns of rows of `width` cells with no header: the time, four prices and then any
  /// volume, unless the layout says otherwise.
  static CandleColumns by_place(std::size_t width, bool has_clock, const FileLayout& layout);
  static std::optional<std::size_t> symbol_in(const ColumnNames& names);

  /// Switches to the tick volume if no real volume above 0 has been seen, and notes which is used.
  void settle_volume(bool has_volume, Reading& reading);
};

}  // namespace lockstep
