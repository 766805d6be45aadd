#include "data/formats/table_cells.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "data/formats/text/csv_cells.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

TableColumn column_of(const Table& table, std::size_t index) {
  TableColumn column = table.column(index);
  const auto size = [](const auto& values) {
    if constexpr (requires { values.size(); })
      return values.size();
    else
      return values.values.size();
  };
  if (std::visit(size, column) != table.rows)
    throw InputError("the column {} has another length than the rest", excerpt(table.names[index]));
  return column;
}

std::vector<double> numbers_of(const Table& table, std::size_t index, NumberStyle style,
                               bool is_volume) {
  TableColumn column = column_of(table, index);
  if (auto* numbers = std::get_if<std::vector<double>>(&column)) return std::move(*numbers);
  const auto* texts = std::get_if<std::vector<std::string>>(&column);
  if (texts == nullptr)
    throw InputError("the column {} holds times, and not numbers", excerpt(table.names[index]));
  std::vector<double> numbers;
  numbers.reserve(texts->size());
  for (const std::string& text : *texts) style.learn_from(trim(text));
  try {
    for (const std::string& text : *texts) {
      const std::string_view cell = trim(text);
      if (is_missing(cell)) {
        numbers.push_back(undefined);
      } else {
        numbers.push_back(is_volume ? style.read_volume(cell) : style.read(cell));
      }
    }
  } catch (const InputError& error) {
    throw InputError("row {}: {} {}", numbers.size() + 1, table.names[index], error.what());
  }
  return numbers;
}

std::string text_at(const TableColumn& column, std::size_t row) {
  if (const auto* texts = std::get_if<std::vector<std::string>>(&column)) return (*texts)[row];
  if (const auto* numbers = std::get_if<std::vector<double>>(&column))
    return fmt::to_string((*numbers)[row]);
  const Millis time = std::get<TimeValues>(column).values[row];
  return time <= -end_of_time || time >= end_of_time ? "" : format_time(time);
}

WrittenTime time_at(const TableColumn& time, const std::optional<TableColumn>& clock,
                    std::size_t row) {
  if (const auto* times = std::get_if<TimeValues>(&time); times != nullptr && !clock) {
    const Millis value = times->values[row];
    if (value <= -end_of_time || value >= end_of_time) throw InputError("the time is missing");
    return {.value = value, .has_zone = times->has_zone, .has_clock = value % millis_per_day != 0};
  }
  if (const auto* numbers = std::get_if<std::vector<double>>(&time)) {
    if (const auto value = from_epoch_count((*numbers)[row])) return {*value};
  }
  const std::string date = text_at(time, row);
  const std::string of_day = clock ? text_at(*clock, row) : "";
  return read_time({trim(date), trim(of_day)}, {0, 1});
}

std::string hash_of_cells(const Table& table) {
  Digest digest;
  for (std::size_t index = 0; index < table.names.size(); ++index) {
    digest.add_text(table.names[index]);
    const TableColumn column = column_of(table, index);
    if (const auto* times = std::get_if<TimeValues>(&column)) {
      digest.add_text(times->has_zone ? times->zone : "no zone");
      for (const Millis time : times->values) digest.add(static_cast<double>(time));
    } else if (const auto* numbers = std::get_if<std::vector<double>>(&column)) {
      for (const double number : *numbers) digest.add(is_defined(number) ? number : undefined);
    } else {
      for (const std::string& text : std::get<std::vector<std::string>>(column))
        digest.add_text(text);
    }
  }
  return digest.finish();
}

}  // namespace lockstep
