#include "daemon/inputs/column_wait.hpp"

#include <algorithm>
#include <ranges>

#include "base/log.hpp"

namespace lockstep {
namespace {

/// After this many waits in vain the column's writer has probably stopped, and every candle would
/// be late for nothing.
constexpr int most_misses = 3;

/// Whether the candle that opens then should have a row that is not there yet. A column is taken to
/// keep the shortest of its latest three intervals, so one that comes every eight hours holds up no
/// candle in between.
bool is_due(const ColumnSeries& column, Millis open, Millis timeframe) {
  constexpr std::size_t rows_for_three_intervals = 4;
  std::vector<Millis> ages;  // The latest rows' ages, in candles.
  for (const Stamped& row : std::views::reverse(column.values)) {
    if (row.time >= open) return false;
    const Millis age = (open - row.time + timeframe - 1) / timeframe;
    if (ages.empty() || age > ages.back()) ages.push_back(age);
    if (ages.size() == rows_for_three_intervals)
      return ages[0] >= std::min({ages[1] - ages[0], ages[2] - ages[1], ages[3] - ages[2]});
  }
  return true;
}

}  // namespace

// A bar waits for half a candle at most, so that an entry still falls within the next one.
ColumnWait::ColumnWait(ColumnFiles files, Millis longest, Millis timeframe)
    : files_(std::move(files)), longest_(std::min(longest, timeframe / 2)), timeframe_(timeframe) {}

bool ColumnWait::holds_back(const Bar& bar, Millis now) {
  if (!files_.are_given() || bar.age >= longest_) return false;
  if (std::exchange(candle_, bar.time) != bar.time) deadline_ = now + longest_ - bar.age;
  if (!files_.refresh()) return now < deadline_;
  const std::vector<const ColumnSeries*> awaited = awaited_columns(bar);
  if (awaited.empty()) return false;
  if (now < deadline_) return true;

  for (const ColumnSeries* column : awaited) ++misses_of(*column).count;
  log_warning(
      "the column {} has no value for the candle of {} within strategy.column_wait, so the "
      "strategy is shown the one before",
      awaited.front()->name, format_time(bar.time));
  return false;
}

ColumnWait::Misses& ColumnWait::misses_of(const ColumnSeries& column) {
  const Millis latest = column.values.empty() ? 0 : column.values.back().time;
  Misses& misses = misses_[{column.name, column.pair}];
  if (misses.latest_row != latest) misses = {latest};
  return misses;
}

std::vector<const ColumnSeries*> ColumnWait::awaited_columns(const Bar& bar) {
  std::vector<const ColumnSeries*> awaited;
  const std::span<const ColumnSeries* const> sources = files_.lookup().sources();
  for (std::size_t cell = 0; cell < sources.size(); ++cell) {
    const ColumnSeries& column = *sources[cell];
    if (bar.candles.at(cell / files_.columns()) && std::ranges::count(awaited, &column) == 0 &&
        is_due(column, bar.time, timeframe_) && misses_of(column).count < most_misses)
      awaited.push_back(&column);
  }
  return awaited;
}

}  // namespace lockstep
