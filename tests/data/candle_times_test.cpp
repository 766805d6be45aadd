// Close times, dates, sessions, and the times of column files.
#include "base/time/time.hpp"
#include "data/dataset.hpp"
#include "data/formats/column_csv.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

using Stamps = std::vector<std::string>;

/// Reads a file with these times. Each row's prices are its number, counted from 1.
Dataset stamped_at(const Stamps& times, const DataRequest& request = {},
                   const std::string& heading = "time") {
  std::string text = heading + ",open,high,low,close,volume\n";
  for (std::size_t row = 0; row < times.size(); ++row)
    text += fmt::format("{0},{1},{1},{1},{1},1\n", times[row], row + 1);
  const Scratch scratch;
  const std::filesystem::path file = scratch.write("a.csv", text);
  return load_dataset({&file, 1}, request);
}

/// Each candle's open as month, day, hour and minute in UTC.
Stamps short_opens(const Dataset& dataset) {
  Stamps opens;
  for (const Candle& candle : dataset.series.front().candles)
    opens.push_back(format_time(candle.time).substr(5, 11));
  return opens;
}

Stamps each_day_at(const Stamps& dates, const Stamps& clocks) {
  Stamps times;
  for (const std::string& date : dates) {
    for (const std::string& clock : clocks) times.push_back(fmt::format("{} {}", date, clock));
  }
  return times;
}

std::vector<ColumnSeries> scores_in(const std::string& text, const ColumnRequest& request = {}) {
  const Scratch scratch;
  const std::filesystem::path file = scratch.write("scores.csv", text);
  return read_column_files({&file, 1}, std::array{"score"}, request);
}

Stamps times_of_values(const ColumnSeries& column) {
  Stamps times;
  for (const Stamped& value : column.values) times.push_back(format_time(value.time).substr(5, 11));
  return times;
}

}  // namespace

TEST_CASE("a day or a week that is written in UTC keeps its date, despite a special session") {
  Stamps evenings;
  // Midnight in Mumbai, on five weeks of weekdays and on one Saturday.
  for (Millis day = 0; day < 35; ++day) {
    if (day % 7 < 5 || day == 12)
      evenings.push_back(format_time(hour(24 * day - 6) + 30 * millis_per_minute));
  }
  CHECK(short_opens(stamped_at(evenings)).front() == "01-01T00:00");
  CHECK(short_opens(stamped_at({"2024-01-07T23:00Z", "2024-01-14T23:00Z", "2024-01-21T23:00Z"})) ==
        Stamps{"01-08T00:00", "01-15T00:00", "01-22T00:00"});
}

TEST_CASE("a column whose name only sounds like an open does not displace the time") {
  const auto [name, cell] = GENERATE(
      table<std::string, std::string>({{"start", "False"}, {"start_time", "2024-01-01 00:00"}}));
  CHECK(short_opens(stamped_at({cell + ",2024-01-01 10:00", cell + ",2024-01-01 11:00"}, {},
                               name + ",timestamp")) == Stamps{"01-01T10:00", "01-01T11:00"});
}

TEST_CASE("a close time is not taken for an open") {
  const Stamps hours{"01-08T10:00", "01-08T11:00"};
  const Stamps closes{"2024-01-08T11:00Z", "2024-01-08T12:00Z"};
  CHECK(short_opens(stamped_at(closes, {.rules = {.times = Times::closes}})) == hours);
  CHECK(short_opens(stamped_at(closes, {}, "close_time")) == hours);
  CHECK(short_opens(stamped_at({"2024-01-08T10:59:59.999Z", "2024-01-08T11:59:59.999Z"})) == hours);
  CHECK(short_opens(stamped_at({"2024-01-08T10:59:59Z", "2024-01-08T11:59:59Z"})) == hours);
  CHECK(short_opens(stamped_at(
            {"2024-01-08T11:00Z,2024-01-08T10:00Z", "2024-01-08T12:00Z,2024-01-08T11:00Z"}, {},
            "timestamp,timeOpen")) == hours);
  CHECK(short_opens(stamped_at(closes, {.rules = {.times = Times::opens}}, "close_time")).front() ==
        "01-08T11:00");
}

