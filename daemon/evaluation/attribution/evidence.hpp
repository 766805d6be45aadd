// What the journal knows of one signal's trade.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "daemon/journal/reader.hpp"

namespace lockstep {

struct LiveFill {
  Millis time = 0;
  OrderId order = 0;
  OrderRole role = OrderRole::entry;
  double level = 0;  ///< Its order's price.
  double quantity = 0;
  double price = 0;
  double fee = 0;           ///< Valued in the account's currency.
  double fee_in_coins = 0;  ///< The same, where it came out of the position.
  double rate = 1;
  std::optional<Cause> forced_by;  ///< An operator, or the lack of margin.
  double share = 0;                ///< For an exit: of what was held.
};

struct LiveOrder {
  OrderId id = 0;
  OrderRole role = OrderRole::entry;
  Millis time = 0;
  double price = 0;
  double quantity = 0;
  bool was_called_off = false;
  Millis ended = end_of_time;
};

/// Candles in which an order was in doubt, or one that closes the position was refused or ended.
struct Trouble {
  Cause cause = Cause::rejection;
  Millis first = 0;
  Millis last = 0;
  std::string note;
};

struct LiveEntry {
  BuyingPower means;
  double sized = 0;
  double lot = 0;
  OrderId order = 0;
  std::optional<Cause> cause;  ///< Of its being stopped.
  std::string reason;
};

struct Evidence {
  /// Of the candles that open before `end`.
  Evidence(JournalReader& journal, const Signal& signal, Millis end);

  std::vector<LiveFill> fills_in(Millis candle) const;
  const LiveOrder* order(OrderId id) const;
  const Lapse* lapse_in(Millis candle) const;

  std::map<Millis, LiveEntry> entries;  ///< By signal time: the first, and its additions.
  std::vector<LiveOrder> orders;
  std::vector<Trouble> troubles;
  std::vector<LiveFill> fills;  ///< In the order of time.
  std::map<Millis, Lapse> lapses;
  double dust_taken = 0;
  double holding_cost = 0;       ///< Of the whole trade.
  PositionState<double> before;  ///< Flat, after the pair's earlier trade.

 private:
  void load_entries(Database& journal, const Signal& signal, Millis until);
  void load_orders(Database& journal, OrderId position, const std::string& pair);
  void load_events(Database& journal, LiveOrder& order);
  void share_out_exits();
};

}  // namespace lockstep
