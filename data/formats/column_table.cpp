#include "data/formats/column_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "data/formats/table_cells.hpp"
#include "data/formats/text/csv_cells.hpp"

namespace lockstep {
namespace {

/// The parts of a table that a strategy's columns are read from.
struct ColumnCells {
  ColumnCells(const Table& table, std::span<const char* const> names, DecimalMark decimal) {
    if (names.empty()) throw InputError("the strategy reads no columns");
    const ColumnNames header(Cells(table.names.begin(), table.names.end()));
    if (!TimeColumns::in(header))
      throw InputError("the frame has no times; make them its index, or a column timestamp");
    const auto found = ColumnPlaces::in(header, names);
    if (!found) {
      throw InputError("the frame has no column of the strategy, which reads {}",
                       join({names.begin(), names.end()}));
    }
    places = *found;
    time = column_of(table, places.time.time);
    if (places.time.clock) clock = column_of(table, *places.time.clock);
    if (places.pair) pairs = column_of(table, *places.pair);
    for (const auto& wanted : places.wanted)
      numbers.push_back(numbers_of(table, wanted.second, NumberStyle(decimal)));
  }

  /// `pair` is that of the whole table, or empty.
  void add_row(ColumnRows& rows, std::size_t row, const std::string& pair) const {
    std::vector<double> values;
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      values.push_back(numbers[index][row]);
      if (std::isinf(values.back()))
        throw InputError("{} is {}", places.wanted[index].first, values.back());
    }
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return;
    const std::string own(pairs ? trim(text_at(*pairs, row)) : "");
    if (!own.empty() && !pair.empty() && upper_case(own) != upper_case(pair))
      throw InputError("its pair is {}", excerpt(own));
    rows.add(row + 1, time_at(time, clock, row), own.empty() ? pair : own, std::move(values));
  }

  ColumnPlaces places;
  TableColumn time;
  std::optional<TableColumn> clock;
  std::optional<TableColumn> pairs;
  std::vector<std::vector<double>> numbers;  ///< [wanted column][row]
};

}  // namespace

void add_column_table(ColumnValues& values, const Table& table, const std::string& pair,
                      std::span<const char* const> names, const ColumnRequest& request) {
  Reading reading{pair.empty() ? "columns"_option : fmt::format("{} of {}", "columns"_option, pair),
                  request.rules};
  const ColumnCells cells =
      blaming(reading.name, [&] { return ColumnCells(table, names, request.rules.decimal); });
  ColumnRows rows(cells.places, reading, ": row ");
  for (std::size_t row = 0; row < table.rows; ++row) {
    try {
      cells.add_row(rows, row, pair);
    } catch (const InputError& error) {
      throw InputError("{}: {}; correct or remove the row", rows.place(row + 1), error.what());
    }
  }
  const auto* times = std::get_if<TimeValues>(&cells.time);
  rows.settle(times != nullptr ? TimeZone::find(times->zone) : std::nullopt);
  values.add(rows, request);
}

}  // namespace lockstep
