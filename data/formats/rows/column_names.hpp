// Which column holds what, going by its name.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/formats/reading.hpp"

namespace lockstep {

/// Letter case, angle brackets, a unit in brackets and the choice of space, hyphen or underscore
/// make no difference. Failures are InputErrors, to which the caller adds the place.
class ColumnNames {
 public:
  explicit ColumnNames(std::span<const std::string_view> written);

  std::size_t size() const { return names_.size(); }
  /// In lower case, with underscores.
  const std::string& plain(std::size_t column) const { return names_[column]; }
  /// The first of these spellings that is there.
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
  std::optional<std::size_t> clock;  ///< Where `time` is the date alone.
  bool is_close = false;             ///< By its name.

  static std::optional<TimeColumns> in(const ColumnNames& names);
  /// As in "Gmt time" or "Time (EET)".
  std::optional<TimeZone> zone_in(const ColumnNames& names) const;
};

inline constexpr std::array price_names{"open", "high", "low", "close"};

struct CandleColumns {
  TimeColumns time;
  std::array<std::size_t, 4> prices{};
  std::optional<std::size_t> volume;
  std::optional<std::size_t> tick_volume;  ///< Stands in for a volume that is always 0.
  std::optional<std::size_t> symbol;
  std::optional<std::size_t> adjusted_close;
  std::string other_volume;  ///< One that could be meant, and is not read.

  /// Whether enough prices are named for these to be meant as candles.
  static bool are_meant(const ColumnNames& names, const FileLayout& layout);
  /// `symbol` tells the volume of the base asset from that of the quote.
  static CandleColumns in(const ColumnNames& names, std::string_view symbol,
                          const FileLayout& layout);
  /// For rows of `width` cells with no header: the time, four prices and a volume if there is more,
  /// unless the layout says otherwise.
  static CandleColumns by_place(std::size_t width, bool has_clock, const FileLayout& layout);
  static std::optional<std::size_t> symbol_in(const ColumnNames& names);

  /// Turns to the tick volume unless `volume` has been seen above 0, and says what is used.
  void settle_volume(bool has_volume, Reading& reading);
};

}  // namespace lockstep
