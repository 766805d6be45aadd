#pragma once

#include "exchange/order.hpp"
#include "kernels/trade.hpp"
#include "strategy/position.hpp"

namespace lockstep {

/// An open position, made of its fills and nothing else.
class Holding {
 public:
  /// A position is known by the id of its entry order.
  Holding(OrderId id, Millis signal_time) : id_(id), signal_time_(signal_time) {}

  /// Returns the change in cash. Throws std::logic_error for a sale of more than is held.
  Decimal book(OrderRole role, const Fill& fill);

  OrderId id() const { return id_; }
  Millis signal_time() const { return signal_time_; }
  Decimal quantity() const { return bought_.quantity - sold_.quantity; }
  /// As the strategy sees it.
  const Position<double>& position() const { return position_; }
  /// What its fills have brought in so far, less what they have cost.
  Decimal cash_flow() const { return sold_.value - bought_.value - fees_; }

  /// Once `last` has sold the rest.
  Trade as_trade(const OrderTicket& order, const Fill& last) const;

 private:
  struct Side {
    Decimal quantity;
    Decimal value;
    double average_price = 0;

    void add(const Fill& fill);
  };

  OrderId id_;
  Millis signal_time_;
  Side bought_;
  Side sold_;
  Decimal fees_;
  Position<double> position_;
};

}  // namespace lockstep
