#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "base/json.hpp"
#include "base/names.hpp"

namespace lockstep::sim::oanda {

enum class TransactionType : std::uint8_t {
  create,
  transfer,
  financing,
  market_order,
  limit_order,
  stop_order,
  target_order,
  market_reject,
  limit_reject,
  fill,
  cancel
};

/// One entry of the account's log. The simulator decides on the members, and only serves `json`.
struct Transaction {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
  TransactionType type = TransactionType::create;
  Json json;
  Json client_id;               ///< As the client sent it with an order, and otherwise null.
  std::int64_t ends_order = 0;  ///< The order that a fill or a cancellation ends.
  bool opens_trade = false;
  /// The reply to a request does not name a side effect, such as the stop that comes with a fill.
  bool is_side_effect = false;

  bool makes_order() const {
    return type >= TransactionType::market_order && type <= TransactionType::target_order;
  }
};

}  // namespace lockstep::sim::oanda

template <>
inline constexpr std::array lockstep::enum_names<lockstep::sim::oanda::TransactionType>{
    "CREATE",
    "TRANSFER_FUNDS",
    "DAILY_FINANCING",
    "MARKET_ORDER",
    "LIMIT_ORDER",
    "STOP_LOSS_ORDER",
    "TAKE_PROFIT_ORDER",
    "MARKET_ORDER_REJECT",
    "LIMIT_ORDER_REJECT",
    "ORDER_FILL",
    "ORDER_CANCEL"};
