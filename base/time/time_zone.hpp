#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "strategy/candle.hpp"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming): the library's own name
}

namespace lockstep {

/// A time zone, a fixed offset from UTC, or both added together.
class TimeZone {
 public:
  /// Takes "Europe/Athens", "UTC+2", or a zone with an offset, such as "America/New_York+7". Throws
  /// an InputError for anything else.
  explicit TimeZone(std::string_view name);

  static std::optional<TimeZone> find(std::string_view name);

  const std::string& name() const { return name_; }

  /// The moments in UTC that a local time can mean. They differ only in the hour that is repeated
  /// when summer time ends.
  struct Moments {
    Millis earlier;
    Millis later;
  };
  /// Returns nothing for a time in the hour that summer time skips.
  std::optional<Moments> in_utc(Millis local) const;

  struct Offset {
    Millis ahead;  ///< How far the zone is ahead of UTC.
    Millis until;
  };
  Offset offset_at(Millis moment) const;

 private:
  TimeZone() = default;

  std::string name_;
  const date::time_zone* zone_ = nullptr;
  Millis offset_ = 0;
};

}  // namespace lockstep
