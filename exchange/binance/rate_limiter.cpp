#include "exchange/binance/rate_limiter.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace lockstep::binance {
namespace {

double share_of(RateLimit::Of counts, Urgency urgency) {
  // Each entry is followed by a stop and a target.
  if (counts == RateLimit::Of::orders && urgency == Urgency::entry) return 1.0 / 3;
  constexpr std::array shares{1.0, 0.95, 0.9, 0.8, 0.6};
  return shares.at(static_cast<std::size_t>(urgency));
}

}  // namespace

std::int64_t RateLimiter::Counter::amount(const Cost& cost) const {
  if (limit.counts == RateLimit::Of::requests) return 1;
  return limit.counts == RateLimit::Of::weight ? cost.weight : cost.orders;
}

void RateLimiter::set_limits(const std::vector<RateLimit>& limits) {
  std::vector<Counter> counters;
  for (const RateLimit& limit : limits) {
    const auto known = std::ranges::find_if(counters_, [&](const Counter& counter) {
      return counter.limit.counts == limit.counts && counter.limit.window == limit.window;
    });
    counters.push_back(known == counters_.end() ? Counter{limit}
                                                : Counter{limit, known->window, known->used});
  }
  counters_ = std::move(counters);
}

bool RateLimiter::allows(const Cost& cost, Urgency urgency, Millis now,
                         std::int64_t promised) const {
  return std::ranges::all_of(counters_, [&](const Counter& counter) {
    const std::int64_t amount = counter.amount(cost);
    const std::int64_t used =
        counter.used_at(now) + (counter.limit.counts == RateLimit::Of::orders ? promised : 0);
    const double room =
        share_of(counter.limit.counts, urgency) * static_cast<double>(counter.limit.most);
    // A call that is larger than its share must still go some time.
    return amount == 0 || used == 0 || static_cast<double>(used + amount) <= room;
  });
}

void RateLimiter::spend(const Cost& cost, Millis now) {
  for (Counter& counter : counters_) {
    counter.used = counter.used_at(now) + counter.amount(cost);
    counter.window = now / counter.limit.window;
  }
}

void RateLimiter::observe(const TextMap& headers, Millis sent) {
  for (Counter& counter : counters_) {
    const auto header = headers.find(counter.limit.header);
    if (header == headers.end() || sent / counter.limit.window != counter.window) continue;
    const std::int64_t told =
        std::min(parse_integer(header->second).value_or(0), counter.limit.most);
    counter.used = std::max(counter.used, told);
  }
}

}  // namespace lockstep::binance
