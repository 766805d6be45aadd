#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/order_drafter.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/engine/risk/risk.hpp"

namespace lockstep::engine {

/// Keeps the orders, moves each through the states of order_state.hpp, journals every step, and
/// makes all requests to the broker. A pair has at most one working order in each role.
///
/// References to orders stay valid until forget_old_orders().
class OrderTable {
 public:
  /// A pair's working orders by role, with null where there is none.
  using ByRole = std::array<const Order*, enum_names<OrderRole>.size()>;

  OrderTable(std::map<OrderId, Order>& orders, OrderId& last_id, Outbox& outbox,
             const Markets& markets, const OrderDrafter& drafter, Risk& risk)
      : outbox_(outbox),
        markets_(markets),
        drafter_(drafter),
        risk_(risk),
        orders_(orders),
        last_id_(last_id),
        working_(markets.count()) {}

  /// Throws std::logic_error for an order that is not known.
  const Order& get(OrderId id) const;
  const std::map<OrderId, Order>& all() const { return orders_; }
  const ByRole& working(int pair) const { return working_[pair]; }
  const Order* working(int pair, OrderRole role) const {
    return working_[pair].at(static_cast<std::size_t>(role));
  }
  bool is_idle(int pair) const { return working_[pair] == ByRole{}; }
  /// The most of the position that the pair's working orders may still close.
  Decimal committed(int pair) const;
  bool has_unknown_orders() const;
  /// The side of the pair's latest order with a fill, or 0.
  double last_filled_side(int pair) const;

  /// Asks the broker what became of each order that was working when the last run ended.
  void recover();
  OrderId place(int pair, OrderRole role, const Decimal& quantity, const Decimal& price);
  /// Places a stop, a target, or both as one linked request. A level of 0 is left out.
  void place_levels(int pair, const Decimal& quantity, const Levels& levels);
  void cancel(const Order& order, Request::Kind kind = Request::Kind::cancel);
  /// Sends a request that changes nothing in the table. `linked` is a stop's target.
  void send(Request::Kind kind, const Order& order, const Order* linked = nullptr);
  void set_successors(const Order& order, const ReplacementOrders& successors);

  /// Adds an order that stands for a sale made outside the daemon. Nothing is sent.
  OrderId add_unsent(int pair, OrderRole role, const Decimal& quantity, const Decimal& price,
                     std::string tag, const std::string& note);
  /// Adds an order from the venue's history. `signal_time` is given if it opens a position.
  OrderId adopt(const OrderTicket& found, std::optional<Millis> signal_time);

  /// Throws std::logic_error for an event that the order's state rules out.
  void apply(const Order& order, OrderEvent event, const std::string& note = {});
  void accept(const Order& order, const std::string& venue_id);
  void add_fill(const Order& order, const Fill& fill);
  /// Ended orders are kept for a while, because a report on one may still be on its way.
  void forget_old_orders();

 private:
  Order& create(int pair, OrderRole role, const Decimal& quantity, const Decimal& price);
  Order& writable(const Order& order) { return orders_.at(order.ticket.id); }

  Outbox& outbox_;
  const Markets& markets_;
  const OrderDrafter& drafter_;
  Risk& risk_;

  std::map<OrderId, Order>& orders_;
  OrderId& last_id_;
  std::vector<ByRole> working_;  ///< [pair], pointing into orders_
};

}  // namespace lockstep::engine
