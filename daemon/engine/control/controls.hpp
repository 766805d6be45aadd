#pragma once

#include <map>
#include <set>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep {

/// A sale by hand that has been accepted, and is booked once no order of the daemon's rests on
/// those coins. Both fields are exact decimals.
struct HandSale {
  std::string quantity;
  std::string proceeds;

  bool operator==(const HandSale&) const = default;
};

/// What operators and the risk limits have decided. It is journalled whole, with these field names.
struct Controls {
  std::string account;  ///< The venue's id of the account, in live trading.
  std::string paused;   ///< Why the daemon is paused, for people to read. Empty while it is not.
  bool by_drawdown = false;  ///< The pause is that of risk.max_drawdown.
  bool by_guard = false;     ///< The pause is that of one of the evaluation's guards.
  std::set<std::string> blocked_pairs;
  std::map<std::string, HandSale> hand_sales;  ///< By pair.
  /// By pair: how much of the position may have been sold outside the books, as an exact decimal.
  std::map<std::string, std::string> doubted_coins;
  std::string other_daemon;  ///< The client id of an order that shows another daemon at work.
  // The next three are kept only while their limit is on. At 0, the limit is measured afresh.
  double peak_equity = 0;
  double day_equity = 0;  ///< The equity at the start of `day`.
  Millis day = 0;         ///< In days since 1970.
  bool day_halted = false;

  bool allows(const std::string& pair) const {
    return paused.empty() && other_daemon.empty() && !day_halted && !blocked_pairs.contains(pair);
  }
  bool operator==(const Controls&) const = default;
};

}  // namespace lockstep
