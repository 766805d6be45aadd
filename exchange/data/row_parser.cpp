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

/// 202401311200 and 2024013112, which could also be counts since 1970.
std::optional<WrittenTime> as_compact_time(std::string_view cell) {
  if ((cell.size() != 10 && cell.size() != 12) ||
      !(cell.starts_with("19") || cell.starts_with("20")))
    return std::nullopt;
  return parse_integer(cell) ? scan_time(fmt::format("{} {}", cell.substr(0, 8), cell.substr(8)))
                             : std::nullopt;
}

}  // namespace

RowParser::RowParser(const CandleColumns& columns, std::size_t width, std::span<const Cells> sample,
                     Reading& reading)
    : columns_(columns), width_(width), numbers_(reading.rules.decimal) {
  bool has_volume = false;
  std::size_t compact_times = 0;
  for (const Cells& cells : sample) {
    if (cells.size() < width) continue;
    for (const std::size_t column : columns.prices) numbers_.learn_from(cells[column]);
    compact_times += as_compact_time(cells[columns.time.time]) ? 1 : 0;
    has_points_ = has_points_ || cells[columns.prices.back()].find('.') != std::string_view::npos;
    if (!columns.volume) continue;
    numbers_.learn_from(cells[*columns.volume]);
    has_volume =
        has_volume || cells[*columns.volume].find_first_of("123456789") != std::string_view::npos;
  }
  if (reading.rules.decimal != numbers_.mark() && numbers_.mark() == DecimalMark::comma)
    reading.remark("numbers have decimal commas");
  has_compact_times_ = compact_times > 1 && 10 * compact_times >= 9 * sample.size();
  columns_.settle_volume(has_volume, reading);
}

Candle RowParser::read_values(const Cells& cells) {
  std::array<double, 5> values{};
  std::size_t index = 0;
  try {
    for (; index < price_names.size(); ++index)
      values.at(index) = numbers_.read(cells[columns_.prices.at(index)]);
    if (columns_.volume && !is_missing(cells[*columns_.volume]))
      values.back() = numbers_.read(cells[*columns_.volume]);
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
    const auto compact =
        has_compact_times_ ? as_compact_time(cells[columns_.time.time]) : std::nullopt;
    if (has_compact_times_ && !compact)
      throw InputError("{} is not a time like the others", excerpt(cells[columns_.time.time]));
    time = compact ? *compact : read_time(cells, columns_.time);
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
  if (candle.volume == 0 && columns_.volume && is_missing(cells[*columns_.volume]))
    rows.miss_volume();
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
