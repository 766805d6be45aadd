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
  OrderTracker(Wire& wire, SignedRest& rest, const VenueConfig& venue, const AccountConfig& account,
               std::deque<BrokerEvent>& events);

  /// `params` say all of the orders, which are one, or the legs of a list. One that is
  /// followed already is sent again.
  void place(const std::vector<OrderTicket>& orders, std::string_view path, Params params);
  void cancel(const OrderTicket& order);
  void adopt(const OrderTicket& order);
  void resume(std::string_view bookmark) { fill_times_ = FillTimes(bookmark); }

  /// One of an order that is not followed is passed over.
  void absorb(const OrderReport& report);
  /// Makes the calls that are due. The stream has had no break from `listening_since` on.
  void pump(std::optional<Millis> listening_since);

  /// Compares the venue's open orders with these, and asks after those that differ. The account and
  /// the orders may lag as far back as `since`. Our client ids start with `prefix`. The stream was
  /// `listened` to without a break since the last comparison.
  Statement compare(AccountReport account, const std::vector<OrderReport>& open, Millis since,
                    std::string_view prefix, bool listened);

  /// Whether, since this was last asked, a fill has been learnt of only by asking for it.
  bool take_missed_news() { return std::exchange(missed_news_, false); }
  /// The same for an exit at market that has ended with no fill.
  bool take_expired_exit() { return std::exchange(expired_exit_, false); }

 private:
  /// How a closing order whose request was lost is settled before give_up_after. Once that request
  /// has expired, the order is cancelled by name. A cancellation goes to the matching engine, which
  /// does not lag, so its refusal proves that the order is not open and never will be. That it has
  /// not traded either is left to the stream, and to a query a little later.
  struct Search {
    Millis sent_at = 0;
    Millis lag = 0;  ///< How much later.
    std::optional<Millis> probe_at;
    std::optional<Millis> repeat_at;  ///< Of a stop, which need not wait for all that.
    std::optional<Millis> not_open_at;
  };

  struct Tracked {
    OrderTicket ticket;
    bool announced = false;  ///< The engine knows that the venue has it.
    bool placing = false;
    bool repeated = false;  ///< It has been sent more than once.
    Millis expires_at = 0;  ///< Of the last of its requests that went unanswered.
    Search search;
    bool probing = false;
    bool cancel_wanted = false;
    bool cancelling = false;
    Millis cancel_at = 0;
    Backoff cancel_backoff{1};
    std::string cancel_refusal;

    // The most that any report has shown.
    Decimal executed;
    bool ended = false;
    bool failed_to_trade = false;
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
    /// The venue has shown no trace of it, and no request that places it is awaited.
    bool is_lost() const { return ticket.venue_id.empty() && !placing && times_not_found > 0; }
  };
  using Handler = void (OrderTracker::*)(Tracked&, const Answer&);

  Tracked* find(int pair, OrderId id);
  Tracked* find(const OrderReport& report);
  void call(Tracked& order, Call call, Handler handler);
  bool may_cancel(const Tracked& order) const;
  void send_cancel(Tracked& order);
  void send_probe(Tracked& order);
  void ask(Tracked& order);

  void on_placed(const std::vector<OrderTicket>& orders, const Answer& answer);
  void on_cancelled(Tracked& order, const Answer& answer);
  void on_probed(Tracked& order, const Answer& answer);
  void on_status(Tracked& order, const Answer& answer);
  void on_not_found(Tracked& order, const Answer& answer);
  void on_trades(Tracked& order, const Answer& answer);

  void merge(Tracked& order, const OrderReport& report);
  void book(Tracked& order, const TradeReport& trade);
  void doubt(Tracked& order, const Answer& answer);
  void begin_search(Tracked& order, const Answer& answer) const;
  /// From when a query that does not find it proves that it never arrived.
  Millis absent_from(const Tracked& order) const;
  /// These two may forget the order.
  void conclude(Tracked& order);
  void forget(Tracked& order);

  Wire& wire_;
  SignedRest& rest_;
  VenueConfig venue_;
  Millis recv_window_;
  Millis give_up_after_;
  std::deque<BrokerEvent>& events_;
  std::map<std::string, int> pairs_;              ///< By symbol.
  std::vector<std::list<Tracked>> orders_;        ///< [pair]
  std::vector<std::optional<Millis>> last_fill_;  ///< [pair]
  std::map<std::string, Millis> forgotten_;  ///< Lately, so that the venue may still list them.
  FillTimes fill_times_;
  Millis started_;
  std::optional<Millis> listening_since_;
  bool missed_news_ = false;
  bool expired_exit_ = false;
};

}  // namespace lockstep::binance
