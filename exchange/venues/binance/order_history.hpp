#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "exchange/venues/binance/order_tracker.hpp"
#include "exchange/venues/binance/past_orders.hpp"

namespace lockstep::binance {

/// Reads a pair's past orders, and has the engine adopt those with its mark that the journal lacks.
/// It does so at the start, and when a stop may have been cancelled by another daemon with the same
/// mark: whichever cancelled it places what follows, so that the two never sell the same coins.
class OrderHistory {
 public:
  OrderHistory(Wire& wire, SignedRest& rest, OrderTracker& tracker, const VenueConfig& venue,
               const AccountConfig& account, OrderMark mark, std::deque<BrokerEvent>& events);

  void resume(const Resumption& journalled);
  /// Its position is to be closed, even if its history cannot be read.
  void hurry(int pair) { readings_.at(pair).is_urgent = true; }
  /// Makes the calls that are due.
  void pump(const std::vector<Listing>& listings);

  bool is_read() const;
  /// Why it is not. Empty until a call has failed.
  const std::string& trouble() const { return trouble_; }

 private:
  struct Reading {
    bool is_first = true;
    bool is_busy = false;
    bool is_urgent = false;
    bool by_stop_alone = false;
    bool checks_rival = false;  ///< It adopts nothing, and only looks for a second stop.
    bool checks_sales =
        false;  ///< It adopts nothing, and only looks at the orders after `skipped`.
    /// The id from which the first reading left the history unread.
    std::optional<std::int64_t> skipped;
    Millis due = 0;
    int failures = 0;
    Backoff backoff{1};
    std::optional<std::int64_t> known_through;  ///< The books have all its orders up to this id.
    Decimal held;  ///< As far as the journal knew at the start. 0 after the first reading.
    Millis begun = 0;
    Instrument instrument;
    std::vector<OrderTicket> followed;
    std::vector<PastOrder> orders;
    std::unique_ptr<PastOrders> past;
  };

  std::optional<std::int64_t> known_through(int pair) const;
  void begin(int pair);
  void call(int pair, std::string_view path, Params params, std::int64_t weight,
            const std::function<void(const std::string& body)>& use);
  void read_orders(int pair, std::int64_t from);
  void read_stop(int pair, const OrderTicket& stop);
  void sort_orders(int pair);
  void check_sales(int pair, const std::set<std::int64_t>& own);
  void read_trades(int pair);
  void try_again(int pair);
  bool history_may_lag(int pair) const;
  bool awaits_successor(int pair) const;
  void finish(int pair);

  Wire& wire_;
  SignedRest& rest_;
  OrderTracker& tracker_;
  VenueConfig venue_;
  Millis give_up_after_;
  Millis lag_;
  OrderMark mark_;
  std::deque<BrokerEvent>& events_;
  Millis started_;
  std::vector<Reading> readings_;  ///< [pair]
  std::map<OrderId, Decimal> filled_at_start_;
  std::string trouble_;
};

}  // namespace lockstep::binance
