#pragma once

#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "exchange/core/order.hpp"
#include "exchange/gateway/bookmark.hpp"
#include "exchange/gateway/request_queue.hpp"

namespace lockstep::gateway {

/// Follows each order from its sending to its end, through reports that come late, twice, out of
/// order or not at all. It tells of each fill once, and of an order's end only after all its fills.
class OrderTracker {
 public:
  /// The tracker appends all that it learns to `events`.
  OrderTracker(BrokerTransport& transport, RequestQueue& requests, const Protocol& protocol,
               const VenueConfig& venue, const AccountConfig& account, OrderMark mark,
               std::deque<BrokerEvent>& events);

  /// Places one order, or the two legs of a list. An order that is tracked already is sent again.
  void place(const std::vector<OrderTicket>& orders);
  void cancel(const OrderTicket& order);
  /// `credited` is what an earlier run has booked of the order, where the broker books the fills.
  void adopt(const OrderTicket& order, const Decimal& credited = {});
  Bookmark& bookmark() { return bookmark_; }
  const Bookmark& bookmark() const { return bookmark_; }
  /// Sets what one unit of an asset is worth in the quote currency, for valuing fees.
  void set_price(const std::string& asset, double price) { prices_[asset] = price; }

  // These serve the adapter's reader of past orders. No order of a pair is queried or reported
  // until that has called start().
  void start(int pair, std::int64_t read_to) { read_at_start_.at(pair) = read_to; }
  /// The id up to which the history had been read at start().
  std::optional<std::int64_t> read_at_start(int pair) const { return read_at_start_.at(pair); }
  std::vector<OrderTicket> tracked_orders(int pair) const;
  /// The venue's ids of the orders that were tracked since the pair's position was opened.
  const std::set<std::int64_t>& ids_seen(int pair) const { return ids_seen_.at(pair); }
  /// The stops and targets that another daemon may have cancelled. Their end is held back.
  std::vector<OrderTicket> unexplained(int pair) const;
  std::optional<Millis> unexplained_since(int pair) const;
  void explain(const OrderTicket& order);
  /// Whether another daemon's stop was there before this one's, and may rest on the same coins.
  bool has_rival_stop(int pair) const { return with_rival_stop_.contains(pair); }
  /// Cancels the second stop if there is one, and holds its end back like an unexplained one's.
  void settle_rival_stop(int pair, std::optional<OrderId> second);
  /// Forgets an order whose end the engine hears of in another way.
  void release(const OrderTicket& order);
  Fill fill_of(int pair, OrderId order, const TradeReport& trade);

  // These serve a broker that books all fills itself, because they must follow the order of the
  // account's trades. An order then ends only once its fills have been credited.
  Decimal unfilled(const OrderTicket& order);
  /// Returns whether the engine has yet to hear that the venue has the order.
  bool credit(const OrderTicket& order, const std::string& venue_id, const Decimal& quantity);
  /// Reports the orders that have ended. Without a position, no exit has a fill to wait for.
  void conclude_credited(int pair, bool has_position);
  /// The entries that this run has given up as never having arrived.
  const std::vector<OrderTicket>& lost_entries() const { return lost_entries_; }
  bool awaits_credit(int pair) const;
  /// Whether every order rests at the venue, with nothing about it still to be asked or told.
  bool is_at_rest() const;

  /// Takes in a report from a reply or the stream. An order that is not tracked is passed over.
  void absorb(const OrderReport& report);
  /// Makes the calls that are due. The stream has had no break from `listening_since` on.
  void pump(std::optional<Millis> listening_since);

  /// Compares the venue's open orders with the tracked ones, and queries those that differ. The
  /// account and the orders may lag as far back as `since`. `listened` says that the stream has had
  /// no break since the last comparison.
  AccountSnapshot compare(AccountReport account, const std::vector<OrderReport>& open, Millis since,
                          bool listened);

  /// Whether, since this was last asked, a fill has been learnt of only by asking for it.
  bool take_missed_news() { return std::exchange(missed_news_, false); }
  /// Whether, since this was last asked, an exit at market has ended with no fill.
  bool take_expired_exit() { return std::exchange(expired_exit_, false); }

 private:
  /// Queries lag, so one "does not exist" proves nothing.
  static constexpr int proofs_of_absence = 3;

  /// How a closing order whose request was lost is settled before give_up_after. Once that request
  /// has expired, the order is cancelled by name. A cancellation goes to the matching engine, which
  /// does not lag, so its refusal proves that the order is not open and never will be. That it has
  /// not traded either is left to the stream, and to a query a little later.
  struct LostOrderSearch {
    Millis sent_at = 0;
    Millis lag = 0;  ///< How long after the refusal that query may be made.
    std::optional<Millis> probe_at;
    /// When a stop may be sent again, which need not wait for that proof.
    std::optional<Millis> repeat_at;
    std::optional<Millis> not_open_at;
  };

