// The order in which things happen in one candle, as "The steps of a candle" in docs/fills.md gives
// it. The backtest (FillSimulator), the paper broker and the evaluation's CounterfactualTrade all
// go through these functions. They differ only in where they keep orders and how they book a fill.
//
// The functions for one pair take `orders`, that pair's position and orders, with these members:
//
//   bool is_open()            whether there is a position
//   double side()             the position's side
//   Levels levels()           its stop and target
//   bool has_exit()           whether an exit at market was asked for
//   bool has_limit()          whether a limit entry rests
//   RestingLimit limit()      that entry
//   void fill_exit(double price)
//   void fill_level(const LevelExit&)       called only with a price above 0
//   LimitFill fill_limit(const LimitFill&)  given what the rules allow, returns what was filled
#pragma once

#include "kernels/execution/fill_rules.hpp"

namespace lockstep::inline backtester {

/// Takes an account through one candle. Each step covers all its pairs before the next step begins,
/// so the cash and slots that exits free at the open serve the entries at that same open.
template <class Steps>
LOCKSTEP_FN void take_candle_steps(Steps&& steps) {
  steps.exits_at_open();
  steps.entries_at_open();
  steps.margin_closeout();
  steps.fills_inside();
}

/// A limit entry that waits for its price.
struct RestingLimit {
  double price = 0;
  double side = 0;
};

/// Fills a stop or a target that the open has passed already.
template <class PairOrders>
LOCKSTEP_FN void fill_levels_at_open(PairOrders& orders, const FillRules& rules,
                                     const BidAsk& quotes) {
  if (!orders.is_open()) return;
  const LevelExit exit = rules.exit_at_open(quotes, orders.levels(), orders.side());
  if (exit.price > 0) orders.fill_level(exit);
}

/// An exit that the strategy asked for goes first, and the stop and the target apply to the rest.
template <class PairOrders>
LOCKSTEP_FN void fill_exits_at_open(PairOrders& orders, const FillRules& rules,
                                    const BidAsk& quotes) {
  if (orders.has_exit()) orders.fill_exit(rules.at_open(-orders.side(), quotes));
  fill_levels_at_open(orders, rules, quotes);
}

template <class PairOrders>
LOCKSTEP_FN LimitFill fill_limit_entry(PairOrders& orders, const FillRules& rules,
                                       const BidAsk& quotes) {
  if (!orders.has_limit()) return orders.fill_limit({});
  const RestingLimit limit = orders.limit();
  return orders.fill_limit(rules.limit_fill(quotes, limit.price, limit.side, orders.levels()));
}

/// Fills a resting limit entry, and then the stop or the target. Returns the exit, if there is one.
template <class PairOrders>
LOCKSTEP_FN LevelExit fill_inside_candle(PairOrders& orders, const FillRules& rules,
                                         const BidAsk& quotes) {
  const bool was_open = orders.is_open();
  const LimitFill entry = fill_limit_entry(orders, rules, quotes);
  if (!orders.is_open()) return {};
  const LevelExit exit = was_open ? rules.exit_inside(quotes, orders.levels(), orders.side())
                                  : rules.stop_after(entry, quotes, orders.levels(), orders.side());
  if (exit.price > 0) orders.fill_level(exit);
  return exit;
}

}  // namespace lockstep::inline backtester
