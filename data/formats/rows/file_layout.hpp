#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// What --layout says of a file's columns. The parts are date, time, open, high, low, close, volume
/// and adj_close.
class FileLayout {
 public:
  FileLayout() = default;
  /// Takes "close=Price,volume=7", or the parts in the file's order:
  /// "time,open,close,high,low,-,volume". Throws an InputError for anything else.
  explicit FileLayout(std::string_view text);

  const std::string& text() const { return text_; }

  /// The part's column, counted from 0, if the part is given by number or by order.
  std::optional<std::size_t> place_of(std::string_view part) const;
  /// The name of the part's column, or an empty string if the part is not given by name.
  std::string_view name_of(std::string_view part) const;

  bool names_columns() const { return !names_.empty(); }
  bool takes(std::size_t place) const;
  /// How many cells a row needs to reach every column that is given by position.
  std::size_t width() const;

 private:
  std::string text_;
  std::map<std::string, std::size_t, std::less<>> places_;
  std::map<std::string, std::string, std::less<>> names_;
};

}  // namespace lockstep
