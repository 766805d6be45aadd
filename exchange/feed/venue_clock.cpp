#include "exchange/feed/venue_clock.hpp"

#include <algorithm>

#include "exchange/feed/feed_clock.hpp"

namespace lockstep {

using std::chrono::milliseconds;

VenueClock::VenueClock(const MarketClock& reading, Millis grace, const FeedClock& local)
    : reading_(reading),
      local_(&local),
      read_at_(local.now()),
      grace_(grace),
      shown_(reading.now) {}

Millis VenueClock::running_time() const {
  return reading_.now + duration_cast<milliseconds>(local_->now() - read_at_).count();
}

Millis VenueClock::now() const { return replay() ? shown_ : std::max(shown_, running_time()); }

void VenueClock::advance_to(Millis shown) { shown_ = std::max(shown_, shown); }

bool VenueClock::plausible(Millis time) const {
  return replay() || time <= running_time() + grace_;
}

// A real venue's REST lags its streams: it may lack a candle's last trades, or the whole candle.
Millis VenueClock::final_by() const { return reading_.now - (replay() ? 0 : grace_ / 2); }
Millis VenueClock::complete_by() const { return reading_.now - (replay() ? 0 : 2 * grace_); }

VenueClock::Wall::time_point VenueClock::deadline(Millis close) const {
  // However fast a replay runs, its frames need some wall time to arrive.
  constexpr double shortest_grace = 500;
  constexpr double longest_wait = 1e12;
  if (stepped()) return local_->now() + std::chrono::hours(1);

  const bool asked_once = close <= final_by();
  const auto grace = static_cast<double>(asked_once ? 3 * grace_ : grace_) / reading_.speed;
  const double wait = static_cast<double>(close - reading_.now) / reading_.speed +
                      (replay() ? std::max(grace, shortest_grace) : grace);
  return read_at_ + milliseconds(static_cast<Millis>(std::min(wait, longest_wait)));
}

}  // namespace lockstep
