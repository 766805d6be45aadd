// What the parts of the USD-M broker share.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <utility>

#include "exchange/gateway/order_tracker.hpp"
#include "exchange/venues/binance/usdm/account_requests.hpp"
#include "exchange/venues/binance/usdm/books.hpp"

namespace lockstep::binance::usdm {

using gateway::Answer;
using gateway::ErrorCause;
using gateway::Urgency;

inline bool says_closed(const Answer& answer) {
  return answer.error == ErrorCause::unknown_symbol || answer.error == ErrorCause::symbol_closed;
}

/// Spaces out the tries at something that has not worked yet. The second follows at once, because
/// the first may only have been overtaken by news.
class Retry {
 public:
  bool is_due(Millis now) const { return !is_busy_ && now >= due_; }
  bool is_busy() const { return is_busy_; }
  int failures() const { return failures_; }

  void begin() { is_busy_ = true; }
  void succeed() { *this = {}; }
  void fail(Millis now) {
    constexpr int most_doublings = 5;
    is_busy_ = false;
    due_ = failures_ == 0 ? now : now + (Millis{100} << std::min(failures_ - 1, most_doublings));
    ++failures_;
  }

 private:
  bool is_busy_ = false;
  int failures_ = 0;
  Millis due_ = 0;
};

/// What is known of one symbol's orders. A trade names its order only by number.
struct KnownOrders {
  std::map<std::int64_t, OrderDetails> by_number;
  std::map<std::int64_t, StopReport> stops_by_child;
};

struct AccountLink {
  BrokerTransport& transport;
  gateway::RequestQueue& requests;
  gateway::OrderTracker& tracker;
  const AccountRequests& protocol;
  std::deque<BrokerEvent>& events;
  AccountConfig account;
  OrderMark mark;
  std::string currency;  ///< The asset that the traded pairs settle in.
  Millis timeframe = 0;

  Books books;
  std::map<int, KnownOrders> known;  ///< By pair.
  /// What this run has booked of the wallet's changes, and when it last booked any.
  Decimal booked_cash;
  std::optional<Millis> booked_at;

  Millis now() const { return transport.now(); }
  Millis lag() const { return gateway::lag_of(account); }
  /// Whether the pair's past has been told to the engine.
  bool is_recovered(int pair) const { return tracker.read_at_start(pair).has_value(); }
  void post(std::vector<Posting> postings, std::vector<int> caught_up = {}) {
    events.emplace_back(
        ExecutionBatch{std::move(postings), books.bookmark(), std::move(caught_up)});
  }
  void note_booked(const Decimal& cash) {
    booked_cash += cash;
    booked_at = now();
  }
};

}  // namespace lockstep::binance::usdm
