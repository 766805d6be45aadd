#include "exchange/feed/feed_clock.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "base/time/time.hpp"

namespace lockstep {

FeedClock& FeedClock::system() {
  static FeedClock clock;
  return clock;
}

Millis FeedClock::utc() const { return wall_time(); }

Task<> FeedClock::wait(asio::steady_timer* alarm, SteadyClock::time_point moment) {
  boost::system::error_code woken;
  alarm->expires_at(moment);
  co_await alarm->async_wait(asio::redirect_error(asio::use_awaitable, woken));
}

Task<> FeedClock::sleep_for(SteadyClock::duration length) {
  const Executor executor = co_await asio::this_coro::executor;
  asio::steady_timer alarm(executor);
  co_await wait(&alarm, now() + length);
}

}  // namespace lockstep
