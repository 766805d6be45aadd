#include "exchange/data/column_csv.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "exchange/data/csv_cells.hpp"
#include "exchange/data/line_reader.hpp"
#include "exchange/data/number_style.hpp"

namespace lockstep {
namespace {

using Names = std::span<const char* const>;
/// By column and pair, and then by time.
using Values = std::map<std::pair<std::string, std::string>, std::map<Millis, double>>;

class RowParser {
 public:
  /// None unless the line names a time and one of the columns.
  static std::optional<RowParser> of_header(std::string_view line, Names names) {
    for (const char separator : csv_separators) {
      RowParser parser;
      parser.separator_ = separator;
      split_cells(line, separator, parser.cells_);
      parser.width_ = filled_width(parser.cells_);
      const ColumnNames header(parser.cells_);
      for (const char* name : names) {
        if (const auto column = header.find({name})) parser.wanted_.emplace_back(name, *column);
      }
      const auto time = TimeColumns::in(header);
      if (!time || parser.wanted_.empty()) continue;
      parser.time_ = *time;
      parser.pair_ = header.find({"pair"});
      return parser;
    }
    return std::nullopt;
  }

  void parse(std::string_view line, Values& values) {
    if (!split_cells(line, separator_, cells_)) throw InputError("a quote is not closed");
    if (filled_width(cells_) == 0) return;
    check_width(cells_, width_);
    const WrittenTime time = read_time(cells_, time_);
    if (time.shape != DateShape::plain) {
      throw InputError("{} does not begin with its year", excerpt(cells_[time_.time]));
    }
    const std::string pair = pair_ ? upper_case(cells_[*pair_]) : "";
    for (const auto& wanted : wanted_) {
      const std::string_view cell = cells_[wanted.second];
      if (cell.empty()) continue;
      const double value = blaming(wanted.first, [&] { return numbers_.read(cell); });
      if (values[{wanted.first, pair}].emplace(time.value, value).first->second != value) {
        throw InputError("{} has two values for {}", wanted.first, format_time(time.value));
      }
    }
  }

 private:
  char separator_ = ',';
  std::size_t width_ = 0;
  TimeColumns time_;
  std::optional<std::size_t> pair_;
  std::vector<std::pair<std::string, std::size_t>> wanted_;
  Cells cells_;
  NumberStyle numbers_;
};

void read_file(const std::filesystem::path& file, Names names, Values& values) {
  LineReader reader(file);
  std::optional<RowParser> parser;
  while (const auto line = reader.next()) {
    if (!parser && reader.line_number() > most_title_lines + 1) break;
    try {
      if (parser) {
        parser->parse(*line, values);
      } else {
        parser = RowParser::of_header(*line, names);
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}; correct or remove the row", file.string(), reader.line_number(),
                       error.what());
    }
  }
  if (parser) return;
  if (names.empty()) throw InputError("{}: the strategy reads no columns", file.string());
  throw InputError(
      "{}:1: no header names a time and a column of the strategy; start with timestamp,{}",
      file.string(), join({names.begin(), names.end()}, ","));
}

}  // namespace

std::vector<ColumnSeries> read_column_files(std::span<const std::filesystem::path> files,
                                            Names names) {
  Values values;
  for (const std::filesystem::path& file : files) read_file(file, names, values);
  std::vector<ColumnSeries> columns;
  for (const auto& [key, by_time] : values) {
    ColumnSeries& column = columns.emplace_back(ColumnSeries{key.first, key.second});
    for (const auto& [time, value] : by_time) column.values.push_back({time, value});
  }
  return columns;
}

}  // namespace lockstep
