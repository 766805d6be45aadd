#include "base/time/time_zone.hpp"

#include <date/tz.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/written_time.hpp"

namespace lockstep {
namespace {

const date::time_zone* find_zone(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const date::time_zone& zone : date::get_tzdb().zones) {
    if (lower_case(zone.name()) == wanted) return &zone;
  }
  return nullptr;
}

}  // namespace

TimeZone::TimeZone(std::string_view name) {
  const auto found = find(name);
  if (!found) {
    throw InputError(
        "{} is not a time zone; write it like Europe/Athens, UTC+2 or America/New_York+7",
        excerpt(name));
  }
  *this = *found;
}

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  if (name.empty()) return std::nullopt;
  TimeZone zone;
  zone.name_ = name;
  // Etc/GMT+2 is a name in the zone database and not an offset. It lies west of Greenwich.
  const std::size_t sign =
      name.starts_with("Etc/") ? std::string_view::npos : name.find_last_of("+-");
  if (sign != std::string_view::npos) {
    if (const auto offset = parse_utc_offset(name.substr(sign))) {
      zone.offset_ = *offset;
      name = sign == 0 ? "UTC" : name.substr(0, sign);
    }
  }
  if (upper_case(name) == "UTC" || upper_case(name) == "GMT") return zone;
  zone.zone_ = find_zone(name);
  return zone.zone_ == nullptr ? std::nullopt : std::optional(zone);
}

std::optional<TimeZone::Moments> TimeZone::in_utc(Millis local) const {
  local -= offset_;
  if (zone_ == nullptr) return Moments{local, local};
  const date::local_info info =
      zone_->get_info(date::local_seconds(std::chrono::seconds(local / millis_per_second)));
  if (info.result == date::local_info::nonexistent) return std::nullopt;
  const auto by = [&](const date::sys_info& rule) {
    return local - rule.offset.count() * millis_per_second;
  };
  return Moments{by(info.first),
                 by(info.result == date::local_info::unique ? info.first : info.second)};
}

TimeZone::Offset TimeZone::offset_at(Millis moment) const {
  if (zone_ == nullptr) return {offset_, INT64_MAX};
  const date::sys_info rule =
      zone_->get_info(date::sys_seconds(std::chrono::seconds(moment / millis_per_second)));
  return {offset_ + rule.offset.count() * millis_per_second,
          rule.end.time_since_epoch().count() * millis_per_second};
}

}  // namespace lockstep
