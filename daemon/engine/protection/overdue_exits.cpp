#include "daemon/engine/protection/overdue_exits.hpp"

namespace lockstep::engine {

bool OverdueExits::Timer::expires(bool holds, Millis now, Millis limit) {
  if (holds && !since_) since_ = now;
  const bool has_expired = holds && now - since_.value_or(now) >= limit;
  if (!holds || has_expired) since_.reset();
  return has_expired;
}

void OverdueExits::on_clock(Millis now) {
  constexpr Millis time_to_fire = 2 * millis_per_second;
  constexpr Millis between_exits = 5 * millis_per_second;
  for (int pair = 0; broker_.exits_only_reduce && pair < markets_.count(); ++pair) {
    PairTimers& timers = pairs_[pair];
    const bool is_stop_late = timers.beyond_stop.expires(stops_.is_due(pair), now, time_to_fire);
    const bool is_retry_due =
        timers.exit_refused.expires(refusals_[pair].exit_refused, now, between_exits);
    if (is_stop_late) stops_.pass_level(pair, OrderRole::stop);
    if (is_retry_due) refusals_.allow_retry(pair);
    if (is_stop_late || is_retry_due) converger_.converge(pair);
  }
}

}  // namespace lockstep::engine
