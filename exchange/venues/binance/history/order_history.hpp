#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "exchange/gateway/order_tracker.hpp"
#include "exchange/venues/binance/history/past_orders.hpp"
#include "exchange/venues/binance/spot_protocol.hpp"

namespace lockstep::binance {

/// Reads a pair's past orders, and has the engine adopt those with its mark that the journal lacks.
/// It does so at the start, and when a stop may have been cancelled by another daemon with the same
/// mark: whichever cancelled it places what follows, so that the two never sell the same coins.
class OrderHistory {
 public:
  OrderHistory(BrokerTransport& transport, gateway::RequestQueue& requests,
               const SpotProtocol& protocol, gateway::OrderTracker& tracker,
               const VenueConfig& venue, const AccountConfig& account, OrderMark mark,
               std::deque<BrokerEvent>& events);

  void resume(const RecoveryState& journalled);
  /// The pair's position is to be closed, even if its history cannot be read.
  void hurry(int pair) { scans_.at(pair).is_urgent = true; }
  /// Makes the calls that are due.
  void pump();

  bool is_read() const;
  /// Why the history is not read yet. Empty until a call has failed.
  const std::string& trouble() const { return trouble_; }

 private:
  enum class Goal : std::uint8_t {
    adopt,
    /// The history cannot be read at the start, so only the journal's stop is looked up.
    confirm_stop,
    /// Adopts nothing, and looks for sales in the history that `confirm_stop` left unread.
    check_sales,
    /// Adopts nothing, and looks for another daemon's stop on the same coins.
    find_rival_stop,
  };

  /// The reading of one pair's history. Only the first has to succeed before orders are placed.
  struct Scan {
    Goal goal = Goal::adopt;
    bool is_first = true;
    bool is_busy = false;
    bool is_urgent = false;
    /// The id from which the first reading left the history unread.
    std::optional<std::int64_t> skipped;
    Millis due = 0;
    int failures = 0;
    Backoff backoff{1};
    /// The journal has all the pair's orders up to this id.
    std::optional<std::int64_t> known_through;
    Decimal held;  ///< The position as the journal had it at the start. 0 after the first reading.
    Millis begun = 0;
    Instrument instrument;
    std::vector<OrderTicket> tracked;
    std::vector<PastOrder> orders;
    std::unique_ptr<PastOrders> past;
  };

  std::optional<std::int64_t> known_through(int pair) const;
  Goal choose_goal(int pair) const;
  void begin(int pair);
  void call(int pair, Request request, const std::function<void(const std::string& body)>& use);
  void read_orders(int pair, std::int64_t from);
  void read_stop(int pair, const OrderTicket& stop);
  void sort_orders(int pair);
  void check_sales(int pair, const std::set<std::int64_t>& own);
  void read_trades(int pair);
  void try_again(int pair);
  bool history_may_lag(int pair) const;
  bool awaits_successor(int pair) const;
  void finish(int pair);

  BrokerTransport& transport_;
  gateway::RequestQueue& requests_;
  const SpotProtocol& protocol_;
  gateway::OrderTracker& tracker_;
  Millis timeframe_;
  Millis give_up_after_;
  Millis lag_;
  OrderMark mark_;
  std::deque<BrokerEvent>& events_;
  Millis started_;
  std::vector<Scan> scans_;  ///< [pair]
  std::map<OrderId, Decimal> filled_at_start_;
  std::string trouble_;
};

}  // namespace lockstep::binance
