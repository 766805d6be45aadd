#include "data/formats/column_csv.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "base/error.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "data/formats/text/csv_cells.hpp"
#include "data/formats/text/number_style.hpp"
#include "data/formats/times/file_times.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {
namespace {

using Names = std::span<const char* const>;

struct Value {
  double number = 0;
  Millis known_from = 0;  ///< When it became known, on the candles' time line.
};
/// The values by column and pair, and then by time.
using Values = std::map<std::pair<std::string, std::string>, std::map<Millis, Value>>;

struct Header {
  char separator = ',';
  std::size_t width = 0;
  TimeColumns time;
  std::optional<TimeZone> zone;
  std::optional<std::size_t> pair;
  std::vector<std::pair<std::string, std::size_t>> wanted;
};

/// Returns nothing unless the line names a time and at least one of the strategy's columns.
std::optional<Header> header_of(std::string_view line, Names names) {
  Cells cells;
  for (const char separator : csv_separators) {
    split_cells(line, separator, cells);
    const ColumnNames written(cells);
    Header header{separator, filled_width(cells)};
    for (const char* name : names) {
      if (const auto column = written.find({name})) header.wanted.emplace_back(name, *column);
    }
    const auto time = TimeColumns::in(written);
    if (!time || header.wanted.empty()) continue;
    header.time = *time;
    header.zone = time->zone_in(written);
    header.pair = written.find({"pair"});
    return header;
  }
  return std::nullopt;
}

Header find_header(LineReader& lines, Names names) {
  const std::string& file = lines.text().name();
  while (const auto line = lines.next()) {
    if (lines.line_number() > most_title_lines + 1) break;
    const std::string place = fmt::format("{}:{}", file, lines.line_number());
    if (auto header = blaming(place, [&] { return header_of(*line, names); })) return *header;
  }
  if (names.empty()) throw InputError("{}: the strategy reads no columns", file);
  throw InputError(
      "{}:1: no header names a time and a column of the strategy; start with timestamp,{}", file,
      join({names.begin(), names.end()}, ","));
}

class ColumnFile {
 public:
  ColumnFile(const std::filesystem::path& file, Names names, Reading& reading)
      : lines_(file),
        header_(find_header(lines_, names)),
        reading_(&reading),
        times_(reading, ":"),
        numbers_(reading.rules.decimal) {
    if (header_.zone) times_.assume_zone(*header_.zone, "as the header says");
    read_rows();
    times_.settle({.time = [&](std::size_t item) -> Millis& { return rows_[item].time; },
                   .before = [&](std::size_t item) { return same_pair_before(item); }});
  }

  void add_to(Values& values, std::span<const FileClock> datings) const {
    for (const Row& row : rows_) {
      const Millis from = known_from(row.time, datings);
      for (std::size_t index = 0; index < row.numbers.size(); ++index) {
        const double number = row.numbers[index];
        if (!is_defined(number)) continue;
        const std::string& name = header_.wanted[index].first;
        const auto kept = values[{name, row.pair}].emplace(row.time, Value{number, from}).first;
        if (kept->second.number == number) continue;
        throw InputError("{}: {} has two values for {}; correct or remove the row",
                         times_.place(row.line), name, format_time(row.time));
      }
    }
  }

 private:
  struct Row {
    std::size_t line = 0;
    Millis time = 0;
    std::string pair;
    std::vector<double> numbers;  ///< Undefined where the earlier value is kept.
  };

  /// The first rows settle the style of times and numbers, as in a file of candles.
  void read_rows() {
    constexpr std::size_t sampled = 1000;
    Cells cells;
    std::string joined;
    std::deque<std::pair<std::size_t, std::string>> first_rows;
    std::vector<Cells> sample;
    while (sample.size() < sampled) {
      const auto text = next_row(lines_, header_.separator, cells, joined);
      if (!text) break;
      split_cells(first_rows.emplace_back(lines_.line_number(), *text).second, header_.separator,
                  sample.emplace_back());
      for (const auto& [name, column] : header_.wanted) {
        if (column < cells.size()) numbers_.learn_from(cells[column]);
      }
    }
    const TimeStyle style(header_.time, sample);
    for (std::size_t row = 0; row < sample.size(); ++row)
      parse(first_rows[row].first, sample[row], style);
    while (next_row(lines_, header_.separator, cells, joined))
      parse(lines_.line_number(), cells, style);
  }

  void parse(std::size_t line, const Cells& cells, const TimeStyle& style) {
    if (filled_width(cells) == 0) return;
    try {
      check_width(cells, header_.width);
      const WrittenTime time = style.read(cells);
      Row row{line, time.value, header_.pair ? upper_case(cells[*header_.pair]) : ""};
      for (const auto& wanted : header_.wanted) {
        const std::string_view cell = cells[wanted.second];
        row.numbers.push_back(is_missing(cell) ? undefined : read_number(wanted.first, cell));
      }
      times_.add(line, time);
      rows_.push_back(std::move(row));
    } catch (const AmbiguousNumber& error) {
      throw InputError("{}: {}; give {} comma or point", times_.place(line), error.what(),
                       "decimal"_option);
    } catch (const InputError& error) {
      if (is_labelled_as_totals({cells.front()})) return;
      if (!is_all_words(cells))
        throw InputError("{}: {}; correct or remove the row", times_.place(line), error.what());
      if (!std::exchange(has_words_, true))
        reading_->warn(fmt::format("passed over rows of words (the first is row {})", line));
    }
  }

  double read_number(const std::string& name, std::string_view cell) {
    try {
      return numbers_.read(cell);
    } catch (const AmbiguousNumber&) {
      throw;
    } catch (const InputError& error) {
      throw InputError("{}: {}", name, error.what());
    }
  }

  std::optional<std::size_t> same_pair_before(std::size_t item) const {
    for (std::size_t before = item; before-- > 0;) {
      if (rows_[before].pair == rows_[item].pair) return before;
    }
    return std::nullopt;
  }

  /// Moves a time onto the time line of daily candles. It takes the latest result of any pair's
  /// clock, so that no pair sees a value early.
  Millis known_from(Millis time, std::span<const FileClock> datings) const {
    if (datings.empty()) return time;
    // A value at its own midnight belongs to that date, as a daily candle does.
    const Millis own = reading_->stamping.clock.shown_at(time);
    Millis latest = own % millis_per_day == 0 ? own : INT64_MIN;
    for (const FileClock& dating : datings) latest = std::max(latest, dating.steady_at(time));
    return latest;
  }

  LineReader lines_;
  Header header_;
  Reading* reading_;
  FileTimes times_;
  NumberStyle numbers_;
  std::vector<Row> rows_;
  bool has_words_ = false;
};

}  // namespace

std::vector<ColumnSeries> read_column_files(std::span<const std::filesystem::path> files,
                                            Names names, const ColumnRequest& request) {
  Values values;
  for (const std::filesystem::path& file : files) {
    Reading reading{file.string(), request.rules};
    ColumnFile(file, names, reading).add_to(values, request.datings);
    if (request.notes != nullptr)
      request.notes->insert(request.notes->end(), reading.notes.begin(), reading.notes.end());
  }
  std::vector<ColumnSeries> columns;
  for (const auto& [key, by_time] : values) {
    ColumnSeries& column = columns.emplace_back(ColumnSeries{key.first, key.second});
    Millis reached = INT64_MIN;
    for (const auto& [time, value] : by_time) {
      reached = std::max(reached, value.known_from);
      column.values.push_back({reached, value.number});
    }
  }
  return columns;
}

}  // namespace lockstep
