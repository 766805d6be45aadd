#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exchange/venues/binance/usdm/stop_keeper.hpp"

namespace lockstep::binance::usdm {

/// Whether the venue made the order by itself, and why.
std::optional<VenueExit::By> made_by_venue(std::string_view client_id);

/// Turns a symbol's trades into postings, in the order in which they happened. The venue can close
/// a position at any moment, so only that order tells what each trade did to it.
///
/// All trades in a symbol net. Someone else's trade first reduces what someone else holds, and then
/// the daemon's position, which it closes by hand.
class Ledger {
 public:
  Ledger(AccountLink& link, StopKeeper& stops) : link_(link), stops_(stops) {}

  void resume(const RecoveryState& journalled);
  void set_fee_coin_price(double price) { fee_coin_price_ = price; }
  /// The leverage that the venue last showed, which an adopted position keeps.
  void set_leverage(int pair, double leverage) { leverages_[pair] = leverage; }
  /// What the engine has booked of an order that it asks after at the start.
  Decimal filled(const OrderTicket& order) const;
  /// The engine's working order that the venue knows by that number or name.
  std::optional<OrderTicket> working(int pair, std::int64_t number, std::string_view name) const;

  /// Books an entry's trade from the stream, so that its stop does not wait for the list. That is
  /// safe in any order, because it only makes the position larger.
  void book_ahead(int pair, const AccountTrade& trade);
  /// Books the next trades of the list. Their orders must be known.
  void book(int pair, std::span<const AccountTrade> trades);
  /// Books all the trades up to the start in one batch, and adopts the marked orders among them,
  /// and among the `open` ones, that the journal lacks.
  void recover(int pair, std::span<const AccountTrade> trades, std::span<const OrderDetails> open);

  /// Closes the position in a pair whose trades can no longer be read, with what the account's
  /// income shows of the trades that closed it.
  void book_delisting(int pair, std::span<const IncomeRow> income);
  /// Hands the engine the fills of entries that had been given up as lost. Call it only while the
  /// engine has heard all events, and is not in the middle of making requests.
  void adopt_late_fills();
  /// The stop that an entry asked for, if that is the name of one that was given up as lost.
  std::optional<Decimal> stop_of_lost_entry(int pair, const OrderDetails& order) const;

  /// Whether, since this was last asked, someone else has traded, the venue included.
  bool take_surprise() { return std::exchange(has_surprise_, false); }

 private:
  /// An adopted order that has not ended.
  struct FoundOrder {
    OrderTicket ticket;
    Decimal filled;
  };
  struct Recovery {
    std::map<OrderRole, FoundOrder> working;
    bool has_found = false;
  };

  const OrderDetails& order_of(int pair, const AccountTrade& trade) const;
  Fill fill_of(const AccountTrade& trade, const Decimal& part) const;
  Decimal unfilled(const OrderTicket& order) const;
  void take(int pair, const AccountTrade& trade);
  void take_other(int pair, const AccountTrade& trade, std::optional<OrderTicket> order);
  void post_fill(const OrderTicket& order, const AccountTrade& trade, const Decimal& part);
  void post_exit(int pair, const AccountTrade& trade, Fill fill);
  void change_position(int pair, const Decimal& change, const Fill& fill, Millis time);
  void net_positions(int pair, const AccountTrade& trade);

  // These are defined in ledger_recovery.cpp.
  bool journal_lacks(int pair, const OrderDetails& order) const;
  std::optional<OrderTicket> adopt(int pair, const OrderDetails& order, OrderRole role,
                                   const Decimal& quantity);
  void end_working(int pair, OrderRole role);
  void end_found_if_done(int pair, OrderRole role);
  void find_levels(int pair, std::span<const OrderDetails> open);

  // These are defined in ledger_late_entries.cpp.
  void note_if_late_entry(int pair, const AccountTrade& trade, const Decimal& opened);
  bool make_way_for_entry(int pair);
  void adopt_late(int pair, const PairBook::LateFill& late);

  AccountLink& link_;
  StopKeeper& stops_;
  std::vector<Posting> posted_;
  double fee_coin_price_ = undefined;
  std::map<int, double> leverages_;
  bool has_surprise_ = false;

  std::vector<std::int64_t> last_journalled_;  ///< [pair]: the number of its latest order.
  std::map<std::string, Decimal> unacknowledged_;
  std::map<OrderId, Decimal> journalled_fills_;
  std::map<std::string, Decimal> found_fills_;  ///< By client id.
  std::optional<Recovery> recovery_;            ///< Set while recover() runs.
  OrderId last_found_ = 0;
};

}  // namespace lockstep::binance::usdm
