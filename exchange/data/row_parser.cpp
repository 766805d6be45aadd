#include "exchange/data/row_parser.hpp"

#include <algorithm>

namespace lockstep {
namespace {

bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (cell.front() >= '0' && cell.front() <= '9') return false;
  constexpr std::array words{"null", "nan", "na", "n/a", "#n/a", "none", "-"};
  return std::ranges::count(words, lower_case(cell)) > 0;
}

}  // namespace

RowParser::RowParser(CandleColumns columns, std::size_t width, std::span<const Cells> sample,
                     Reading& reading)
    : columns_(columns), width_(width), numbers_(reading.rules.decimal) {
  bool has_volume = false;
  for (const Cells& cells : sample) {
    if (cells.size() < width) continue;
    for (const std::size_t column : columns.prices) numbers_.learn_from(cells[column]);
    if (!columns.volume) continue;
    numbers_.learn_from(cells[*columns.volume]);
    has_volume =
        has_volume || cells[*columns.volume].find_first_of("123456789") != std::string_view::npos;
  }
  if (reading.rules.decimal != numbers_.mark() && numbers_.mark() == DecimalMark::comma)
    reading.remark("numbers have decimal commas");
  columns_.settle_volume(has_volume, reading);
}

Candle RowParser::read_values(const Cells& cells) {
  std::array<double, 5> values{};
  std::size_t index = 0;
  try {
    for (; index < price_names.size(); ++index)
      values.at(index) = numbers_.read(cells[columns_.prices.at(index)]);
    if (columns_.volume) values.back() = numbers_.read(cells[*columns_.volume]);
  } catch (const AmbiguousNumber&) {
    throw;
  } catch (const InputError& error) {
    throw InputError("{} {}", index < price_names.size() ? price_names.at(index) : "volume",
                     error.what());
  }
  return {0, values[0], values[1], values[2], values[3], values[4]};
}

bool RowParser::parse(std::size_t row, const Cells& cells, CandleRows& rows) {
  if (filled_width(cells) == 0) return true;
  WrittenTime time;
  Candle candle;
  try {
    check_width(cells, width_);
    if (std::ranges::all_of(columns_.prices,
                            [&](std::size_t column) { return is_missing(cells[column]); })) {
      rows.pass_over(row, "with no prices");
      return true;
    }
    time = read_time(cells, columns_.time);
    candle = read_values(cells);
  } catch (const AmbiguousNumber& error) {
    throw InputError("{}: {}; give --decimal comma or point", rows.place(row), error.what());
  } catch (const InputError& error) {
    if (std::ranges::none_of(cells, [](std::string_view cell) {
          return NumberStyle::is_number(cell) || scan_time(cell);
        }))
      return false;
    rows.refuse(row, error.what());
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
  rows.add(row, time, candle);
  return true;
}

std::optional<CandleColumns> columns_by_place(const Cells& row) {
  if (row.size() < 5 || !scan_time(row[0])) return std::nullopt;
  CandleColumns columns;
  if (row[1].find(':') != std::string_view::npos) columns.time.clock = 1;
  std::size_t column = columns.time.clock ? 2 : 1;
  for (std::size_t& price : columns.prices) {
    if (column >= row.size() || !NumberStyle::is_number(row[column])) return std::nullopt;
    price = column++;
  }
  if (column < filled_width(row)) columns.volume = column;
  return columns;
}

}  // namespace lockstep
