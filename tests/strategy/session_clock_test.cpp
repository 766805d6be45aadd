#include "strategy/session_clock.hpp"

#include "base/time/time.hpp"
#include "base/time/time_zone.hpp"
#include "strategy/indicators/resample.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

TEST_CASE("a session's rules of summer time agree with the database of zones") {
  const auto [name, clock, from] = GENERATE(table<std::string, SessionClock, std::string>({
      {"America/New_York", SessionClock::new_york(0), "1976-01-01"},
      {"America/Chicago", SessionClock::chicago(0), "1976-01-01"},
      {"Europe/London", SessionClock::london(0), "1996-01-01"},
      {"Europe/Berlin", SessionClock::frankfurt(0), "1996-01-01"},
      {"Asia/Tokyo", SessionClock::tokyo(0), "1970-01-01"},
  }));
  const TimeZone zone(name);
  const Millis end = *parse_time("2026-01-01");
  std::size_t wrong = 0;
  for (Millis time = *parse_time(from); time < end; time += millis_per_hour)
    wrong += clock.shown_at(time) - time != zone.offset_at(time).ahead ? 1 : 0;
  CAPTURE(name);
  CHECK(wrong == 0);
}

TEST_CASE("Resample's days end at 17:00 in New York, whatever the season") {
  Resample daily(millis_per_day, SessionClock::new_york(17));
  std::vector<std::string> seen;
  const Millis first = *parse_time("2024-11-01T20:00Z");
  for (Millis at = 0; at < 80; ++at) {
    const Context candle({first + at * millis_per_hour, 1, 1, 1, 1, 1}, millis_per_hour);
    for (const Candle& day : daily(candle)) {
      seen.push_back(format_time(day.time).substr(5, 5) + " of " +
                     std::to_string(static_cast<int>(day.volume)) + " at " +
                     format_time(candle.close_time()).substr(5, 11));
    }
  }
  CHECK(seen == std::vector<std::string>{"11-02 of 24 at 11-02T21:00", "11-03 of 25 at 11-03T22:00",
                                         "11-04 of 24 at 11-04T22:00"});
}

TEST_CASE("a session's spans follow each other with no hole or overlap through a year") {
  const SessionClock clock = SessionClock::new_york(GENERATE(1, 2, 9, 17), GENERATE(0, 30));
  const Millis length = GENERATE(30, 90, 240, 300, 1440) * millis_per_minute;
  const Millis first = *parse_time("2024-01-01");
  CandleSpan before = span_holding(first, length, clock);
  std::size_t wrong = 0;
  for (Millis time = first; time < first + 366 * millis_per_day; time += 30 * millis_per_minute) {
    const CandleSpan span = span_holding(time, length, clock);
    const bool follows = span.start == (time < before.end ? before.start : before.end);
    wrong += follows && span.start <= time && time < span.end ? 0 : 1;
    before = span;
  }
  CHECK(wrong == 0);
}

}  // namespace lockstep::test
