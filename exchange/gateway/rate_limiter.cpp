#include "exchange/gateway/rate_limiter.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace lockstep::gateway {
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

std::optional<std::int64_t> RateLimiter::Counter::told(const TextMap& headers, Millis sent) const {
  const auto header = headers.find(limit.header);
  if (header == headers.end() || sent / limit.window != window) return std::nullopt;
  const auto count = parse_integer(header->second);
  return count ? std::optional(
                     std::clamp<std::int64_t>(*count, 0, std::max<std::int64_t>(limit.most, 0)))
               : std::nullopt;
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

bool RateLimiter::observe(const TextMap& headers, Millis sent) {
  bool told_of_orders = false;
  for (Counter& counter : counters_) {
    const auto told = counter.told(headers, sent);
    if (!told) continue;
    counter.used = std::max(counter.used, *told);
    told_of_orders = told_of_orders || counter.limit.counts == RateLimit::Of::orders;
  }
  return told_of_orders;
}

void RateLimiter::credit_fills(const TextMap& headers, Millis sent, std::int64_t unseen) {
  for (Counter& counter : counters_) {
    const auto told = counter.told(headers, sent);
    if (told && counter.limit.counts == RateLimit::Of::orders) {
      counter.used = std::min(counter.used, *told + unseen);
    }
  }
}

bool RateLimiter::limits_orders() const {
  return std::ranges::any_of(counters_, [](const Counter& counter) {
    return counter.limit.counts == RateLimit::Of::orders;
  });
}

bool RateLimiter::order_window_ends(Millis from, Millis to) const {
  return std::ranges::any_of(counters_, [&](const Counter& counter) {
    const RateLimit& limit = counter.limit;
    return limit.counts == RateLimit::Of::orders && from / limit.window < to / limit.window;
  });
}

}  // namespace lockstep::gateway