TEST_CASE("a session's short last candle opens where the one before it closed") {
  const Dataset read = stamped_at(
      each_day_at({"2024-01-08", "2024-01-09"}, {"13:30Z", "14:30Z", "15:30Z", "16:00Z"}),
      {.rules = {.times = Times::closes}});
  CHECK(read.timeframe == millis_per_hour);
  CHECK(short_opens(read) == Stamps{"01-08T12:30", "01-08T13:30", "01-08T14:30", "01-08T15:30",
                                    "01-09T12:30", "01-09T13:30", "01-09T14:30", "01-09T15:30"});
}

TEST_CASE("days, weeks and months that are stamped at their ends begin on their first dates") {
  const DataRequest closes{.rules = {.times = Times::closes}};
  const Stamps days{"01-08T00:00", "01-09T00:00"};
  CHECK(short_opens(stamped_at({"2024-01-09T00:00Z", "2024-01-10T00:00Z"}, closes)) == days);
  CHECK(short_opens(stamped_at({"2024-01-08 16:00-05:00", "2024-01-09 16:00-05:00"}, closes)) ==
        days);
  CHECK(short_opens(stamped_at({"2024-01-08", "2024-01-09"}, closes)) == days);
  CHECK(short_opens(stamped_at({"2024-01-12", "2024-01-19"})) ==
        Stamps{"01-08T00:00", "01-15T00:00"});
  CHECK(short_opens(stamped_at({"2024-01-31", "2024-02-29", "2024-03-28", "2024-04-30"})) ==
        Stamps{"01-01T00:00", "02-01T00:00", "03-01T00:00", "04-01T00:00"});
}

TEST_CASE("times of one layout are closes in UTC where the rows have volumes") {
  const auto first_with = [](int volume) {
    const Scratch scratch;
    const std::filesystem::path file = scratch.write(
        "a.txt", fmt::format("20240205 090100;2;4;1;3;{0}\n20240205 090200;2;4;1;3;{0}\n", volume));
    return short_opens(load_dataset({&file, 1})).front();
  };
  CHECK(first_with(70) == "02-05T09:00");
  CHECK(first_with(0) == "02-05T14:01");
}

TEST_CASE("a daily candle belongs to its own date") {
  const Stamps dates{"2024-03-07", "2024-03-08", "2024-03-11"};
  const Stamps times = GENERATE_COPY(values<Stamps>({
      each_day_at(dates, {"00:00+09:00"}),
      each_day_at(dates, {"10:00+11:00"}),
      {"2024-03-07 00:00-05:00", "2024-03-08 00:00-05:00", "2024-03-11 00:00-04:00"},
      {"2024-03-07T14:30Z", "2024-03-08T14:30Z", "2024-03-11T13:30Z"},
      {"2024-03-06T22:00Z", "2024-03-07T22:00Z", "2024-03-10T21:00Z"},
      {"2024-03-06 19:00-05:00", "2024-03-07 19:00-05:00", "2024-03-10 20:00-04:00"},
  }));
  CAPTURE(times);
  const Dataset read = stamped_at(times);
  CHECK(short_opens(read) == Stamps{"03-07T00:00", "03-08T00:00", "03-11T00:00"});
  CHECK(read.warnings.empty());
}

TEST_CASE("months have one timeframe, and pairs may begin in different ones") {
  const Dataset early = stamped_at({"2023-02-01", "2023-03-01", "2023-04-01", "2023-05-01"});
  const Dataset late = stamped_at({"2023-04-01", "2023-05-01", "2023-06-01", "2023-07-01"});
  const Dataset march = stamped_at({"2023-03-01", "2023-04-01"});
  CHECK(early.timeframe == 31 * millis_per_day);
  CHECK(late.timeframe == early.timeframe);
  CHECK(early.warnings.empty());
  CHECK_NOTHROW(check_same_grid(early.series.front(), march.series.front(), early.timeframe));
}

