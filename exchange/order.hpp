// Orders as brokers see them, and what brokers say of them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <variant>

#include "base/decimal.hpp"
#include "base/names.hpp"
#include "exchange/market_events.hpp"

namespace lockstep {

/// An entry opens or adds to a position, and the others close all or part of it: an exit at market,
/// a stop at market once its price is reached, and a target at its limit.
enum class OrderRole : std::uint8_t { entry, exit, stop, target };

template <>
inline constexpr std::array enum_names<OrderRole>{"entry", "exit", "stop", "target"};

using OrderId = std::int64_t;

struct OrderTicket {
  OrderId id = 0;
  std::string client_id;  ///< Its name at the venue, never used for another order.
  int pair = 0;
  OrderRole role = OrderRole::entry;
  Decimal quantity;
  Decimal price;    ///< For a market entry, the price that it was sized at. 0 for an exit.
  Millis time = 0;  ///< The open of the candle in which, or at whose close, it was placed.
  double side = 1;  ///< Of the position: -1 for a short.
  bool is_limit = false;

  bool buys() const { return (role == OrderRole::entry) == (side > 0); }
};

struct Fill {
  OrderId order = 0;
  std::string venue_id;  ///< The same fill reported twice has the same id.
  Millis time = 0;       ///< The open of the candle in which it happened.
  Decimal quantity;
  Decimal price;
  Decimal fee;  ///< In the quote currency.
};

struct OrderAccepted {
  OrderId order = 0;
};
struct OrderCancelled {
  OrderId order = 0;
};
struct OrderRejected {
  OrderId order = 0;
  std::string reason;
};
/// The pair can be traded at these prices now, which is what sizing an entry waits for.
struct Offer {
  int pair = 0;
  Millis time = 0;
  double bid = 0;
  double ask = 0;
  Millis delay = 0;  ///< Market time since the candle of `time` opened.
};

using BrokerEvent = std::variant<OrderAccepted, OrderCancelled, OrderRejected, Fill, Offer>;

/// Its events may come from inside any of its calls, and their handler may call it again.
class Broker {
 public:
  using Sink = std::function<void(const BrokerEvent&)>;

  virtual ~Broker() = default;

  virtual void place(const OrderTicket& order) = 0;
  virtual void cancel(const OrderTicket& order) = 0;
  /// Asks what became of an order from before a restart.
  virtual void query(const OrderTicket& order) = 0;

  /// Each is called before the strategy sees the market data.
  virtual void observe(const Bar& bar) = 0;
  virtual void observe(const Quote& quote) = 0;
};

}  // namespace lockstep
