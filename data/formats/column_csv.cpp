#include "data/formats/column_csv.hpp"

#include <deque>

#include "base/error.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "data/formats/text/csv_cells.hpp"
#include "data/formats/text/number_style.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {
namespace {

using Names = std::span<const char* const>;

struct Header : ColumnPlaces {
  char separator = ',';
  std::size_t width = 0;
};

/// Returns nothing unless the line names a time and at least one of the strategy's columns.
std::optional<Header> header_of(std::string_view line, Names names) {
  Cells cells;
  for (const char separator : csv_separators) {
    split_cells(line, separator, cells);
    if (const auto places = ColumnPlaces::in(ColumnNames(cells), names))
      return Header{*places, separator, filled_width(cells)};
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
        rows_(header_, reading, ":"),
        numbers_(reading.rules.decimal) {
    read_rows();
    rows_.settle();
  }

  const ColumnRows& rows() const { return rows_; }

 private:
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
      std::vector<double> numbers;
      for (const auto& wanted : header_.wanted) {
        const std::string_view cell = cells[wanted.second];
        numbers.push_back(is_missing(cell) ? undefined : read_number(wanted.first, cell));
      }
      rows_.add(line, time, header_.pair ? cells[*header_.pair] : "", std::move(numbers));
    } catch (const AmbiguousNumber& error) {
      throw InputError("{}: {}; give {} comma or point", rows_.place(line), error.what(),
                       "decimal"_option);
    } catch (const InputError& error) {
      if (is_labelled_as_totals({cells.front()})) return;
      if (!is_all_words(cells))
        throw InputError("{}: {}; correct or remove the row", rows_.place(line), error.what());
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

  LineReader lines_;
  Header header_;
  Reading* reading_;
  ColumnRows rows_;
  NumberStyle numbers_;
  bool has_words_ = false;
};

}  // namespace

void add_column_file(ColumnValues& values, const std::filesystem::path& file, Names names,
                     const ColumnRequest& request) {
  Reading reading{file.string(), request.rules};
  values.add(ColumnFile(file, names, reading).rows(), request);
}

std::vector<ColumnSeries> read_column_files(std::span<const std::filesystem::path> files,
                                            Names names, const ColumnRequest& request) {
  ColumnValues values;
  for (const std::filesystem::path& file : files) add_column_file(values, file, names, request);
  return values.series();
}

}  // namespace lockstep
