#include "data/formats/candle_csv.hpp"

#include <algorithm>
#include <deque>
#include <string>

#include "base/option_name.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/rows/row_parser.hpp"
#include "data/formats/text/line_reader.hpp"

namespace lockstep {
namespace {

struct Row {
  std::size_t number = 0;
  std::string text;
};

/// The header, or the first row of a file that has none.
struct Start {
  Row row;
  char separator = ',';
  std::optional<CandleColumns> by_place;
  std::size_t titles = 0;
};

/// Refuses a file whose first candle has a full row of unknown words above it. That is a header,
/// and reading by position in spite of it could swap the prices.
void refuse_unknown_header(const Row& above, const Start& start, std::size_t width,
                           const std::string& name) {
  Cells cells;
  if (!split_cells(above.text, start.separator, cells) || filled_width(cells) + 1 < width) return;
  if (scan_time(cells.front())) {
    throw InputError("{}:{}: the row is neither a header nor a candle; correct or remove it", name,
                     above.number);
  }
  throw InputError(
      "{}:{}: the header does not name open, high, low and close; say which is which with {} "
      "time=NAME,open=NAME,high=NAME,low=NAME,close=NAME,volume=NAME",
      name, above.number, "layout"_option);
}

Start find_start(LineReader& lines, const FileLayout& layout) {
  const std::string& name = lines.text().name();
  Start start;
  Row above;
  Cells cells;
  while (const auto line = lines.next()) {
    if (line->find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
    start.row = {lines.line_number(), std::string(*line)};
    for (const char separator : csv_separators) {
      start.separator = separator;
      if (!split_cells(*line, separator, cells)) continue;
      const auto is_header = [&] { return CandleColumns::are_meant(ColumnNames(cells), layout); };
      if (blaming(fmt::format("{}:{}", name, start.row.number), is_header)) return start;
      start.by_place = columns_by_place(cells, layout);
      if (!start.by_place) continue;
      if (layout.width() == 0) refuse_unknown_header(above, start, filled_width(cells), name);
      return start;
    }
    above = start.row;
    if (++start.titles > most_title_lines) break;
  }
  throw NotCandles(
      "{}:1: there is no header, and no row of a time and four prices; start the file with "
      "timestamp,open,high,low,close,volume, or say which column is which with {}",
      name, "layout"_option);
}

class CsvReader {
 public:
  CsvReader(TextSource text, Reading& reading)
      : lines_(std::move(text)),
        reading_(&reading),
        rows_(reading, ":"),
        start_(find_start(lines_, reading.rules.layout)) {}

  std::vector<Candle> read() {
    constexpr std::size_t sampled = 1000;
    constexpr std::size_t lines_between_reports = 4096;
    if (start_.titles > 0)
      reading_->remark(
          fmt::format("passed over {} above the candles", counted(start_.titles, "line")));
    std::deque<Row> first_rows;
    if (start_.by_place) first_rows.push_back(start_.row);
    while (first_rows.size() < sampled) {
      const auto text = next_row(lines_, start_.separator, cells_, joined_);
      if (!text) break;
      first_rows.push_back({lines_.line_number(), std::string(*text)});
    }
    std::vector<Cells> sample(first_rows.size());
    for (std::size_t row = 0; row < sample.size(); ++row)
      split_cells(first_rows[row].text, start_.separator, sample[row]);

    split_cells(start_.row.text, start_.separator, cells_);
    RowParser parser = start_.by_place ? parser_by_place(sample) : parser_by_header(sample);
    if (parser.guesses_point()) {
      reading_->notes.push_back(
          {reading_->name,
           fmt::format(
               "the points in numbers are read as decimal points; {} comma makes them thousands",
               "decimal"_option),
           start_.separator == ';'});
    }
    for (std::size_t row = 0; row < sample.size(); ++row) {
      if (!parser.parse(first_rows[row].number, sample[row], rows_))
        pass_words(first_rows[row].number, sample[row]);
    }
    while (next_row(lines_, start_.separator, cells_, joined_)) {
      const std::size_t number = lines_.line_number();
      if (number % lines_between_reports == 0) rows_.reached(lines_.text().share_read());
      if (!parser.parse(number, cells_, rows_)) pass_words(number, cells_);
    }
    return rows_.finish();
  }

 private:
  RowParser parser_by_place(std::span<const Cells> sample) {
    const std::size_t width = std::max(filled_width(cells_), reading_->rules.layout.width());
    columns_ = *start_.by_place;
    follow_vendor(sample);
    note_reading_by_place(columns_, width, *reading_);
    return {columns_, width, sample, *reading_};
  }

  /// Applies the conventions of HistData or NinjaTrader. Their files look alike, except that only
  /// NinjaTrader's have volumes.
  void follow_vendor(std::span<const Cells> sample) {
    constexpr std::size_t length = std::string_view("20240131 120000").size();
    const bool is_either = cells_[0].size() == length && cells_[0][8] == ' ';
    const bool has_volumes =
        columns_.volume && std::ranges::all_of(sample, [&](const Cells& row) {
          return row.size() <= *columns_.volume || parse_number(row[*columns_.volume]) != 0.0;
        });
    if (is_named_as_histdata(reading_->name) || (is_either && !has_volumes)) {
      rows_.assume_zone(TimeZone("UTC-5"), "as HistData writes them");
    } else if (is_either) {
      reading_->assume_closes("as NinjaTrader writes them", true);
    }
  }

  RowParser parser_by_header(std::span<const Cells> sample) {
    cells_.resize(filled_width(cells_));
    const ColumnNames names(cells_);
    blaming(rows_.place(start_.row.number), [&] {
      const auto column = CandleColumns::symbol_in(names);
      const auto is_candle = [&](const Cells& row) {
        return filled_width(row) > column && std::ranges::any_of(row, NumberStyle::is_number);
      };
      const auto whole = std::ranges::find_if(sample, is_candle);
      symbol_ = column && whole != sample.end() ? (*whole)[*column] : pair_of_file(reading_->name);
      columns_ = CandleColumns::in(names, symbol_, reading_->rules.layout);
    });
    if (const auto zone = columns_.time.zone_in(names))
      rows_.assume_zone(*zone, "as the header says");
    return {columns_, names.size(), sample, *reading_};
  }

  /// Skips a row of words, such as units, a footer, or the header of an appended file.
  void pass_words(std::size_t number, const Cells& cells) {
    const ColumnNames names(cells);
    blaming(rows_.place(number), [&] {
      const FileLayout& layout = reading_->rules.layout;
      if (!CandleColumns::are_meant(names, layout)) return;
      const CandleColumns other = CandleColumns::in(names, symbol_, layout);
      if (other.prices == columns_.prices && other.volume == columns_.volume) return;
      throw InputError(
          "a second header puts the columns in another order; give each part a file of its own");
    });
    rows_.pass_over(number, "of words", excerpt(cells.front()));
  }

  LineReader lines_;
  Reading* reading_;
  CandleRows rows_;
  Start start_;
  CandleColumns columns_;
  std::string symbol_;
  Cells cells_;
  std::string joined_;
};

}  // namespace

std::vector<Candle> read_candle_csv(TextSource text, Reading& reading) {
  return CsvReader(std::move(text), reading).read();
}

bool begins_as_candle_csv(TextSource text) {
  LineReader lines(std::move(text));
  try {
    find_start(lines, {});
    return true;
  } catch (const NotCandles&) {
    return false;
  } catch (const InputError&) {
    // The real read reports this fault, unless --layout resolves it.
    return true;
  }
}

}  // namespace lockstep
