// Reads all that the journal knows of one signal's trade, for its reruns.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "daemon/journal/reader.hpp"

namespace lockstep {

struct LiveFill {
  Millis time = 0;
  OrderId order = 0;
  OrderRole role = OrderRole::entry;
  double level = 0;  ///< The limit or stop price of its order.
  double quantity = 0;
  double price = 0;
  double fee = 0;           ///< The fee's value in the account's currency.
  double fee_in_coins = 0;  ///< The fee, if it was taken from the coins bought.
  double rate = 1;
  std::optional<Cause> forced_by;    ///< Set if an operator or the venue forced it.
  double share = 0;                  ///< An exit's share of what was held.
  std::optional<ExitReason> reason;  ///< Set if the venue forced it.
};

/// Merges the fills that meet the condition into one, at their average price.
template <class Condition>
std::optional<LiveFill> merged(std::span<const LiveFill> fills, const Condition& counts) {
  std::optional<LiveFill> all;
  for (const LiveFill& fill : fills) {
    if (!counts(fill)) continue;
    if (!all) {
      all = fill;
      continue;
    }
    all->price += (fill.price - all->price) * fill.quantity / (all->quantity + fill.quantity);
    all->quantity += fill.quantity;
    all->fee += fill.fee;
    all->fee_in_coins += fill.fee_in_coins;
  }
  return all;
}

struct LiveOrder {
  OrderId id = 0;
  OrderRole role = OrderRole::entry;
  Millis time = 0;
  double price = 0;
  double quantity = 0;
  double leverage = 0;
  bool was_called_off = false;
  Millis ended = end_of_time;
};

/// Candles in which an order was in doubt, or one that closes the position was refused or ended.
struct OrderIncident {
  Cause cause = Cause::rejection;
  Millis first = 0;
  Millis last = 0;
  std::string note;
};

struct LiveEntry {
  BuyingPower buying_power;
  double sized = 0;
  double lot = 0;
  OrderId order = 0;
  std::optional<Cause> cause;  ///< Why the entry was stopped, if it was.
  std::string reason;
  double backing = 0;  ///< See EntryWeighed.
};

struct Evidence {
  /// Lapses are read for the candles that open before `end`, and payments up to that id.
  Evidence(JournalReader& journal, const Signal& signal, Millis end, std::int64_t last_payment = 0);

  /// Includes the fills within a gap since the candle that opened at `previous`, as a venue can
  /// close a position in a pair that has no candle.
  std::vector<LiveFill> fills_in(Millis candle, Millis previous) const;
  const LiveOrder* order(OrderId id) const;
  const Lapse* lapse_in(Millis candle) const;

  std::map<Millis, LiveEntry> entries;  ///< The entry and its additions, by signal time.
  std::vector<LiveOrder> orders;
  std::vector<OrderIncident> incidents;
  std::vector<LiveFill> fills;  ///< In the order of time.
  std::map<Millis, Lapse> lapses;
  PositionHistory shown;  ///< The positions that the strategy saw. Only a perpetual has them.
  double dust_taken = 0;
  double holding_cost = 0;       ///< The total for the whole trade.
  double funding = 0;            ///< The same.
  PositionState<double> before;  ///< The empty position after the pair's previous trade.

 private:
  void load_entries(Database& journal, const Signal& signal, Millis until);
  void load_orders(Database& journal, OrderId position, const std::string& pair);
  void load_events(Database& journal, LiveOrder& order);
  void load_payments(JournalReader& journal, OrderId position, std::int64_t last_payment);
  void share_out_exits();
};

/// Whether any order of that live trade was found in the venue's history, and not journalled first.
bool has_adopted_orders(JournalReader& journal, std::int64_t trade);

}  // namespace lockstep
