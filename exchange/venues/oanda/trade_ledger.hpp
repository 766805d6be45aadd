#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "exchange/venues/oanda/transactions.hpp"
#include "exchange/venues/registry.hpp"

namespace lockstep::oanda {

/// One of the engine's working orders.
struct WorkingOrder {
  OrderTicket ticket;
  TransactionId venue_id = 0;  ///< 0 until the order is known to have arrived.
  bool announced = false;      ///< The engine knows that the venue has it.
  bool unsent = false;
  bool cancel_wanted = false;
  /// When it must have been sent by, and after that when it must have arrived by.
  Millis deadline = 0;
  Millis next_try = 0;
  TransactionId closes = 0;  ///< The trade that the order closes. Such an order has no client id.
  // These describe the latest change to a stop or a target.
  TransactionId amended = 0;
  int repeats = 0;  ///< How often the change has been repeated on that trade.
  std::string refusal;

  /// Whether this is a resting stop or target. The engine has one for a position, and the venue one
  /// for each of its trades.
  bool is_level() const { return ticket.role != OrderRole::entry && !ticket.at_market(); }
};

/// The daemon's own trades, as the account's log has them. The log is the only source of fills:
/// replies and the stream just say that there is more of it to read.
class TradeLedger {
 public:
  TradeLedger(const VenueConfig& venue, OrderMark mark);

  std::map<OrderId, WorkingOrder> orders;

  /// The last transaction that has been read. Empty until start_from() or resume().
  std::optional<TransactionId> cursor() const { return cursor_; }
  /// Starts a journal that has no bookmark just before the oldest trade or order that may be its
  /// own.
  void start_from(const Snapshot& snapshot);
  void resume(const std::string& bookmark);
  std::string bookmark() const;
  /// The pairs after so many are only watched.
  void set_traded(int pairs) { traded_ = pairs; }

  /// Takes the transactions after the cursor, and forgets the orders that they end.
  void read(const std::vector<Transaction>& transactions);
  /// Until the first batch is taken, unknown orders with the daemon's mark are adopted. Later ones
  /// can only be another daemon's.
  bool is_recovering() const { return is_recovering_; }
  ExecutionBatch take_batch();
  std::optional<OtherDaemon> take_other_daemon() { return std::exchange(other_daemon_, {}); }

  void observe(const VenueRules& rules) { listings_ = rules.pairs; }
  const Instrument& steps(int pair) const { return listings_.at(pair).instrument; }

  const std::string& instrument(int pair) const { return instruments_.at(pair); }
  bool holds(int pair) const;
  /// A trade whose stop or target is not as `level` wants it.
  std::optional<TransactionId> trade_to_amend(const WorkingOrder& level) const;
  /// The venue's id of the stop or the target on the position's first trade.
  TransactionId order_of(const WorkingOrder& level) const;

  /// Notes the pairs in which the account has trades that are not known to be the daemon's.
  void see_others(const Snapshot& snapshot);
  /// Whether the log has shown such a trade opening since the last call.
  bool take_foreign_trade() { return std::exchange(has_foreign_trade_, false); }
  /// An order that reduces takes the oldest trade, whoever's it is and whatever size that leaves.
  /// Where that would be wrong, an exit must name its trade, which this gives with the units.
  std::optional<std::pair<TransactionId, Decimal>> trade_to_close(const OrderTicket& order) const;

  /// In a US account, trades of one instrument that have a stop or a target must differ in size. So
  /// an addition may be a step or more smaller than was asked.
  Decimal units_to_open(const OrderTicket& entry) const;

  /// `snapshot` is as of the cursor.
  AccountSnapshot compare(const Snapshot& snapshot) const;

 private:
  struct Level {
    TransactionId order = 0;
    Decimal price;
  };
  struct OwnTrade {
    std::string instrument;
    Decimal units;
    Level stop;
    Level target;

    const Level& level(OrderRole role) const { return role == OrderRole::stop ? stop : target; }
  };

  int pair_of(const std::string& instrument) const;
  std::vector<Decimal> sizes_in(int pair) const;
  bool would_leave_equal_sizes(const OrderTicket& exit) const;
  bool may_try_bound_again(const OrderTicket& order, const Transaction& end);
  WorkingOrder* find(const Transaction& transaction);
  Fill fill_of(const Transaction& fill, const TradePart& part) const;
  void announce(WorkingOrder& order, TransactionId venue_id);

  void take(const Transaction& transaction);
  void take_end(const Transaction& end);
  void take_fill(const Transaction& fill);
  void take_unasked_exit(const Transaction& fill, const TradePart& part, Fill exit);
  void take_financing(const Transaction& daily);

  // These are defined in recovery.cpp.
  bool is_open_at_start(const Transaction& fill) const;
  void find_position_starts(const std::vector<Transaction>& log);
  WorkingOrder* adopt_filled(const Transaction& fill);
  WorkingOrder* adopt(const Transaction& made, OrderRole role, const Decimal& units);
  void end_recovery();
  void retire_levels(int pair);

  OrderMark mark_;
  int traded_ = 0;
  bool is_recovering_ = true;
  /// A trade that had closed by then does not concern a new journal.
  std::optional<Snapshot> first_snapshot_;
  /// By instrument, the first fill of each position that was open then.
  std::map<std::string, TransactionId> position_starts_;
  /// The orders found in the log that have not ended.
  std::map<TransactionId, Transaction> found_orders_;
  std::set<int> found_in_;
  OrderId last_found_ = 0;
  std::optional<OtherDaemon> other_daemon_;
  std::vector<std::string> instruments_;  ///< [pair]
  std::vector<Listing> listings_;         ///< [pair]
  Millis timeframe_;
  std::optional<TransactionId> cursor_;
  std::map<TransactionId, OwnTrade> trades_;
  std::set<int> shared_;
  bool has_foreign_trade_ = false;
  /// The account has FIFO rules, which the venue tells only by cancelling an order.
  bool keeps_fifo_ = false;
  /// By pair: the latest candle in which an entry met its bound, and how many did.
  std::map<int, std::pair<Millis, int>> bounds_met_;
  std::vector<Posting> posted_;
};

}  // namespace lockstep::oanda
