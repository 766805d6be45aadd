// Trading days that do not begin at midnight in UTC, and the longer candles that follow them.
#pragma once

#include "strategy/candle.hpp"

namespace lockstep {

/// The shift that moves a session's `start`, a time of day, to midnight. A session that begins at
/// noon or later belongs to the next date.
LOCKSTEP_FN Millis session_shift(Millis start) {
  return 2 * start >= millis_per_day ? millis_per_day - start : -start;
}

/// A clock that shows midnight when a session begins, as in `SessionClock::new_york(17)`. A GPU has
/// no database of time zones, so summer time is computed by rule: America's from 1976, and Europe's
/// from 1996.
class SessionClock {
 public:
  /// Days begin at midnight in UTC.
  SessionClock() = default;

  LOCKSTEP_FN static SessionClock utc(int hour, int minute = 0) {
    return {0, Summer::none, hour, minute};
  }
  LOCKSTEP_FN static SessionClock new_york(int hour, int minute = 0) {
    return {-5, Summer::america, hour, minute};
  }
  LOCKSTEP_FN static SessionClock chicago(int hour, int minute = 0) {
    return {-6, Summer::america, hour, minute};
  }
  LOCKSTEP_FN static SessionClock london(int hour, int minute = 0) {
    return {0, Summer::europe, hour, minute};
  }
  LOCKSTEP_FN static SessionClock frankfurt(int hour, int minute = 0) {
    return {1, Summer::europe, hour, minute};
  }
  LOCKSTEP_FN static SessionClock tokyo(int hour, int minute = 0) {
    return {9, Summer::none, hour, minute};
  }

  LOCKSTEP_FN bool is_utc() const { return zone_ + shift_ == 0 && summer_ == Summer::none; }

  /// Converts a moment in UTC to the time on this clock.
  LOCKSTEP_FN Millis shown_at(Millis moment) const {
    return moment + zone_ + shift_ + (is_summer(moment) ? millis_per_hour : 0);
  }
  /// Converts a time on this clock to UTC. For a time that comes twice, it gives the first.
  LOCKSTEP_FN Millis moment_of(Millis shown) const {
    const Millis in_winter = shown - zone_ - shift_;
    return is_summer(in_winter - millis_per_hour) ? in_winter - millis_per_hour : in_winter;
  }

 private:
  enum class Summer : unsigned char { none, america, europe };

  LOCKSTEP_FN SessionClock(int zone_hours, Summer summer, int hour, int minute)
      : zone_(zone_hours * millis_per_hour),
        shift_(session_shift(hour * millis_per_hour + minute * millis_per_minute)),
        summer_(summer) {}

  LOCKSTEP_FN bool is_summer(Millis moment) const {
    if (summer_ == Summer::none) return false;
    // The year is counted in years of mean length. That errs only near New Year, when it is winter
    // either way.
    const Millis year = 1970 + moment / 31'556'952'000;
    const Millis first_of_march = 365 * year + year / 4 - year / 100 + year / 400 - 719'468;
    const auto sunday_from = [&](Millis days_into_march) {
      const Millis day = first_of_march + days_into_march;
      return (day + 6 - (day + 3) % 7) * millis_per_day;
    };
    constexpr Millis april = 31;
    constexpr Millis november = 245;
    if (summer_ == Summer::europe) {
      const Millis an_hour_ago = moment - millis_per_hour;
      return an_hour_ago >= sunday_from(april - 7) && an_hour_ago < sunday_from(november - 7);
    }
    Millis first = year >= 1987 ? april : april + 23;
    if (year >= 2007) first = 7;
    const Millis local = moment + zone_;
    return local >= sunday_from(first) + 2 * millis_per_hour &&
           local < sunday_from(year >= 2007 ? november : november - 7) + millis_per_hour;
  }

  Millis zone_ = 0;
  Millis shift_ = 0;
  Summer summer_ = Summer::none;
};

/// The span of one candle of a higher timeframe.
struct CandleSpan {
  /// The candle's time: `start`, or for a day or more its date as midnight in UTC.
  Millis time = 0;
  Millis start = 0;
  Millis end = 0;
};

/// The span that holds `shown`, all in the clock's own time. Spans shorter than a day start afresh
/// at each midnight.
LOCKSTEP_FN CandleSpan span_on_clock(Millis shown, Millis length) {
  if (length >= millis_per_day) {
    const Millis date = start_of(shown, length);
    return {date, date, date + length};
  }
  const Millis day = start_of(shown, millis_per_day);
  const Millis start = shown - (shown - day) % length;
  return {start, start, close_of(start, length, day + millis_per_day)};
}

/// The span, in UTC, that holds `moment`. `Clock` needs is_utc(), shown_at() and moment_of(), as
/// SessionClock has.
template <class Clock>
LOCKSTEP_FN CandleSpan span_holding(Millis moment, Millis length, const Clock& clock) {
  if (clock.is_utc()) {
    const Millis start = start_of(moment, length);
    return {start, start, start + length};
  }
  const Millis shown = clock.shown_at(moment);
  const CandleSpan on_clock = span_on_clock(shown, length);
  // When summer time ends and an hour is repeated, each of the two gets its own candles.
  if (length <= millis_per_hour) {
    const Millis ahead = shown - moment;
    return {on_clock.start - ahead, on_clock.start - ahead, on_clock.end - ahead};
  }
  // Where summer time skips or repeats a span's edge, the moment may lie in its neighbour.
  Millis inside = shown;
  if (moment < clock.moment_of(on_clock.start)) inside = on_clock.start - 1;
  if (moment >= clock.moment_of(on_clock.end)) inside = on_clock.end;
  const CandleSpan span = span_on_clock(inside, length);
  const Millis start = clock.moment_of(span.start);
  return {length < millis_per_day ? start : span.start, start, clock.moment_of(span.end)};
}

}  // namespace lockstep
