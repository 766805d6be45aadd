#include "data/formats/times/candle_times.hpp"

#include <algorithm>
#include <chrono>

#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "data/timeframe.hpp"

namespace lockstep {
namespace {

using Candles = std::span<const Candle>;

constexpr Millis friday = 4;
constexpr Millis sunday = 6;

/// The midnight before `time`. Unlike start_of(), it works before 1970, where a zone's first day
/// may lie.
Millis day_of(Millis time) {
  return time - (time % millis_per_day + millis_per_day) % millis_per_day;
}

Millis weekday_of(Millis time) { return (day_of(time) / millis_per_day + 3) % 7; }

std::chrono::year_month_day calendar_date(Millis time) {
  return std::chrono::sys_days(std::chrono::days(day_of(time) / millis_per_day));
}

Millis first_of(std::chrono::year_month month) {
  return std::chrono::sys_days(month / 1).time_since_epoch().count() * millis_per_day;
}

bool are_at_midnight_in_utc(Candles candles) {
  return std::ranges::all_of(candles,
                             [](const Candle& one) { return one.time % millis_per_day == 0; });
}

/// A close is often written as its candle's last millisecond, second or minute.
Millis rounded_up(Millis time, Millis timeframe) {
  if ((time + 1) % millis_per_second == 0) return time + 1;
  for (const auto& [unit, whole] : {std::pair(millis_per_second, millis_per_minute),
                                    std::pair(millis_per_minute, millis_per_hour)}) {
    if (timeframe >= whole && (time + unit) % whole == 0) return time + unit;
  }
  return time;
}

void look_for_closes(const CandleRun& run, Reading& reading) {
  if (reading.stamping.shows_closes) return;
  const auto most_are = [&](const auto& holds) {
    return run.candles.size() > 1 && 2 * std::ranges::count_if(run.candles, [&](const Candle& one) {
                                       return holds(run.clock.shown_at(one.time));
                                     }) > std::ssize(run.candles);
  };
  const auto ends_month = [](Millis time) {
    return time % millis_per_day == 0 && calendar_date(time).day() >= std::chrono::day(25);
  };
  if (std::ranges::all_of(run.candles, [&](const Candle& one) {
        return rounded_up(one.time, run.timeframe) != one.time;
      })) {
    reading.assume_closes("since each is the last moment before a round time", false);
  } else if (run.timeframe == month_timeframe && most_are(ends_month)) {
    reading.assume_closes("since they lie at the ends of months", true);
  } else if (run.timeframe == millis_per_week &&
             most_are([](Millis time) { return weekday_of(time) == friday; })) {
    reading.assume_closes("since its weeks are stamped on Fridays", true);
  }
}

void open_within_days(CandleRun& run) {
  Millis close_before = 0;
  for (Candle& candle : run.candles) {
    const Millis close = rounded_up(candle.time, run.timeframe);
    // The last candle of a session may be short.
    candle.time = std::max(close - run.timeframe, std::exchange(close_before, close));
  }
}

/// The open and the end of the day, week or month whose last date is `last`.
std::pair<Millis, Millis> dates_ending_on(Millis last, Millis timeframe) {
  if (timeframe == month_timeframe) {
    const auto date = calendar_date(last);
    const auto month = date.year() / date.month();
    return {first_of(month), first_of(month + std::chrono::months(1))};
  }
  const Millis open = timeframe == millis_per_week ? last - weekday_of(last) * millis_per_day
                                                   : last + millis_per_day - timeframe;
  return {open, open + timeframe};
}

void date_by_closes(CandleRun& run, bool has_time_of_day) {
  for (Candle& candle : run.candles) {
    // A date alone is the last one that the candle covers.
    candle.time =
        has_time_of_day ? rounded_up(candle.time, run.timeframe) : candle.time + millis_per_day;
  }
  const FileClock clock = are_at_midnight_in_utc(run.candles) ? FileClock() : run.clock;
  std::vector<FileClock::Step> steps;
  for (Candle& candle : run.candles) {
    // This looks more than an hour back from the close, since summer time may have moved the clock.
    const Millis inside = clock.shown_at(candle.time - 2 * millis_per_hour);
    const auto [open, end] = dates_ending_on(day_of(inside), run.timeframe);
    steps.push_back({candle.time, end - candle.time});
    candle.time = open;
  }
  run.dating = FileClock(std::move(steps));
  run.clock = {};
}

/// Moves each candle to its date. Returns false, and changes nothing, if two would share a date.
bool move_to_dates(CandleRun& run, const std::function<Millis(Millis)>& date_of, bool begin_days) {
  std::vector<Millis> dates(run.candles.size());
  std::ranges::transform(run.candles, dates.begin(), date_of, &Candle::time);
  if (dates.front() < 0 || std::ranges::adjacent_find(dates, std::greater_equal()) != dates.end())
    return false;
  std::vector<FileClock::Step> steps;
  for (std::size_t row = 0; row < dates.size(); ++row) {
    const Millis time = std::exchange(run.candles[row].time, dates[row]);
    steps.push_back({time, dates[row] - time});
  }
  run.dating = begin_days ? FileClock(std::move(steps)) : run.clock;
  run.clock = {};
  return true;
}

/// Moves daily or longer candles to their dates, if their open times show which those are. Returns
/// whether it did.
bool date_by_opens(CandleRun& run) {
  const auto all = [&](const auto& holds) {
    return std::ranges::all_of(run.candles, holds, &Candle::time);
  };
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(run.candles, holds, &Candle::time);
  };
  const auto shown = [&](Millis time) { return run.clock.shown_at(time); };
  const auto nearest = [&](Millis time) { return day_of(shown(time) + millis_per_day / 2); };
  if (!run.clock.is_utc() && any([&](Millis time) { return shown(time) == nearest(time); }) &&
      all([&](Millis time) { return std::abs(shown(time) - nearest(time)) <= millis_per_hour; }))
    return move_to_dates(run, nearest, true);
  // New Zealand's midnight is the earliest.
  const auto next = [](Millis time) { return day_of(time + 13 * millis_per_hour); };
  if (run.timeframe != millis_per_day) {
    // This covers a week or a month that begins on the evening before its first day.
    return all([&](Millis time) {
             const bool is_first = run.timeframe == month_timeframe
                                       ? calendar_date(next(time)).day() == std::chrono::day(1)
                                       : weekday_of(next(time)) == 0;
             return is_first && next(time) > time;
           }) &&
           move_to_dates(run, next, true);
  }