TEST_CASE("days follow a broker's clock where those of UTC would cut its candles") {
  const Dataset days = stamped_at(
      each_day_at({"2024-03-08", "2024-03-11"},
                  {"00:00", "04:00", "08:00", "12:00", "16:00", "20:00"}),
      {.wanted = {.timeframe = millis_per_day}, .rules = {.zone = TimeZone("America/New_York+7")}});
  CHECK(days.series.front().candles ==
        std::vector<Candle>{{*parse_time("2024-03-08"), 1, 6, 1, 6, 6},
                            {*parse_time("2024-03-11"), 7, 12, 7, 12, 6}});
}

TEST_CASE("an exchange's day is not cut at midnight in UTC") {
  const Dataset days = stamped_at(
      each_day_at({"2024-01-08", "2024-01-09"}, {"10:00+11:00", "11:00+11:00", "12:00+11:00"}),
      {.wanted = {.timeframe = millis_per_day}});
  CHECK(days.series.front().candles ==
        std::vector<Candle>{{*parse_time("2024-01-08"), 1, 3, 1, 3, 3},
                            {*parse_time("2024-01-09"), 4, 6, 4, 6, 3}});
  CHECK(days.warnings.empty());
}

TEST_CASE("hours are joined from the session's open, through a change of the clock") {
  Stamps times = each_day_at({"2024-11-01", "2024-11-04"}, {"09:30", "10:30", "11:30"});
  const DataRequest request{.wanted = {.timeframe = 2 * millis_per_hour},
                            .rules = {.zone = TimeZone("America/New_York")}};
  CHECK(short_opens(stamped_at(times, request)) ==
        Stamps{"11-01T13:30", "11-01T15:30", "11-04T14:30", "11-04T16:30"});
  times.emplace_back("2024-11-05 09:30");
  CHECK_THAT(stamped_at(times, request).warnings.at(0), has("ends inside"));
}

TEST_CASE("days follow a session that is given, with 23 hours when summer time begins") {
  Stamps times;
  const Millis friday_at_five = *parse_time("2024-03-08T22:00Z");
  for (Millis at = 0; at < 24 + 23 + 24; ++at)
    times.push_back(format_time(friday_at_five + at * millis_per_hour));
  const Dataset days = stamped_at(times, {.wanted = {.timeframe = millis_per_day},
                                          .rules = {.session = Session("17:00 America/New_York")}});
  CHECK(days.series.front().candles ==
        std::vector<Candle>{{*parse_time("2024-03-09"), 1, 24, 1, 24, 24},
                            {*parse_time("2024-03-10"), 25, 47, 25, 47, 23},
                            {*parse_time("2024-03-11"), 48, 71, 48, 71, 24}});
  CHECK_THROWS_WITH(stamped_at(times, {.wanted = {.timeframe = millis_per_day},
                                       .rules = {.session = Session("09:30")}}),
                    has("lies across two") && has("--session"));
  CHECK_THROWS_WITH(Session("evening"), has("no session"));
}

TEST_CASE("a column file's times are read as those of candles") {
  const ColumnRequest new_york{.rules = {.zone = TimeZone("America/New_York")}};
  CHECK(times_of_values(
            scores_in("time,score\n2024-01-08 10:00,1\n2024-07-08 10:00,2", new_york).at(0)) ==
        Stamps{"01-08T15:00", "07-08T14:00"});
  const std::string content =
      GENERATE("date;score\n12/02/2024;1,5\n13/02/2024;2\n14/02/2024;NaN\nTotal;3,5",
               ",score\n45334,1.5\n45335,2", "time,score\n2024021200,1.5\n2024021300,2",
               "Time (UTC+2),score\n2024-02-12 02:00,1.5\n2024-02-13 02:00,2");
  const ColumnSeries scores = scores_in(content).at(0);
  CHECK(times_of_values(scores) == Stamps{"02-12T00:00", "02-13T00:00"});
  CHECK(scores.values.front().value == 1.5);
  CHECK_THROWS_WITH(scores_in("date,score\n01/02/2024,1"), has("--date-order"));

  const auto repeated = scores_in(
      "time,pair,score\n2024-11-03 01:00,A,1\n2024-11-03 01:00,B,1\n"
      "2024-11-03 01:00,A,2\n2024-11-03 01:00,B,2",
      new_york);
  CHECK(times_of_values(repeated.at(1)) == Stamps{"11-03T05:00", "11-03T06:00"});
}

}  // namespace lockstep::test
