#include "exchange/data/column_csv.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "exchange/data/csv_header.hpp"
#include "exchange/data/line_reader.hpp"
#include "exchange/data/number_style.hpp"

namespace lockstep {
namespace {

using Names = std::span<const char* const>;
/// By column and pair, and then by time.
using Values = std::map<std::pair<std::string, std::string>, std::map<Millis, double>>;

std::optional<CsvHeader> as_header(std::string_view line, Names names) {
  for (const char separator : csv_separators) {
    CsvHeader header(line, separator);
    const auto is_there = [&](const char* name) { return header.find(name).has_value(); };
    if (header.has_time() && std::ranges::any_of(names, is_there)) return header;
  }
  return std::nullopt;
}

class RowParser {
 public:
  RowParser(const CsvHeader& header, Names names)
      : header_(header), time_(header), pair_(header.find("pair")) {
    for (const char* name : names) {
      if (const auto column = header.find(name)) wanted_.emplace_back(name, *column);
    }
  }

  void parse(std::string_view line, Values& values) {
    if (!header_.split(line, cells_)) return;
    const Millis time = time_.read(cells_);
    const std::string pair = pair_ ? upper_case(cells_[*pair_]) : "";
    for (const auto& wanted : wanted_) {
      const std::string_view cell = cells_[wanted.second];
      if (cell.empty()) continue;
      const double value = blaming(wanted.first, [&] { return numbers_.read(cell); });
      if (values[{wanted.first, pair}].emplace(time, value).first->second != value) {
        throw InputError("{} has two values for {}; remove the wrong row", wanted.first,
                         format_time(time));
      }
    }
  }

 private:
  CsvHeader header_;
  TimeColumn time_;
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
      } else if (const auto header = as_header(*line, names)) {
        parser.emplace(*header, names);
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", file.string(), reader.line_number(), error.what());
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