  struct TrackedOrder {
    OrderTicket ticket;
    bool announced = false;  ///< The engine knows that the venue has it.
    bool placing = false;
    bool repeated = false;  ///< The order has been sent more than once.
    Millis expires_at = 0;  ///< When the last of its unanswered requests expires.
    LostOrderSearch search;
    bool probing = false;
    bool cancel_wanted = false;
    bool cancelling = false;
    Millis cancel_at = 0;
    Backoff cancel_backoff{1};
    std::string cancel_refusal;

    // These hold the most that any report has shown.
    Decimal executed;
    bool ended = false;
    bool failed_to_trade = false;
    bool was_cancelled = false;
    bool is_explained = false;  ///< The order was not cancelled by another daemon.
    bool gives_way = false;
    std::optional<Millis> unexplained_since;
    Decimal reported;
    std::set<std::int64_t> trades;
    std::int64_t next_page = 0;

    bool doubted = false;
    bool suspect = false;      ///< The order left the open orders, and the stream has not said why.
    bool is_unlisted = false;  ///< The latest list of open orders lacked it.
    bool asking = false;
    Millis ask_at = 0;
    Backoff backoff{1};
    int times_not_found = 0;
    Millis give_up_at = 0;

    bool is_resting_stop() const { return ticket.role == OrderRole::stop && !ticket.at_market(); }
    bool needs_asking() const { return doubted || reported < executed; }
    /// The venue has shown no trace of the order, and no reply to its placement is awaited.
    bool is_lost() const { return ticket.venue_id.empty() && !placing && times_not_found > 0; }
  };
  using Handler = void (OrderTracker::*)(TrackedOrder&, const Answer&);

  TrackedOrder* find(int pair, OrderId id);
  TrackedOrder* find(const OrderReport& report);
  bool is_stray(const OrderReport& report) const;
  void note_untracked(const OrderReport& report, bool may_have_ended, AccountSnapshot& result);
  bool has_vanished(const TrackedOrder& order) const;
  static void note_unlisted(TrackedOrder& order, bool listened);
  void meet_stray(const OrderReport& stray);
  void call(const TrackedOrder& order, Call call, Handler handler);
  void call_cancel(const TrackedOrder& order, Call call, Handler handler);
  bool may_cancel(const TrackedOrder& order) const;
  void send_cancel(TrackedOrder& order);
  void send_probe(TrackedOrder& order);
  void ask(TrackedOrder& order);

  void on_placed(const std::vector<OrderTicket>& orders, const Answer& answer);
  void on_cancelled(TrackedOrder& order, const Answer& answer);
  void on_probed(TrackedOrder& order, const Answer& answer);
  void on_status(TrackedOrder& order, const Answer& answer);
  void on_not_found(TrackedOrder& order, const Answer& answer);
  void on_trades(TrackedOrder& order, const Answer& answer);

  void merge(TrackedOrder& order, const OrderReport& report);
  void note_arrival(const OrderTicket& order);
  void book(TrackedOrder& order, const TradeReport& trade);
  void doubt(TrackedOrder& order, const Answer& answer);
  void begin_search(TrackedOrder& order, const Answer& answer) const;
  /// The time from which a query that does not find the order proves that it never arrived.
  Millis absent_from(const TrackedOrder& order) const;
  /// These two may forget the order.
  void conclude(TrackedOrder& order);
  void forget(TrackedOrder& order);

  BrokerTransport& transport_;
  RequestQueue& requests_;
  const Protocol& protocol_;
  bool books_fills_;
  VenueConfig venue_;
  Millis recv_window_;
  Millis give_up_after_;
  std::deque<BrokerEvent>& events_;
  std::map<std::string, int> pairs_;              ///< By symbol.
  std::vector<std::list<TrackedOrder>> orders_;   ///< [pair]
  std::vector<std::optional<Millis>> last_fill_;  ///< [pair]
  /// Orders that ended lately, which the venue may still list.
  std::map<std::string, Millis> forgotten_;
  std::vector<OrderTicket> lost_entries_;
  OrderMark mark_;
  Bookmark bookmark_;
  std::map<std::string, double> prices_;
  std::vector<std::optional<std::int64_t>> read_at_start_;  ///< [pair]
  std::vector<std::set<std::int64_t>> ids_seen_;            ///< [pair]
  std::set<int> with_rival_stop_;
  Millis started_;
  std::optional<Millis> listening_since_;
  bool missed_news_ = false;
  bool expired_exit_ = false;
};

}  // namespace lockstep::gateway
