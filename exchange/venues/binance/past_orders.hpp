// What a stretch of one symbol's history means for the daemon, with no I/O.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "exchange/core/order.hpp"
#include "exchange/venues/binance/account_protocol.hpp"

namespace lockstep::binance {

bool has_exit(const std::vector<OrderTicket>& orders);

/// Sorts the orders into the journal's, the operator's, and the strays: those with the daemon's
/// mark that the journal lacks.
class PastOrders {
 public:
  struct Known {
    int pair = 0;
    Millis timeframe = 0;
    Instrument instrument;
    OrderMark mark;
    std::vector<OrderTicket> followed;
    /// The journal has every order of its own up to this id. Nothing for a new journal.
    std::optional<std::int64_t> through;
    std::set<std::int64_t> others;  ///< Later ones that it has too.
    Decimal held;  ///< By the journal, where that may lack a sale of this daemon's. Otherwise 0.
    std::map<OrderId, Decimal> filled;  ///< What `held` includes of each followed order.
    std::int64_t sales_through = 0;     ///< It has been told of the sales by hand up to this id.
  };
  /// Each with the id by which the engine is told of it.
  using Numbered = std::vector<std::pair<OrderId, PastOrder*>>;

  /// `orders` are oldest first.
  PastOrders(Known known, std::vector<PastOrder> orders);
  PastOrders(const PastOrders&) = delete;
  PastOrders& operator=(const PastOrders&) = delete;
  ~PastOrders() = default;

  const PastOrder* first_stray() const { return strays_.empty() ? nullptr : strays_.front(); }
  /// Whether the daemon was selling, and no order rests on some of the held coins.
  bool may_lack_sale() const;
  /// Whether the strays have sold, or rest to sell, that much.
  bool strays_sell(const Decimal& quantity) const;
  /// The daemon's own, where another daemon's earlier stop rests on the same coins.
  std::optional<OrderId> second_stop() const { return second_stop_; }
  /// A stray that cannot be of the daemon's own position, whose stop or target still rests.
  const PastOrder* of_other_daemon() const { return of_other_daemon_; }
  std::int64_t last_id() const;
  /// Null where the history lacks it.
  const PastOrder* find(const OrderTicket& followed) const;
  /// Whether it never reached the venue, as shows from a later run having gone on without it.
  bool was_left_unsent(const OrderTicket& followed) const;

  /// One whose trades must be read, and added to its report, before postings() can tell of them.
  PastOrder* lacking_trades() const;

  using MakeFill = std::function<Fill(OrderId, const TradeReport&)>;
  /// The strays and the followed orders, in the order of their fills. Empty if the
  /// order tracker can tell all that there is.
  std::vector<Posting> postings(const MakeFill& make_fill);

  /// Those that no later order of the daemon's has taken into account.
  std::optional<UnmarkedSale> unsettled_sales() const;

 private:
  bool is_stray(const PastOrder& order) const;
  bool is_ours(const PastOrder& order) const;
  bool has_postings() const;
  Decimal covered_by_followed() const;
  Decimal booked(OrderId followed) const;
  Decimal held_at(Millis time) const;
  Decimal uncovered_at(Millis time) const;
  const PastOrder* find_other_daemons() const;
  std::optional<OrderId> find_second_stop() const;
  /// Between two ids. `accepted` is what earlier sales by hand had taken from the position.
  UnmarkedSale sales_between(std::int64_t after, std::int64_t before,
                             const Decimal& accepted = {}) const;
  std::int64_t last_opening() const;
  const PastOrder* last_level() const;
  UnmarkedSale settled_sales() const;
  void skip_earlier_journals();
  void skip_closed_position();
  std::vector<Posting> answers_for_followed() const;
  OrderFound describe(const PastOrder& stray, OrderId id) const;
  Decimal dust_before_first() const;
  Decimal dust_by_trades() const;
  LevelsFound levels() const;

  Known known_;
  std::vector<PastOrder> orders_;
  std::vector<PastOrder*> strays_;
  Numbered followed_;
  const PastOrder* of_other_daemon_ = nullptr;
  std::optional<OrderId> second_stop_;
  bool has_own_strays_ = false;         ///< Some were sent under this very journal.
  bool starts_before_journal_ = false;  ///< The first stray opens a position of an earlier one.
};

}  // namespace lockstep::binance
