// A margin close-out (docs/margin.md), for the backtest and for paper trading.
//
// A candle does not say when each pair met its worst price. So, as the worse outcome, all positions
// are taken to move against the account at once. `along` says how far: 0 is the open, and 1 is the
// worst price.
//
// The templates take `account`, a view of one account in one candle, with these members:
//
//   int pairs()
//   bool on_margin()
//   bool has_candle(int pair)
//   double cash()
//   double surplus_along(int pair, double along)  the position's margin_surplus(), or 0 with none
//   void close_out(int pair, double along)        closes the position at market, if there is one
//   void abandon(int pair)                        drops its entry, and closes what is left of its
//                                                 position at the last price
#pragma once

#include "kernels/execution/fill_rules.hpp"
#include "kernels/execution/round_trip.hpp"

namespace lockstep::inline backtester {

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

/// Closes all that a ruined account holds. No later price gives it back a stake.
template <class AccountView>
LOCKSTEP_FN void close_ruined_account(const AccountView& account) {
  for (int pair = 0; pair < account.pairs(); ++pair) {
    if (account.has_candle(pair)) account.close_out(pair, 0);
    account.abandon(pair);
  }
}

/// Closes the positions at the point of the candle where the account's surplus runs out, if it
/// does. Returns whether that ruined the account, as it does a cash account, which keeps no margin.
template <class AccountView>
LOCKSTEP_FN bool close_out_if_due(const AccountView& account) {
  double at_open = account.cash();
  double at_worst = at_open;
  for (int pair = 0; pair < account.pairs(); ++pair) {
    at_open += account.surplus_along(pair, 0);
    at_worst += account.surplus_along(pair, 1);
  }
  if (at_open > 0 && at_worst > 0) return false;
  const double along = at_open > 0 ? at_open / (at_open - at_worst) : 0;
  for (int pair = 0; pair < account.pairs(); ++pair) {
    // A pair that has no candle cannot be traded.
    if (account.has_candle(pair)) account.close_out(pair, along);
  }
  return !account.on_margin();
}

}  // namespace lockstep::inline backtester
