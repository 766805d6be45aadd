#pragma once

#include <optional>
#include <string>

#include "base/decimal.hpp"
#include "base/json.hpp"
#include "kernels/model/account_settings.hpp"

namespace lockstep::sim::oanda {

/// A stop or a target, as it is asked for.
struct LevelForm {
  Decimal price;
  Decimal distance;  ///< A distance may be given in place of a price.
};

/// An order that opens or closes trades, as it is asked for.
struct OrderForm {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
  Json asked;
  Json client_id;  ///< Null where the client gave none.
  Decimal units;
  Decimal limit;  ///< 0 at market.
  Decimal bound;
  std::string position_fill = "DEFAULT";
  std::optional<LevelForm> stop;
  std::optional<LevelForm> target;
  std::int64_t only_trade = 0;  ///< The trade that the order closes, or 0.
  std::string reason = "CLIENT_ORDER";
};

// Each throws a Refusal with the venue's reason for what is invalid.

Decimal read_amount(const Json& value, std::string_view name);
LevelForm read_level(const Json& level, const Instrument& instrument, const std::string& lead);
Json read_client_id(const Json& order);
/// Reads a MARKET or a LIMIT order.
OrderForm read_order(const Json& order, const Instrument& instrument);

}  // namespace lockstep::sim::oanda
