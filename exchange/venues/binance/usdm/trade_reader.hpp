#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "exchange/venues/binance/usdm/ledger.hpp"

namespace lockstep::binance::usdm {

/// Reads each symbol's list of trades from the cursor on, finds out whose order each trade is of,
/// and hands them to the ledger. Replies and the stream say when there is more to read.
class TradeReader {
 public:
  TradeReader(AccountLink& link, StopKeeper& stops, Ledger& ledger)
      : link_(link), stops_(stops), ledger_(ledger) {}

  /// Begins the recovery of every pair, with the account's open orders.
  void start(const std::vector<OrderDetails>& open);
  void absorb(const OrderUpdate& update);
  /// Asks for a reading that begins after this call.
  void want(int pair) { ++pairs_[pair].wanted; }
  /// `listening` says that the stream is up, and has been since before the latest round.
  void pump(int pair, bool listening);

  /// Whether the pair has been read as far as was asked for.
  bool is_current(int pair) const;
  bool is_at_rest(int pair) const { return is_current(pair) && !expects_more(pair); }
  /// Whether the venue has closed the pair, and no longer lists its trades.
  bool is_closed(int pair) const { return pairs_.contains(pair) && pairs_.at(pair).is_closed; }
  /// Why the pair's trades cannot be booked. Empty while they can.
  std::string trouble(int pair) const;
  /// Whether, since this was last asked, the stream has failed to tell of a trade.
  bool take_missed_news() { return std::exchange(missed_news_, false); }

 private:
  /// Where a new journal begins in the list is found by going back from the venue's position to
  /// where it was 0. Both may lag, so the position must be read in a pause between trades.
  struct StartSearch {
    Millis quiet_since = 0;
    std::optional<Decimal> position;
  };

  struct PairTrades {
    std::vector<AccountTrade> unbooked;
    std::int64_t wanted = 1;
    std::int64_t done = 0;
    Millis read_at = 0;  ///< When the latest reading that reached the end of the list began.
    Retry reading;
    Retry lookup;
    std::string trouble;
    bool is_closed = false;
    std::int64_t heard = 0;  ///< The latest trade that the stream has told of.
    std::optional<std::pair<std::int64_t, Millis>> unheard;  ///< A later one, and since when.
    std::set<std::int64_t> searched;  ///< The orders that have been looked for among the stops.
    std::vector<OrderDetails> open_at_start;
    StartSearch search;
  };

  void note(int pair, const OrderDetails& order);
  void note_tracked_orders(int pair);
  bool expects_more(int pair) const;
  void read(int pair);
  void take_page(int pair, const std::vector<AccountTrade>& page);
  void search_start(int pair);
  void begin_at_position(int pair);
  bool may_be_child(int pair, const AccountTrade& trade) const;
  void look_up_order(int pair, std::int64_t number);
  void look_up_stops(int pair);
  void book(int pair, bool listening);

  AccountLink& link_;
  StopKeeper& stops_;
  Ledger& ledger_;
  std::map<int, PairTrades> pairs_;
  bool has_started_ = false;
  bool missed_news_ = false;
};

}  // namespace lockstep::binance::usdm
