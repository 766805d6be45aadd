#include "daemon/engine/holding.hpp"

#include <stdexcept>
#include <utility>

namespace lockstep {

Decimal Holding::book(const OrderTicket& order, const Fill& fill, const Terms& terms) {
  const double quantity = fill.quantity.to_double();
  const double price = fill.price.to_double();
  const double fee = fill.fee.to_double();
  if (order.role == OrderRole::entry) {
    if (latest_entry_ == 0) {
      trip_.begin(order.pair, order.side, signal_time_, fill.time);
      trip_.held.entry_fee = terms.fee_rate(order.is_limit);
      trip_.held.by_limit = order.is_limit ? 1 : 0;
    }
    if (std::exchange(latest_entry_, order.id) != order.id) trip_.held.entries += 1;
    quantity_ += fill.quantity;
    trip_.enter(quantity, price, fee, fill.time, quantity_.to_double());
  } else if (fill.quantity <= quantity_) {
    quantity_ -= fill.quantity;
    trip_.leave(quantity, price, fee, fill.time, quantity_.to_double());
  } else {
    throw std::logic_error(fmt::format("fill {} closes {}, and only {} is held", fill.venue_id,
                                       fill.quantity.text(), quantity_.text()));
  }
  const Decimal value = fill.quantity * fill.price;
  const Decimal change = (order.buys() ? Decimal() - value : value) - fill.fee;
  fees_ += fill.fee;
  cash_flow_ += change;
  return change;
}

Trade Holding::as_trade(const OrderTicket& last) const {
  Trade trade = trip_.trade;
  trade.pair = last.pair;
  trade.fees = fees_.to_double();
  trade.profit = trip_.without_noise(cash_flow_.to_double());
  if (last.role == OrderRole::stop) trade.reason = ExitReason::stop;
  if (last.role == OrderRole::target) trade.reason = ExitReason::target;
  return trade;
}

}  // namespace lockstep
