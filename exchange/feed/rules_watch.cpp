#include "exchange/feed/rules_watch.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

Task<> RulesWatch::run(VenueRules rules) {
  using std::chrono::seconds;
  // A long list of pairs takes several heavy calls, so it is read less often.
  const seconds least(1 + std::ssize(rules.pairs) / 25);
  for (seconds rest = least;;) {
    const seconds usual(std::ranges::all_of(rules.pairs, &Listing::trades) ? 60 : 15);
    const auto due = SteadyClock::now() + usual;
    co_await sleep_until(SteadyClock::now() + rest);
    while (!suspicious_ && SteadyClock::now() < due)
      co_await sleep_until(SteadyClock::now() + seconds(1));
    suspicious_ = false;
    rest = least;
    try {
      rules = co_await venue_.rules();
    } catch (const TransportError& error) {
      log_debug("venue: its rules stay as last read: {}", error.what());
      rest = std::max(least, error.retry_after);
    }
    listener_(rules);
  }
}

}  // namespace lockstep
