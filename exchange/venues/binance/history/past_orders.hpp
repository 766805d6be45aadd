#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/time/time.hpp"
#include "exchange/core/order.hpp"
#include "exchange/venues/binance/account_protocol.hpp"

namespace lockstep::binance {

bool has_exit(const std::vector<OrderTicket>& orders);

bool is_stop(const PastOrder& order);
bool rests_to_sell(const PastOrder& order);
/// Whether the order is the first entry of a position.
bool opens(const PastOrder& order);
/// Whether a purchase had been placed by that time, or a sale had ended.
bool counts_at(const PastOrder& order, Millis time);
Decimal fee_in_coins(const PastOrder& purchase, const TradeReport& trade);
/// What an order has added to the coins beyond its first `booked`, less the fees taken from them. A
/// purchase's trades after `until` are left out.
Decimal coins_from(const PastOrder& order, const Decimal& booked = {}, Millis until = end_of_time);

/// Sorts a stretch of one symbol's history, with no I/O, into the orders that the journal has, the
/// operator's, and the strays. A stray bears the daemon's mark, and the journal lacks it.
class PastOrders {
 public:
  /// What the journal and the order tracker know of the pair.
  struct Known {
    int pair = 0;
    Millis timeframe = 0;
    Instrument instrument;
    OrderMark mark;
    std::vector<OrderTicket> tracked;
    /// The journal has every order of its own up to this id. A new journal has no such id.
    std::optional<std::int64_t> through;
    std::set<std::int64_t> others;  ///< The ids of later orders that the journal has too.
    Decimal held;  ///< The journal's position if it may lack a sale of this daemon's, or else 0.
    std::map<OrderId, Decimal> filled;  ///< What `held` includes of each tracked order.
    std::int64_t sales_through = 0;     ///< The engine knows of the sales by hand up to this id.
  };
  /// Orders with the ids by which the engine is told of them.
  using Numbered = std::vector<std::pair<OrderId, PastOrder*>>;
  enum class Whose : std::uint8_t { tracked, all_ours };

  /// `orders` are oldest first.
  PastOrders(Known known, std::vector<PastOrder> orders);
  PastOrders(const PastOrders&) = delete;
  PastOrders& operator=(const PastOrders&) = delete;
  ~PastOrders() = default;

  const Known& known() const { return known_; }
  const std::vector<PastOrder>& orders() const { return orders_; }
  const Numbered& tracked() const { return tracked_; }
  const std::vector<PastOrder*>& strays() const { return strays_; }
  const PastOrder* first_stray() const { return strays_.empty() ? nullptr : strays_.front(); }
  void drop_strays() { strays_.clear(); }
  /// Whether the first stray opens a position of an earlier journal.
  bool starts_before_journal() const { return starts_before_journal_; }
  /// Whether some strays were sent under this very journal.
  bool has_own_strays() const { return has_own_strays_; }
  std::int64_t last_id() const;

  bool is_ours(const PastOrder& order) const;
  /// Gives null where the history lacks the order.
  const PastOrder* find(const OrderTicket& tracked) const;
  /// How much of a tracked order the journal has booked.
  Decimal booked(OrderId tracked) const;
  /// Whether the order never reached the venue, as shows from a later run going on without it.
  bool was_left_unsent(const OrderTicket& tracked) const;

  /// The coins that a stop or a target rested on at that time.
  Decimal covered_at(Millis time, Whose whose) const;
  /// Whether the daemon was selling, and no order rests on some of the held coins.
  bool may_lack_sale() const;
  /// Whether the strays have sold, or rest to sell, that much.
  bool strays_sell(const Decimal& quantity) const;

  /// This daemon's stop, where another daemon's earlier stop rests on the same coins.
  std::optional<OrderId> second_stop() const { return second_stop_; }
  /// A stray that cannot belong to this daemon's position, whose stop or target still rests.
  const PastOrder* of_other_daemon() const { return of_other_daemon_; }

 private:
  bool is_tracked(const PastOrder& order) const;
  bool is_stray(const PastOrder& order) const;
  void skip_earlier_journals();
  const PastOrder* find_other_daemons() const;
  std::optional<OrderId> find_second_stop() const;

  Known known_;
  std::vector<PastOrder> orders_;
  std::vector<PastOrder*> strays_;
  Numbered tracked_;
  const PastOrder* of_other_daemon_ = nullptr;
  std::optional<OrderId> second_stop_;
  bool has_own_strays_ = false;
  bool starts_before_journal_ = false;
};

}  // namespace lockstep::binance
