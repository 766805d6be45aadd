#pragma once

#include <optional>
#include <vector>

#include "exchange/core/venue_rules.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep::gateway {

/// Requests from the most urgent to the least. Each kind may use less of a limit than the one
/// before, and is sent after it.
enum class Urgency : std::uint8_t { exit, cancel, query, entry, routine };

struct Cost {
  std::int64_t weight = 1;
  std::int64_t orders = 0;
};

/// Counts requests against a venue's limits as the venue does. Times are by the venue's clock.
class RateLimiter {
 public:
  void set_limits(const std::vector<RateLimit>& limits);

  /// `promised` orders count as made already.
  bool allows(const Cost& cost, Urgency urgency, Millis now, std::int64_t promised = 0) const;
  void spend(const Cost& cost, Millis now);
  /// Takes in the venue's own counts, which include other programs' requests. `sent` is when the
  /// request left. Returns whether the headers held a count of orders.
  bool observe(const TextMap& headers, Millis sent);
  /// The count of orders falls as they fill. The headers may lack as many as `unseen` of ours.
  void credit_fills(const TextMap& headers, Millis sent, std::int64_t unseen);
  bool limits_orders() const;
  /// Whether a count of orders starts again between the two times.
  bool order_window_ends(Millis from, Millis to) const;

 private:
  struct Counter {
    RateLimit limit;
    Millis window = 0;  ///< The number of the window that `used` belongs to.
    std::int64_t used = 0;

    std::int64_t used_at(Millis now) const { return now / limit.window == window ? used : 0; }
    std::int64_t amount(const Cost& cost) const;
    std::optional<std::int64_t> told(const TextMap& headers, Millis sent) const;
  };

  std::vector<Counter> counters_;
};

}  // namespace lockstep::gateway
