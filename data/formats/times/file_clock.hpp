#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time/time_zone.hpp"

namespace lockstep {

/// The offset from UTC of a file's or a session's clock, which changes in steps over time. It can
/// be the `Clock` of span_holding().
class FileClock {
 public:
  struct Step {
    Millis from = 0;  ///< When the offset starts. The first step also holds before that.
    Millis ahead = 0;
  };

  /// Makes the clock of UTC.
  FileClock() = default;
  /// The steps may come in any order.
  explicit FileClock(std::vector<Step> steps);
  /// Makes a clock from the offsets of a file's rows, in any order. A change is put halfway between
  /// two rows.
  static FileClock of_rows(std::vector<Step> rows);
  static FileClock of_zone(const TimeZone& zone, Millis from, Millis to);

  bool is_utc() const {
    return std::ranges::all_of(steps_, [](const Step& step) { return step.ahead == 0; });
  }
  Millis shown_at(Millis moment) const;
  /// Like shown_at(), but the clock stands still instead of being put back, so that moments keep
  /// their order.
  Millis steady_at(Millis moment) const;
  /// Converts a time on this clock to UTC. For a time that comes twice, it gives the first.
  Millis moment_of(Millis shown) const;

  /// A clock that shows midnight when this one shows the time of day `start`.
  FileClock with_days_from(Millis start) const;
  /// Adds the steps of a clock that covers another stretch of time.
  void join(const FileClock& other);

 private:
  std::size_t step_at(Millis moment) const;

  std::vector<Step> steps_;
};

/// The value of --session: the time at which each trading day begins.
class Session {
 public:
  /// Takes "17:00 America/New_York", or "09:30" for the file's own clock. Throws an InputError for
  /// anything else.
  explicit Session(std::string_view text);

  const std::string& text() const { return text_; }
  /// A clock that shows midnight when a session begins, valid from `from` to `to`.
  FileClock clock(const FileClock& files_own, Millis from, Millis to) const;

 private:
  std::string text_;
  Millis start_ = 0;
  std::optional<TimeZone> zone_;
};

}  // namespace lockstep
