#include "data/resample.hpp"

#include <algorithm>
#include <set>

#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "strategy/session_clock.hpp"

namespace lockstep {
namespace {

/// The fine candles that make up one coarse candle.
struct Group {
  CandleSpan span;
  Millis first_open = 0;
  Millis last_open = 0;
  Millis last_close = 0;

  bool overruns() const { return last_close > span.end; }
};

std::vector<Group> groups_of(std::span<const Candle> candles, Millis fine, Millis coarse,
                             const FileClock& days) {
  std::vector<Group> groups;
  for (std::size_t row = 0; row < candles.size(); ++row) {
    const Millis open = candles[row].time;
    if (groups.empty() || open >= groups.back().span.end)
      groups.push_back({span_holding(open, coarse, days), open});
    groups.back().last_open = open;
    groups.back().last_close =
        close_of(open, fine, row + 1 < candles.size() ? candles[row + 1].time : INT64_MAX);
  }
  return groups;
}

/// Whether any boundary between two groups falls in the middle of trading, with no pause.
bool cut_trading(std::span<const Group> groups) {
  return std::ranges::adjacent_find(groups, [](const Group& one, const Group& next) {
           return one.last_close == next.first_open;
         }) != groups.end();
}

/// The time of day at which trading opens after the longest pause that all days share, if there is
/// one.
std::optional<Millis> daily_open(const CandleRun& run) {
  std::set<Millis> opens;
  for (const Candle& candle : run.candles)
    opens.insert(run.clock.shown_at(candle.time) % millis_per_day);
  // One day alone does not tell its open from where the data happens to begin.
  if (opens.size() == run.candles.size()) return std::nullopt;
  std::optional<Millis> first;
  Millis longest = run.timeframe;
  Millis before = *opens.rbegin() - millis_per_day;
  for (const Millis open : opens) {
    const Millis step = open - std::exchange(before, open);
    if (step <= longest) continue;
    longest = step;
    first = open;
  }
  return first;
}

/// Whether the data begins or ends inside `edge`. It does if `edge` lacks candles for longer than
/// another group at the same time of day, since a market that is shut would leave all of them
/// short.
bool is_cut_short(const Group& edge, std::span<const Group> groups, const FileClock& days,
                  const std::function<Millis(const Group&)>& idle) {
  const auto time_of_day = [&](const Group& group) {
    return days.shown_at(group.span.start) % millis_per_day;
  };
  bool has_others = false;
  for (const Group& other : groups) {
    if (&other == &edge || time_of_day(other) != time_of_day(edge)) continue;
    if (idle(other) < idle(edge)) return true;
    has_others = true;
  }
  return !has_others && idle(edge) > 0;
}

}  // namespace

std::vector<Candle> join_candles(std::span<const Candle> candles,
                                 const std::function<Millis(Millis)>& open_of) {
  std::vector<Candle> made;
  for (const Candle& candle : candles) {
    const Millis open = open_of(candle.time);
    if (made.empty() || made.back().time != open) {
      made.push_back(candle);
      made.back().time = open;
      continue;
    }
    Candle& whole = made.back();
    whole.high = std::max(whole.high, candle.high);
    whole.low = std::min(whole.low, candle.low);
    whole.close = candle.close;
    whole.volume += candle.volume;
  }
  return made;
}

FileClock choose_days(const CandleRun& run, Millis coarse, Reading& reading) {
  if (const std::optional<Session>& session = reading.rules.session) {
    return session->clock(run.clock, run.candles.front().time - coarse,
                          run.candles.back().time + coarse);
  }
  if (run.timeframe >= millis_per_day) return {};
  const auto grouped = [&](const FileClock& days) {
    return groups_of(run.candles, run.timeframe, coarse, days);
  };
  const auto fit = [](const std::vector<Group>& groups) {
    return std::ranges::none_of(groups, &Group::overruns);
  };
  const std::vector<Group> in_utc = grouped({});
  if (!run.clock.is_utc()) {
    const std::vector<Group> own = grouped(run.clock);
    const bool keeps_days = coarse >= millis_per_day && cut_trading(in_utc) && !cut_trading(own);
    if (fit(own) && (keeps_days || !fit(in_utc))) {
      reading.remark(fmt::format("days begin at midnight on the file's own clock; {} changes that",
                                 "session"_option));
      return run.clock;
    }
  }
  const auto open = fit(in_utc) ? std::nullopt : daily_open(run);
  if (!open || !fit(grouped(run.clock.with_days_from(*open)))) return {};
  reading.remark(fmt::format("days begin with their first candle, at {}; {} changes that",
                             format_time(*open).substr(11, 5), "session"_option));
  return run.clock.with_days_from(*open);
}

std::vector<Candle> resample(std::span<const Candle> candles, Millis fine, Millis coarse,
                             Reading& reading, const FileClock& days) {
  const std::vector<Group> groups = groups_of(candles, fine, coarse, days);
  if (const auto across = std::ranges::find_if(groups, &Group::overruns); across != groups.end()) {
    throw InputError(
        "{}: the candle of {} lies across two of {}, one of which begins at {}; say when days "
        "begin with {}, or give finer candles",
        reading.name, format_time(across->last_open), format_duration(coarse),
        format_time(across->span.end), "session"_option);
  }
  std::vector<Candle> made = join_candles(candles, [group = groups.begin()](Millis time) mutable {
    if (time > group->last_open) ++group;
    return group->span.time;
  });
  reading.remark(
      fmt::format("resampled from {} to {}", format_duration(fine), format_duration(coarse)));
  const auto drop = [&](auto place, const char* what) {
    reading.warn(fmt::format("the data {} inside the {} candle of {}, which is left out", what,
                             format_duration(coarse),
                             format_time(std::max<Millis>(place->time, 0))));
    made.erase(place);
  };
  const auto idle_at_first = [](const Group& one) { return one.first_open - one.span.start; };
  const auto idle_at_last = [](const Group& one) { return one.span.end - one.last_close; };
  if (!made.empty() &&
      (made.front().time < 0 || is_cut_short(groups.front(), groups, days, idle_at_first)))
    drop(made.begin(), "begins");
  if (!made.empty() && is_cut_short(groups.back(), groups, days, idle_at_last))
    drop(made.end() - 1, "ends");
  if (made.empty())
    throw InputError("{}: it does not span one whole candle of {}", reading.name,
                     format_duration(coarse));
  return made;
}

}  // namespace lockstep
