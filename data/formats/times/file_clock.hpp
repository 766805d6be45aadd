#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time/time_zone.hpp"

namespace lockstep {

/// How far a file's or a session's clock is ahead of UTC, as time goes on. It serves
/// span_holding().
class FileClock {
 public:
  struct Step {
    Millis from = 0;  ///< The first step also holds before it.
    Millis ahead = 0;
  };

  /// UTC.
  FileClock() = default;
  /// In any order.
  explicit FileClock(std::vector<Step> steps);
  /// From what it was at the times of rows, in any order. It changes halfway between two of them.
  static FileClock of_rows(std::vector<Step> rows);
  static FileClock of_zone(const TimeZone& zone, Millis from, Millis to);

  bool is_utc() const {
    return std::ranges::all_of(steps_, [](const Step& step) { return step.ahead == 0; });
  }
  Millis shown_at(Millis moment) const;
  /// The same, but where it is about to be put back it waits, so that moments keep their order.
  Millis steady_at(Millis moment) const;
  /// When it first shows that.
  Millis moment_of(Millis shown) const;

  /// One that shows midnight when this one shows the time of day `start`.
  FileClock with_days_from(Millis start) const;
  /// Takes in the clock of another stretch of time.
  void join(const FileClock& other);

 private:
  std::size_t step_at(Millis moment) const;

  std::vector<Step> steps_;
};

/// When each day begins.
class Session {
 public:
  /// "17:00 America/New_York", or "09:30" on a file's own clock. Throws an InputError for anything
  /// else.
  explicit Session(std::string_view text);

  const std::string& text() const { return text_; }
  /// It shows midnight when a session begins, for moments from `from` to `to`.
  FileClock clock(const FileClock& files_own, Millis from, Millis to) const;

 private:
  std::string text_;
  Millis start_ = 0;
  std::optional<TimeZone> zone_;
};

}  // namespace lockstep
