#pragma once

#include "exchange/order.hpp"
#include "kernels/round_trip.hpp"

namespace lockstep {

/// An open position, made of its fills and nothing else.
class Holding {
 public:
  /// A position is known by the id of its first entry order.
  Holding(OrderId id, Millis signal_time, std::string entry_tag)
      : id_(id), signal_time_(signal_time), entry_tag_(std::move(entry_tag)) {}

  /// Returns the change in cash. Throws std::logic_error for an exit of more than is held.
  Decimal book(const OrderTicket& order, const Fill& fill, const Terms& terms);

  OrderId id() const { return id_; }
  Millis signal_time() const { return signal_time_; }
  const std::string& entry_tag() const { return entry_tag_; }
  const Decimal& quantity() const { return quantity_; }
  /// In doubles, by the backtest's arithmetic.
  const RoundTrip& trip() const { return trip_; }
  /// What its fills have brought in so far, less what they have cost.
  const Decimal& cash_flow() const { return cash_flow_; }
  /// What closing it at `price` would add to the cash, before the fee.
  double value_at(double price) const { return trip_.held.side * trip_.held.quantity * price; }

  /// Once `last` has closed it.
  Trade as_trade(const OrderTicket& last) const;

 private:
  OrderId id_;
  Millis signal_time_;
  std::string entry_tag_;
  OrderId latest_entry_ = 0;
  Decimal quantity_;
  Decimal cash_flow_;
  Decimal fees_;
  RoundTrip trip_;
};

}  // namespace lockstep