  // Otherwise only a market that rests at weekends shows which date its times belong to.
  const auto same = [&](Millis time) { return day_of(shown(time)); };
  // Some exchanges hold a special session on a weekend now and then.
  const auto rests_at_weekends = [&](const auto& date_of) {
    constexpr int one_in = 20;
    const auto at_weekends = std::ranges::count_if(
        run.candles, [&](const Candle& one) { return weekday_of(date_of(one.time)) > friday; });
    return at_weekends * one_in <= std::ssize(run.candles);
  };
  if (rests_at_weekends(same) && any([&](Millis time) { return weekday_of(same(time)) == friday; }))
    return move_to_dates(run, same, false);
  return rests_at_weekends(next) && any([](Millis time) { return weekday_of(time) == sunday; }) &&
         move_to_dates(run, next, true);
}

}  // namespace

void settle_opens(CandleRun& run, Reading& reading) {
  run.clock = reading.stamping.clock;
  look_for_closes(run, reading);
  const bool is_daily = run.timeframe % millis_per_day == 0;
  if (reading.rules.times != Times::closes && !reading.stamping.shows_closes) {
    if (is_daily && are_at_midnight_in_utc(run.candles)) {
      run.clock = {};
    } else if (is_daily && date_by_opens(run)) {
      reading.remark("each candle stands at its own date, as midnight in UTC");
    }
    return;
  }
  if (is_daily) {
    date_by_closes(run, reading.stamping.has_time_of_day);
  } else {
    open_within_days(run);
  }
  const auto twin = std::ranges::adjacent_find(run.candles, std::greater_equal(), &Candle::time);
  if (twin == run.candles.end() && run.candles.front().time >= 0) return;
  if (twin == run.candles.end())
    throw InputError("{}: its first candle opens before 1970; remove that row", run.origin);
  throw InputError(
      "{}: read as closes, two of its times belong to the {} candle of {}; remove one, or give {} "
      "opens",
      run.origin, format_duration(run.timeframe), format_time(twin->time), "times"_option);
}

}  // namespace lockstep
