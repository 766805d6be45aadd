#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "daemon/engine/risk_limits.hpp"

namespace lockstep {

/// Accepted, and to be booked once no order of the daemon's rests on those coins. Exact decimals.
struct HandSale {
  std::string quantity;
  std::string proceeds;

  bool operator==(const HandSale&) const = default;
};

/// What operators and the risk limits have decided. It is journalled whole.
struct Controls {
  std::string account;  ///< At the venue, in live trading.
  std::string paused;   ///< Why. Empty while it is not.
  bool by_drawdown = false;
  bool by_guard = false;
  std::set<std::string> blocked_pairs;
  std::map<std::string, HandSale> hand_sales;  ///< By pair.
  /// By pair: how much of the position may have been sold outside the books. An exact decimal.
  std::map<std::string, std::string> doubted_coins;
  std::string other_daemon;  ///< The client id of an order that gave one away.
  // Each is kept only while its limit is on. 0 starts afresh.
  double peak_equity = 0;
  double day_equity = 0;  ///< At the start of `day`.
  Millis day = 0;         ///< Since 1970.
  bool day_halted = false;

  bool allows(const std::string& pair) const {
    return paused.empty() && other_daemon.empty() && !day_halted && !blocked_pairs.contains(pair);
  }
  bool operator==(const Controls&) const = default;
};

/// Applies the limits. Times are market times.
class Risk {
 public:
  explicit Risk(const RiskLimits& limits) : limits_(limits) {}

  void set_limits(const RiskLimits& limits);
  bool requires_stop() const { return limits_.require_stop; }

  /// False when review() has nothing to do.
  bool follows_equity(const Controls& controls) const {
    return limits_.max_daily_loss > 0 || limits_.max_drawdown > 0 || controls.day != 0 ||
           controls.peak_equity != 0;
  }
  /// Follows the equity. Returns, in words, the limit that it has just broken, if any.
  std::string review(Controls& controls, Millis now, double equity) const;
  void count_order(Millis now);

  /// Why an entry may not be made, or nothing. `age` is its signal's.
  std::string objection(Millis now, Millis age, double price, double last_close) const;
  /// The most that an entry may be worth, when `held` is the worth of what it adds to.
  double largest_entry(double held) const;

 private:
  RiskLimits limits_;
  std::deque<Millis> recent_orders_;  ///< At most as many as are allowed in a minute.
};

}  // namespace lockstep
