#include "data/formats/candle_table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/time/time.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/rows/candle_rows.hpp"
#include "data/formats/table_cells.hpp"
#include "data/formats/text/csv_cells.hpp"
#include "data/formats/text/number_style.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {
namespace {

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

void check_one_symbol(const TableColumn& symbols) {
  const auto* texts = std::get_if<Texts>(&symbols);
  if (texts == nullptr) return;
  const auto change = std::ranges::adjacent_find(*texts, std::not_equal_to());
  if (change == texts->end()) return;
  throw InputError("has candles of {} after those of {}; give each pair on its own",
                   excerpt(change[1]), excerpt(change[0]));
}

struct Columns {
  TableColumn time;
  std::optional<TableColumn> clock;
  std::array<Numbers, 4> prices;
  Numbers volumes;
  Numbers adjusted_closes;  ///< Empty if there is no such column.
};

Columns gather(const Table& table, Reading& reading) {
  if (table.rows > most_candles)
    throw InputError("holds more than {} candles; split it", most_candles);
  CandleColumns places =
      CandleColumns::in(ColumnNames(Cells(table.names.begin(), table.names.end())),
                        pair_of_file(reading.name), reading.rules.layout);
  const NumberStyle style(reading.rules.decimal);
  if (places.time.is_close) reading.assume_closes("as the header says", false);
  if (places.symbol) check_one_symbol(column_of(table, *places.symbol));
  Columns columns{.time = column_of(table, places.time.time)};
  if (places.time.clock) columns.clock = column_of(table, *places.time.clock);
  std::ranges::transform(places.prices, columns.prices.begin(),
                         [&](std::size_t index) { return numbers_of(table, index, style); });
  const auto named = places.volume;
  if (named) columns.volumes = numbers_of(table, *named, style, true);
  places.settle_volume(
      std::ranges::any_of(columns.volumes, [](double volume) { return volume > 0; }), reading);
  if (places.volume != named) columns.volumes = numbers_of(table, *places.volume, style, true);
  if (places.adjusted_close)
    columns.adjusted_closes = numbers_of(table, *places.adjusted_close, style);
  columns.volumes.resize(table.rows);
  return columns;
}

}  // namespace

std::vector<Candle> read_candle_table(const Table& table, Reading& reading) {
  const Columns columns = blaming(reading.name, [&] { return gather(table, reading); });
  const auto& [open, high, low, close] = columns.prices;
  CandleRows rows(reading, ": row ");
  rows.reserve(table.rows);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const bool has_volume = !std::isnan(columns.volumes[row]);
    const std::array values{open[row], high[row], low[row], close[row],
                            has_volume ? columns.volumes[row] : 0};
    if (std::all_of(values.begin(), values.end() - 1,
                    [](double price) { return std::isnan(price); })) {
      rows.pass_over(row + 1, "with no prices");
      continue;
    }
    WrittenTime time;
    try {
      for (std::size_t index = 0; index < values.size(); ++index) {
        if (std::isfinite(values.at(index))) continue;
        throw InputError("{} is {}", index < price_names.size() ? price_names.at(index) : "volume",
                         values.at(index));
      }
      time = time_at(columns.time, columns.clock, row);
    } catch (const InputError& error) {
      rows.refuse(row + 1, error.what(), {open[row], high[row], low[row], close[row]});
      continue;
    }
    if (!has_volume) rows.miss_volume();
    rows.add(row + 1, time, {0, values[0], values[1], values[2], values[3], values[4]},
             columns.adjusted_closes.empty() ? std::nullopt
                                             : std::optional(columns.adjusted_closes[row]));
  }
  std::vector<Candle> candles = rows.finish();
  const auto* times = std::get_if<TimeValues>(&columns.time);
  if (const auto zone = times != nullptr ? TimeZone::find(times->zone) : std::nullopt)
    reading.stamping.clock = FileClock::of_zone(*zone, candles.front().time, candles.back().time);
  return candles;
}

}  // namespace lockstep
