#pragma once

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

/// How often it has been 17:00 in New York, when margin accounts are charged for the night. Summer
/// time follows the rule of 2007, in arithmetic because a GPU has no zone database.
LOCKSTEP_FN Millis rollovers_by(Millis time) {
  const Millis day = time / millis_per_day;
  // Years are taken to begin in March, and repeat every 400.
  const Millis of_era = (day + 719'468) % 146'097;
  const Millis year = (of_era - of_era / 1460 + of_era / 36'524 - of_era / 146'096) / 365;
  const Millis since_march = of_era - (365 * year + year / 4 - year / 100);
  const Millis latest_sunday = since_march - (day + 4) % 7;
  constexpr Millis eighth_of_march = 7;
  constexpr Millis first_of_november = 245;
  const bool is_summer = latest_sunday >= eighth_of_march && latest_sunday < first_of_november;
  return day + (time % millis_per_day >= (is_summer ? 21 : 22) * millis_per_hour ? 1 : 0);
}

}  // namespace lockstep
