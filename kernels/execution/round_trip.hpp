#pragma once

#include "kernels/model/account_settings.hpp"
#include "kernels/model/trade.hpp"
#include "strategy/position.hpp"

namespace lockstep {

/// How a fill moves the cash. In a cash account its whole value does. On margin only its profit
/// does, and a share of its value is set aside.
struct MarginBasis {
  double margin_rate = 0;  ///< 0 in a cash account.
  double rate = 1;         ///< What a unit of the quote currency is worth in the account's.

  LOCKSTEP_FN static MarginBasis of(const AccountSettings& terms, double rate) {
    return {terms.on_margin() ? terms.margin_rate() : 0, rate};
  }
};

/// A position from its first fill to its last, as the strategy sees it and as a Trade. The loop and
/// the engine both average their prices here.
struct RoundTrip {
  PositionState<double> held;
  Trade trade;  ///< So far. Until it closes, its profit is the cash that its fills have moved.
  double left = 0;
  Millis last_fill_time = 0;
  double margin = 0;  ///< Set aside at its entries. 0 in a cash account.

  LOCKSTEP_FN bool is_open() const { return held.quantity > 0; }

  /// Call it before the first fill.
  LOCKSTEP_FN void begin(int pair, double side, Millis signal_time, Millis time) {
    trade = {.pair = pair, .signal_time = signal_time, .entry_time = time, .side = side};
    held.side = side;
    held.entry_time = static_cast<double>(time);
    held.signal_time = static_cast<double>(signal_time);
    left = 0;
  }

  /// What holding has cost since the last fill. Each fill pays it, as part of its fee.
  LOCKSTEP_FN double holding_cost(const AccountSettings& terms, Millis time, double rate) const {
    if (!terms.charges_holding() || !is_open()) return 0;
    return terms.holding_cost(
        held.side, held.quantity * held.entry_price * rate,
        terms.holding_periods_by(time) - terms.holding_periods_by(last_fill_time));
  }

  /// What so much of it has made at `price`, in the quote currency.
  LOCKSTEP_FN double gain(double quantity, double price) const {
    return held.side * quantity * (price - held.entry_price);
  }

  /// Each takes the quantity that is held afterwards, and returns the change in cash.
  LOCKSTEP_FN double enter(double quantity, double price, double fee, Millis time, double after,
                           const MarginBasis& footing = {}) {
    held.entry_price = average(held.quantity, held.entry_price, quantity, price);
    trade.entry_price = average(trade.quantity, trade.entry_price, quantity, price);
    trade.quantity += quantity;
    if (footing.margin_rate == 0) return book(-held.side * quantity * price, fee, time, after);
    margin += quantity * price * footing.rate * footing.margin_rate;
    return book(0, fee, time, after);
  }
  LOCKSTEP_FN double leave(double quantity, double price, double fee, Millis time, double after,
                           const MarginBasis& footing = {}) {
    trade.exit_price = average(left, trade.exit_price, quantity, price);
    trade.exit_time = time;
    left += quantity;
    double proceeds = held.side * quantity * price;
    if (footing.margin_rate > 0) {
      proceeds = gain(quantity, price) * footing.rate;
      margin = after > 0 ? margin * after / held.quantity : 0;
    }
    const double change = book(proceeds, fee, time, after);
    if (after == 0) {
      trade.profit = without_noise(trade.profit);
      held = {.last_exit_time = static_cast<double>(time), .last_profit = trade.profit};
    }
    return change;
  }

  /// A trade that broke even is neither a win nor a loss, whichever way its sums were rounded.
  LOCKSTEP_FN double without_noise(double profit) const {
    return absolute(profit) < 1e-12 * trade.quantity * trade.entry_price ? 0 : profit;
  }

  /// The cash that it keeps from use: its margin, or else a short's proceeds and its stake.
  LOCKSTEP_FN double tied_cash() const {
    if (margin > 0) return margin;
    return held.side < 0 ? 2 * held.quantity * held.entry_price : 0;
  }

 private:
  LOCKSTEP_FN static double average(double weight, double mean, double quantity, double price) {
    if (weight == 0 || mean == price) return price;
    return (weight * mean + quantity * price) / (weight + quantity);
  }

  LOCKSTEP_FN double book(double proceeds, double fee, Millis time, double after) {
    held.quantity = after;
    last_fill_time = time;
    trade.fees += fee;
    trade.profit += proceeds - fee;
    return proceeds - fee;
  }
};

}  // namespace lockstep
