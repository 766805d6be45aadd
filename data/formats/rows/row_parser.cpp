#include "data/formats/rows/row_parser.hpp"

#include <algorithm>

#include "base/option_name.hpp"

namespace lockstep {

RowParser::RowParser(const CandleColumns& columns, std::size_t width, std::span<const Cells> sample,
                     Reading& reading)
    : columns_(columns),
      width_(width),
      time_(columns.time, sample),
      numbers_(reading.rules.decimal) {
  bool has_volume = false;
  for (const Cells& cells : sample) {
    if (cells.size() < width) continue;
    for (const std::size_t column : columns.prices) numbers_.learn_from(cells[column]);
    has_points_ = has_points_ || cells[columns.prices.back()].find('.') != std::string_view::npos;
    if (!columns.volume) continue;
    numbers_.learn_from(cells[*columns.volume]);
    has_volume =
        has_volume || cells[*columns.volume].find_first_of("123456789") != std::string_view::npos;
  }
  if (reading.rules.decimal != numbers_.mark() && numbers_.mark() == DecimalMark::comma)
    reading.remark("numbers have decimal commas");
  columns_.settle_volume(has_volume, reading);
  if (columns.time.is_close) reading.assume_closes("as the header says", false);
}

Candle RowParser::read_values(const Cells& cells) {
  std::array<double, 5> values{};
  std::size_t index = 0;
  try {
    for (; index < price_names.size(); ++index)
      values.at(index) = numbers_.read(cells[columns_.prices.at(index)]);
    if (columns_.volume && !is_missing(cells[*columns_.volume]))
      values.back() = numbers_.read_volume(cells[*columns_.volume]);
  } catch (const AmbiguousNumber&) {
    throw;
  } catch (const InputError& error) {
    throw InputError("{} {}", index < price_names.size() ? price_names.at(index) : "volume",
                     error.what());
  }
  return {0, values[0], values[1], values[2], values[3], values[4]};
}

double RowParser::read_if_number(const Cells& cells, std::size_t column) const {
  if (column >= cells.size() || is_missing(cells[column])) return undefined;
  try {
    return NumberStyle(numbers_).read(cells[column]);
  } catch (const InputError&) {
    return undefined;
  }
}

void RowParser::refuse(std::size_t row, const Cells& cells, std::string_view fault,
                       CandleRows& rows) const {
  Prices prices{};
  std::ranges::transform(columns_.prices, prices.begin(),
                         [&](std::size_t column) { return read_if_number(cells, column); });
  const bool has_time =
      columns_.time.time < cells.size() &&
      cells[columns_.time.time].find_first_of("0123456789") != std::string_view::npos;
  const bool is_labelled =
      is_labelled_as_totals(has_time ? Cells{cells[columns_.time.time]} : cells);
  if (is_labelled || (!has_time && rows.could_be_sums(prices))) {
    rows.pass_totals();
  } else {
    rows.refuse(row, fault, prices);
  }
}

bool RowParser::parse(std::size_t row, const Cells& cells, CandleRows& rows) {
  if (filled_width(cells) == 0) return true;
  WrittenTime time;
  Candle candle;
  try {
    check_width(cells, width_);
    if (std::ranges::all_of(columns_.prices,
                            [&](std::size_t column) { return is_missing(cells[column]); })) {
      if (is_labelled_as_totals({cells[columns_.time.time]})) {
        rows.pass_totals();
      } else {
        rows.pass_over(row, "with no prices");
      }
      return true;
    }
    time = time_.read(cells);
    candle = read_values(cells);
  } catch (const AmbiguousNumber& error) {
    throw InputError("{}: {}; give {} comma or point", rows.place(row), error.what(),
                     "decimal"_option);
  } catch (const InputError& error) {
    if (is_all_words(cells)) return false;
    refuse(row, cells, error.what(), rows);
    return true;
  }
  if (columns_.symbol) {
    const std::string_view symbol = cells[*columns_.symbol];
    if (symbol_.empty()) symbol_ = symbol;
    if (!symbol.empty() && symbol != symbol_ && upper_case(symbol) != upper_case(symbol_)) {
      throw InputError("{}: has candles of {} after those of {}; give each pair a file of its own",
                       rows.place(row), excerpt(symbol), excerpt(symbol_));
    }
  }
  if (candle.volume == 0 && columns_.volume && is_missing(cells[*columns_.volume]))
    rows.miss_volume();
  rows.add(row, time, candle,
           columns_.adjusted_close ? std::optional(read_if_number(cells, *columns_.adjusted_close))
                                   : std::nullopt);
  return true;
}

std::optional<CandleColumns> columns_by_place(const Cells& row, const FileLayout& layout) {
  if (row.size() < 2 || row.size() < layout.width()) return std::nullopt;
  const CandleColumns columns = CandleColumns::by_place(
      filled_width(row), row[1].find(':') != std::string_view::npos, layout);
  const bool has_prices = std::ranges::all_of(columns.prices, [&](std::size_t column) {
    return column < row.size() && NumberStyle::is_number(row[column]);
  });
  // A spreadsheet's count of days could as well be a price, so it is a time only with --layout.
  const std::string_view time = row[columns.time.time];
  const bool has_time = scan_time(time) || (layout.width() > 0 && scan_date_serial(time));
  return has_prices && has_time ? std::optional(columns) : std::nullopt;
}

void note_reading_by_place(const CandleColumns& columns, std::size_t width, Reading& reading) {
  constexpr std::size_t binance_width = 12;
  if (reading.rules.layout.names_columns())
    throw InputError("{}: has no header with the names of {}; give the columns' numbers",
                     reading.name, "layout"_option);
  if (!reading.rules.layout.text().empty()) return;
  reading.notes.push_back(
      {reading.name,
       fmt::format("has no header, and is read as time, open, high, low, close{}; {} changes that",
                   columns.volume ? ", volume" : "", "layout"_option),
       width != binance_width && width > columns.prices.back() + 3});
}

}  // namespace lockstep
