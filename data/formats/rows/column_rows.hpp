// The rules for a strategy's columns of outside data, whether a file or a table holds them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/formats/rows/column_names.hpp"
#include "data/formats/times/file_times.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

struct ColumnRequest {
  ReadRules rules;  ///< Only the rules for times and numbers apply.
  /// Each pair's CandleRun::dating, if the candles are a day or longer. Values are shifted along
  /// with them.
  std::vector<FileClock> datings;
  std::vector<Note>* notes = nullptr;
};

/// Where a header has the time, the pair, and each of the strategy's columns that it names.
struct ColumnPlaces {
  TimeColumns time;
  std::optional<TimeZone> zone;
  std::optional<std::size_t> pair;
  std::vector<std::pair<std::string, std::size_t>> wanted;

  /// Returns nothing unless the header names a time and at least one of `names`.
  static std::optional<ColumnPlaces> in(const ColumnNames& header,
                                        std::span<const char* const> names);
};

/// The rows of one file or table.
class ColumnRows {
 public:
  /// `row_label` goes between the name of the source and a row's number.
  ColumnRows(const ColumnPlaces& places, Reading& reading, std::string row_label);

  /// `numbers` go by ColumnPlaces::wanted, and are undefined where the earlier value is kept.
  void add(std::size_t row, const WrittenTime& time, std::string_view pair,
           std::vector<double> numbers);
  /// Converts the times to UTC. Call it after the last row. `shown_in` is the zone of times that do
  /// not show their own.
  void settle(const std::optional<TimeZone>& shown_in = std::nullopt);
  std::string place(std::size_t row) const { return times_.place(row); }

 private:
  friend class ColumnValues;

  struct Row {
    std::size_t number = 0;
    Millis time = 0;
    std::string pair;
    std::vector<double> values;
  };

  std::optional<std::size_t> same_pair_before(std::size_t item) const;
  Millis known_from(Millis time, std::span<const FileClock> datings) const;

  std::vector<std::string> names_;
  Reading* reading_;
  FileTimes times_;
  std::vector<Row> rows_;
};

/// Joins the rows of any number of files and tables.
class ColumnValues {
 public:
  /// Passes the notes of their reading on to the request. Throws an InputError where a column
  /// would get two values for one pair and time.
  void add(const ColumnRows& rows, const ColumnRequest& request);
  std::vector<ColumnSeries> series() const;

 private:
  struct Value {
    double number = 0;
    Millis known_from = 0;  ///< When it became known, on the candles' time line.
  };

  /// By column and pair, and then by time.
  std::map<std::pair<std::string, std::string>, std::map<Millis, Value>> values_;
};

}  // namespace lockstep
