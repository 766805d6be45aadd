// Tests that higher timeframes, other pairs, columns and the time of day never show the future.
#include "backtest/market/inputs.hpp"

#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {

TEST_CASE("a higher timeframe's candle comes once, when it is known to have closed") {
  Resample four_hours(4 * millis_per_hour);
  std::vector<std::pair<Millis, Candle>> seen;
  for (const Millis index : {2, 3, 4, 5, 6, 7, 8, 9, 15}) {
    const auto price = static_cast<double>(index);
    const Candle candle{hour(index), price, price + 1, price - 1, price + 0.5, 1};
    for (const Candle& closed : four_hours(Context(candle, millis_per_hour))) {
      seen.emplace_back(index, closed);
    }
  }
  CHECK(seen == decltype(seen){{7, {hour(4), 4, 8, 3, 7.5, 4}},
                               {15, {hour(8), 8, 10, 7, 9.5, 2}},
                               {15, {hour(12), 15, 16, 14, 15.5, 1}}});
}

TEST_CASE("candles that are resampled to their own length come as they are, across gaps too") {
  for (Resample same : {Resample(millis_per_hour), Resample::from_first_day(millis_per_hour)}) {
    for (const Millis index : {2, 3, 4, 7, 8, 30, 31}) {
      const auto price = static_cast<double>(index);
      const Candle candle{hour(index), price, price + 1, price - 1, price + 0.5, 1};
      const Resample::Closed closed = same(Context(candle, millis_per_hour));
      CHECK(std::vector(closed.begin(), closed.end()) == std::vector{candle});
      const Resample::Closed repeated = same(candle, millis_per_hour);
      CHECK(repeated.begin() == repeated.end());
    }
  }
}

TEST_CASE("the time of day and the weekday are UTC's") {
  // 2024 began on a Monday.
  const Millis time = hour(2 * 24 + 13) + 5 * millis_per_minute;
  CHECK(day_of_week(time) == 2);
  CHECK(hour_of_day(time) == 13);
  CHECK(minute_of_day(time) == 785);
  CHECK(start_of(time, millis_per_week) == new_year);
}

TEST_CASE("another pair shows its latest closed candle") {
  const Market market({hourly({{1}, {1}, {1}, {1}})}, millis_per_hour);
  const Series other{"B", {{hour(1), 5, 5, 5, 5}, {hour(3), 7, 7, 7, 7}, {hour(4), 9, 9, 9, 9}}};
  const std::vector<Candle> seen = align_others(market, std::vector{other});
  CHECK_FALSE(is_defined(seen.at(0).close));
  CHECK(std::vector(seen.begin() + 1, seen.end()) ==
        std::vector{other.candles[0], other.candles[0], other.candles[1]});
}

TEST_CASE("a column shows the latest value stamped before the close, the pair's own first") {
  const Market market({hourly({{1}, {1}}), hourly({{1}, {1}}, "B")}, millis_per_hour);
  const std::vector<ColumnSeries> columns{{"rate", "", {{hour(0), 1}, {hour(1), 2}, {hour(2), 3}}},
                                          {"rate", "B", {{hour(1) - 1, 9}}}};
  CHECK(align_columns(market, std::array{"rate"}, columns) == std::vector<double>{1, 9, 2, 9});
}

}  // namespace lockstep::test
