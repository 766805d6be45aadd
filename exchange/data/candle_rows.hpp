#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/written_time.hpp"
#include "exchange/data/candle_order.hpp"

namespace lockstep {

/// Gathers the rows of a file of any format, and settles what only all of them show: the order of
/// day and month, summer time, and their own order. Failures are InputErrors that name the file.
class CandleRows {
 public:
  /// `row_label` goes between the file's name and a row's number.
  CandleRows(Reading& reading, std::string row_label)
      : reading_(&reading), row_label_(std::move(row_label)) {}

  /// The candle's own time is not read.
  void add(std::size_t row, const WrittenTime& time, Candle candle);
  /// `kind` reads as in "passed over 3 rows <kind>".
  void pass_over(std::size_t row, const char* kind, std::string_view text = {});
  void miss_volume() { ++missing_volumes_; }
  /// Throws, unless bad rows are to be skipped.
  void refuse(std::size_t row, std::string_view fault);
  /// For a vendor's or a header's zone. One that the user gave still comes first.
  void assume_zone(const TimeZone& zone, std::string why);
  void reserve(std::size_t rows) { reserve_candles(candles_, std::min(rows, most_candles)); }
  /// Reports progress, and makes room for the rest.
  void reached(double share);

  std::string place(std::size_t row) const;
  std::vector<Candle> finish();

 private:
  /// What is left to do to a row's time.
  struct Unsettled {
    std::int16_t days_to_month_first = 0;
    bool is_local = false;
  };
  struct Passed {
    std::size_t count = 0;
    std::string first;
  };

  bool is_month_first();
  void settle_times();
  void move_to_utc(const TimeZone& zone);

  Reading* reading_;
  std::string row_label_;
  std::vector<Candle> candles_;
  std::vector<Unsettled> unsettled_;           ///< Up to the last row that needs it.
  std::array<std::size_t, 4> first_row_of_{};  ///< [DateShape]; 0 for none.
  std::size_t missing_volumes_ = 0;
  bool all_dotted_ = true;
  bool has_local_clock_ = false;
  std::optional<TimeZone> assumed_zone_;
  std::string why_that_zone_;
  std::map<std::string_view, Passed> passed_;
};

}  // namespace lockstep
