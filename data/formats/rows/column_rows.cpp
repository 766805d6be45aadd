#include "data/formats/rows/column_rows.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

std::optional<ColumnPlaces> ColumnPlaces::in(const ColumnNames& header,
                                             std::span<const char* const> names) {
  ColumnPlaces places;
  for (const char* name : names) {
    if (const auto column = header.find({name})) places.wanted.emplace_back(name, *column);
  }
  const auto time = TimeColumns::in(header);
  if (!time || places.wanted.empty()) return std::nullopt;
  places.time = *time;
  places.zone = time->zone_in(header);
  places.pair = header.find({"pair"});
  return places;
}

ColumnRows::ColumnRows(const ColumnPlaces& places, Reading& reading, std::string row_label)
    : reading_(&reading), times_(reading, std::move(row_label)) {
  for (const auto& wanted : places.wanted) names_.push_back(wanted.first);
  if (places.zone) times_.assume_zone(*places.zone, "as the header says");
}

void ColumnRows::add(std::size_t row, const WrittenTime& time, std::string_view pair,
                     std::vector<double> numbers) {
  times_.add(row, time);
  rows_.push_back({row, time.value, upper_case(pair), std::move(numbers)});
}

void ColumnRows::settle(const std::optional<TimeZone>& shown_in) {
  times_.settle({.time = [&](std::size_t item) -> Millis& { return rows_[item].time; },
                 .before = [&](std::size_t item) { return same_pair_before(item); }});
  if (!shown_in || rows_.empty()) return;
  const auto [first, last] = std::ranges::minmax_element(rows_, {}, &Row::time);
  reading_->stamping.clock = FileClock::of_zone(*shown_in, first->time, last->time);
}

std::optional<std::size_t> ColumnRows::same_pair_before(std::size_t item) const {
  for (std::size_t before = item; before-- > 0;) {
    if (rows_[before].pair == rows_[item].pair) return before;
  }
  return std::nullopt;
}

/// Moves a time onto the time line of daily candles. It takes the latest result of any pair's
/// clock, so that no pair sees a value early.
Millis ColumnRows::known_from(Millis time, std::span<const FileClock> datings) const {
  if (datings.empty()) return time;
  // A value at its own midnight belongs to that date, as a daily candle does.
  const Millis own = reading_->stamping.clock.shown_at(time);
  Millis latest = own % millis_per_day == 0 ? own : INT64_MIN;
  for (const FileClock& dating : datings) latest = std::max(latest, dating.steady_at(time));
  return latest;
}

void ColumnValues::add(const ColumnRows& rows, const ColumnRequest& request) {
  for (const ColumnRows::Row& row : rows.rows_) {
    const Millis from = rows.known_from(row.time, request.datings);
    for (std::size_t index = 0; index < row.values.size(); ++index) {
      const double number = row.values[index];
      if (!is_defined(number)) continue;
      const std::string& name = rows.names_[index];
      const auto kept = values_[{name, row.pair}].emplace(row.time, Value{number, from}).first;
      if (kept->second.number == number) continue;
      throw InputError("{}: {} has two values for {}; correct or remove the row",
                       rows.place(row.number), name, format_time(row.time));
    }
  }
  if (request.notes != nullptr)
    std::ranges::copy(rows.reading_->notes, std::back_inserter(*request.notes));
}

std::vector<ColumnSeries> ColumnValues::series() const {
  std::vector<ColumnSeries> columns;
  for (const auto& [key, by_time] : values_) {
    ColumnSeries& column = columns.emplace_back(ColumnSeries{key.first, key.second});
    Millis reached = INT64_MIN;
    for (const auto& [time, value] : by_time) {
      reached = std::max(reached, value.known_from);
      column.values.push_back({reached, value.number});
    }
  }
  return columns;
}

}  // namespace lockstep
