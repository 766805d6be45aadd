// The arithmetic of a margin close-out (docs/margin.md), for the backtest and for paper trading.
//
// A candle does not say when each pair met its worst price. So, as the worse outcome, all positions
// are taken to move against the account at once. `along` says how far: 0 is the open, and 1 is the
// worst price.
#pragma once

#include "kernels/execution/fill_rules.hpp"
#include "kernels/execution/round_trip.hpp"

namespace lockstep {

/// The price at which a position could be left at that point. It moves no further than its stop.
LOCKSTEP_FN double exit_quote_along(const BidAsk& quotes, double side, const Levels& levels,
                                    double along) {
  const double open = quotes.open(-side);
  double worst = quotes.worst(-side);
  if (reaches_stop(levels, side, worst)) worst = side * lesser(side * levels.stop, side * open);
  return open + along * (worst - open);
}

/// What an open position adds to equity at `price`, less the margin that it must keep. An account
/// is closed out when its cash, less unpaid holding costs, plus all of these is 0 or less.
LOCKSTEP_FN double margin_surplus(const RoundTrip& trip, const AccountSettings& account,
                                  double price, double rate) {
  const double held = trip.held.quantity;
  return account.on_margin()
             ? (trip.gain(held, price) - account.closeout_level() * held * price) * rate
             : trip.held.side * held * price;
}

struct Closeout {
  bool is_due = false;
  double along = 0;
};

/// Finds where an account's surplus runs out, given its values at the open and at the worst prices.
LOCKSTEP_FN Closeout find_closeout(double surplus_at_open, double surplus_at_worst) {
  if (surplus_at_open > 0 && surplus_at_worst > 0) return {};
  return {true, surplus_at_open > 0 ? surplus_at_open / (surplus_at_open - surplus_at_worst) : 0};
}

}  // namespace lockstep
