#include "daemon/engine/holding.hpp"

#include <stdexcept>

namespace lockstep {

void Holding::Side::add(const Fill& fill) {
  quantity += fill.quantity;
  value += fill.quantity * fill.price;
  // Dividing could move a price that all fills share by a bit, and the stop with it.
  const bool one_price = value == quantity * fill.price;
  average_price = one_price ? fill.price.to_double() : value.to_double() / quantity.to_double();
}

Decimal Holding::book(OrderRole role, const Fill& fill) {
  const Decimal before = cash_flow();
  if (role == OrderRole::entry) {
    if (bought_.quantity == Decimal()) position_.entry_time = static_cast<double>(fill.time);
    bought_.add(fill);
  } else if (fill.quantity <= quantity()) {
    sold_.add(fill);
  } else {
    throw std::logic_error(fmt::format("fill {} sells {}, and only {} is held", fill.venue_id,
                                       fill.quantity.text(), quantity().text()));
  }
  fees_ += fill.fee;
  position_.quantity = quantity().to_double();
  position_.entry_price = bought_.average_price;
  return cash_flow() - before;
}

Trade Holding::as_trade(const OrderTicket& order, const Fill& last) const {
  ExitReason reason = ExitReason::signal;
  if (order.role == OrderRole::stop) reason = ExitReason::stop;
  if (order.role == OrderRole::target) reason = ExitReason::target;
  return {.pair = order.pair,
          .signal_time = signal_time_,
          .entry_time = static_cast<Millis>(position_.entry_time),
          .exit_time = last.time,
          .entry_price = bought_.average_price,
          .exit_price = sold_.average_price,
          .quantity = bought_.quantity.to_double(),
          .fees = fees_.to_double(),
          .profit = cash_flow().to_double(),
          .reason = reason};
}

}  // namespace lockstep
