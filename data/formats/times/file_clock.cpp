#include "data/formats/times/file_clock.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/written_time.hpp"
#include "strategy/session_clock.hpp"

namespace lockstep {

FileClock::FileClock(std::vector<Step> steps) {
  if (!std::ranges::is_sorted(steps, {}, &Step::from)) std::ranges::sort(steps, {}, &Step::from);
  std::ranges::unique_copy(steps, std::back_inserter(steps_), {}, &Step::ahead);
}

FileClock FileClock::of_rows(std::vector<Step> rows) {
  if (!std::ranges::is_sorted(rows, {}, &Step::from)) std::ranges::sort(rows, {}, &Step::from);
  for (std::size_t row = rows.size(); row-- > 1;)
    rows[row].from = std::midpoint(rows[row].from, rows[row - 1].from);
  return FileClock(std::move(rows));
}

FileClock FileClock::of_zone(const TimeZone& zone, Millis from, Millis to) {
  std::vector<Step> steps;
  while (from <= to) {
    const TimeZone::Offset offset = zone.offset_at(from);
    steps.push_back({from, offset.ahead});
    if (offset.until <= from) break;
    from = offset.until;
  }
  return FileClock(std::move(steps));
}

std::size_t FileClock::step_at(Millis moment) const {
  const auto later = std::ranges::upper_bound(steps_, moment, {}, &Step::from);
  return later == steps_.begin() ? 0 : later - steps_.begin() - 1;
}

Millis FileClock::shown_at(Millis moment) const {
  return steps_.empty() ? moment : moment + steps_[step_at(moment)].ahead;
}

Millis FileClock::steady_at(Millis moment) const {
  const std::size_t next = step_at(moment) + 1;
  if (next >= steps_.size()) return shown_at(moment);
  return std::min(shown_at(moment), steps_[next].from + steps_[next].ahead - 1);
}

Millis FileClock::moment_of(Millis shown) const {
  if (steps_.empty()) return shown;
  // No clock is two days ahead.
  std::size_t step = step_at(shown - 2 * millis_per_day);
  while (step + 1 < steps_.size() && shown - steps_[step].ahead >= steps_[step + 1].from) ++step;
  const Millis moment = shown - steps_[step].ahead;
  return step == 0 ? moment : std::max(moment, steps_[step].from);
}

FileClock FileClock::with_days_from(Millis start) const {
  std::vector<Step> steps = steps_.empty() ? std::vector{Step{}} : steps_;
  for (Step& step : steps) step.ahead += session_shift(start);
  return FileClock(std::move(steps));
}

void FileClock::join(const FileClock& other) {
  steps_.insert(steps_.end(), other.steps_.begin(), other.steps_.end());
  std::ranges::sort(steps_, {}, &Step::from);
}

Session::Session(std::string_view text) : text_(trim(text)) {
  const std::string_view start = split(text_, ' ').front();
  const auto time = scan_time(fmt::format("1970-01-01 {}", start));
  if (!time || !time->has_clock || time->has_zone) {
    throw InputError("{} is no session; write it like \"17:00 America/New_York\" or 09:30",
                     excerpt(text));
  }
  start_ = time->value;
  const std::string_view zone = trim(std::string_view(text_).substr(start.size()));
  if (!zone.empty()) zone_.emplace(zone);
}

FileClock Session::clock(const FileClock& files_own, Millis from, Millis to) const {
  return (zone_ ? FileClock::of_zone(*zone_, from, to) : files_own).with_days_from(start_);
}

}  // namespace lockstep
