#pragma once

#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "exchange/binance/account_protocol.hpp"
#include "exchange/binance/fill_times.hpp"
#include "exchange/binance/signed_rest.hpp"
#include "exchange/order.hpp"

namespace lockstep::binance {

/// Follows each order from its sending to its end, through reports that come late, twice, out of
/// order or not at all. It tells of each fill once, and of an order's end only after all its fills.
class OrderTracker {
 public:
  /// What it learns goes onto `events`.
  OrderTracker(Wire& wire, SignedRest& rest, const VenueConfig& venue, Millis give_up_after,
               std::deque<BrokerEvent>& events);

  /// `params` say all of the orders, which are one, or the legs of a list.
  void place(const std::vector<OrderTicket>& orders, std::string_view path, Params params);
  void cancel(const OrderTicket& order);
  void adopt(const OrderTicket& order);
  void resume(std::string_view bookmark) { fill_times_ = FillTimes(bookmark); }

  /// One of an order that is not followed is passed over.
  void absorb(const OrderReport& report);
  /// Makes the calls that are due.
  void pump();

  /// Compares the venue's open orders with these, and asks after those that differ. The account and
  /// the orders may lag as far back as `since`. Our client ids start with `prefix`. The stream was
  /// `listened` to without a break since the last comparison.
  Statement compare(AccountReport account, const std::vector<OrderReport>& open, Millis since,
                    std::string_view prefix, bool listened);

  /// Whether, since this was last asked, a fill has been learnt of only by asking for it.
  bool take_missed_news() { return std::exchange(missed_news_, false); }

 private:
  struct Tracked {
    OrderTicket ticket;
    bool announced = false;  ///< The engine knows that the venue has it.
    bool placing = false;
    bool cancel_wanted = false;
    bool cancelling = false;
    Millis cancel_at = 0;
    Backoff cancel_backoff{1};
    std::string cancel_refusal;

    // The most that any report has shown.
    Decimal executed;
    bool ended = false;
    Decimal reported;
    std::set<std::int64_t> trades;
    std::int64_t next_page = 0;

    bool doubted = false;
    bool suspect = false;  ///< It left the open orders, and the stream has not said why.
    bool asking = false;
    Millis ask_at = 0;
    Backoff backoff{1};
    int times_not_found = 0;
    Millis give_up_at = 0;

    bool needs_asking() const { return doubted || reported < executed; }
  };
  using Handler = void (OrderTracker::*)(Tracked&, const Answer&);

  Tracked* find(int pair, OrderId id);
  Tracked* find(const OrderReport& report);
  void call(Tracked& order, Call call, Handler handler);
  void send_cancel(Tracked& order);
  void ask(Tracked& order);

  void on_placed(const std::vector<OrderTicket>& orders, const Answer& answer);
  void on_cancelled(Tracked& order, const Answer& answer);
  void on_status(Tracked& order, const Answer& answer);
  void on_trades(Tracked& order, const Answer& answer);

  void merge(Tracked& order, const OrderReport& report);
  void book(Tracked& order, const TradeReport& trade);
  void doubt(Tracked& order, const Answer& answer);
  /// These two may forget the order.
  void conclude(Tracked& order);
  void forget(Tracked& order);

  Wire& wire_;
  SignedRest& rest_;
  VenueConfig venue_;
  Millis give_up_after_;
  std::deque<BrokerEvent>& events_;
  std::map<std::string, int> pairs_;              ///< By symbol.
  std::vector<std::list<Tracked>> orders_;        ///< [pair]
  std::vector<std::optional<Millis>> last_fill_;  ///< [pair]
  std::map<std::string, Millis> forgotten_;  ///< Lately, so that the venue may still list them.
  FillTimes fill_times_;
  Millis started_;
  bool missed_news_ = false;
};

}  // namespace lockstep::binance
