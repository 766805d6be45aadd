#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "strategy/candle.hpp"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming): the library's own name
}

namespace lockstep {

/// The clock that a file's times were read from.
class TimeZone {
 public:
  /// "Europe/Athens", "UTC+2", or a zone with an offset: "America/New_York+7". Throws an InputError
  /// for anything else.
  explicit TimeZone(std::string_view name);

  static std::optional<TimeZone> find(std::string_view name);

  const std::string& name() const { return name_; }

  /// They differ in the hour that the end of summer time repeats.
  struct Moments {
    Millis earlier;
    Millis later;
  };
  /// None in the hour that summer time skips.
  std::optional<Moments> in_utc(Millis local) const;

  struct Offset {
    Millis ahead;  ///< Of UTC.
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
