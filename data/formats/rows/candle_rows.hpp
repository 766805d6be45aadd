#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/formats/rows/adjusted_closes.hpp"
#include "data/formats/rows/candle_order.hpp"
#include "data/formats/rows/row_faults.hpp"
#include "data/formats/times/file_times.hpp"

namespace lockstep {

/// Gathers the rows of a file of any format, checks them, and puts them in order. Failures are
/// InputErrors that name the file.
class CandleRows {
 public:
  /// `row_label` goes between the file's name and a row's number.
  CandleRows(Reading& reading, std::string row_label)
      : reading_(&reading), times_(reading, std::move(row_label)) {}

  /// Adds a row. `candle.time` is ignored in favour of `time`. `adjusted_close` is set if the file
  /// has such a column.
  void add(std::size_t row, const WrittenTime& time, Candle candle,
           std::optional<double> adjusted_close);
  /// Counts a skipped row. `kind` completes the warning "passed over 3 rows <kind>".
  void pass_over(std::size_t row, const char* kind, std::string_view text = {});
  void pass_totals() { ++totals_; }
  /// Whether these values lie so far above every price so far that they could be a row of totals.
  bool could_be_sums(const Prices& prices) const;
  void miss_volume() { ++missing_volumes_; }
  /// Records a faulty row, for which finish() will throw unless bad rows are to be skipped.
  void refuse(std::size_t row, std::string_view fault, const Prices& prices,
              RowFaults::Kind kind = RowFaults::Kind::other);
  void assume_zone(const TimeZone& zone, std::string why) {
    times_.assume_zone(zone, std::move(why));
  }
  void reserve(std::size_t rows) { reserve_candles(candles_, std::min(rows, most_candles)); }
  /// Reports that this share of the file has been read, and reserves room for the rest.
  void reached(double share);

  std::string place(std::size_t row) const { return times_.place(row); }
  std::vector<Candle> finish();

 private:
  struct Passed {
    std::size_t count = 0;
    std::string first;
  };

  /// Widens a faulty candle's range and returns true, if the rules allow. Otherwise it refuses the
  /// row.
  bool mend(std::size_t row, Candle& candle);
  void throw_if_faulty() const;
  void settle_times();
  void report_mends();

  Reading* reading_;
  FileTimes times_;
  RowFaults faults_;
  AdjustedCloses adjusted_;
  std::vector<Candle> candles_;
  double highest_ = 0;
  std::size_t missing_volumes_ = 0;
  std::size_t totals_ = 0;
  std::size_t rounded_ = 0;
  std::size_t widened_ = 0;
  std::size_t before_1970_ = 0;
  Millis earliest_ = 0;
  std::map<std::string_view, Passed> passed_;
};

}  // namespace lockstep
