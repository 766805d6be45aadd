#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exchange/core/venue.hpp"
#include "exchange/feed/contract_fetcher.hpp"
#include "exchange/feed/sequencer.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

class FeedClock;
class VenueClock;

/// Receives a Feed's bars and quotes, and its news of the connection.
class FeedListener {
 public:
  virtual ~FeedListener() = default;

  /// Each bar comes once, in order. A replay goes on only after this has returned.
  virtual void on_bar(const Bar& bar) = 0;
  /// Asked before each bar, and then every few milliseconds until it says no, the next bar is ready
  /// or the connection ends. Quotes of the next candle go on meanwhile.
  virtual bool holds_back(const Bar& /*bar*/) { return false; }
  /// No quote comes while the venue's candles of a bar are overdue.
  virtual void on_quote(const Quote& quote) = 0;
  /// Marks come whenever quotes may, even if no quotes were asked for.
  virtual void on_mark(const MarkPrice& /*mark*/) {}
  /// A perpetual's funding has been settled. The Bar that it falls in will list it again, and is
  /// the only one to tell of it after an outage. Every earlier bar has been delivered.
  virtual void on_funding(int /*pair*/, const FundingRate& /*settled*/) {}
  /// The pair's market has closed. Its next quote says that it has opened.
  virtual void on_closed(int /*pair*/) {}
  /// A replay that waits goes on when `go_on` is called.
  virtual void on_step(const std::function<void()>& go_on) { go_on(); }
  /// The feed is connected, and has delivered every closed candle. This ends an outage.
  virtual void on_connected() = 0;
  /// Bars go on during an outage that is only of perpetuals' marks or funding.
  virtual void on_outage(const std::string& cause) = 0;
  /// Neither the stream nor REST has any pair's candle for `open`, which is overdue.
  virtual void on_stale(Millis open) = 0;
  virtual void on_replay_finished() = 0;
};

struct FeedOptions {
  std::size_t pairs = 0;
  Millis timeframe = 0;
  bool quotes = true;
  /// How long after its close a candle may take before it is asked for over REST.
  Millis grace = 5000;
  FeedClock* clock = nullptr;  ///< Null for the system's. It must outlive the feed.
};

/// Keeps one venue's candles coming through lost connections, lost frames and silent streams.
class Feed {
 public:
  Feed(Venue& venue, FeedListener& listener, const FeedOptions& options);

  const Venue& venue() const { return venue_; }

  // These try until they succeed, and tell the listener of each failure.
  Task<VenueRules> rules();
  /// The venue's clock, put back to the open of the first candle that is not yet final.
  Task<MarketClock> present();
  Task<std::vector<Candle>> history(int pair, Millis from, Millis to);
  Task<std::vector<Candle>> mark_history(int pair, Millis from, Millis to);
  Task<std::vector<FundingRate>> funding_history(int pair, Millis from, Millis to);

  /// Bars do not wait for the pairs that do not trade.
  void observe(const VenueRules& rules);

  /// Delivers the bars from `first` on. Returns only when a replay ends. `funding_from` has, for
  /// the first pairs, an earlier time from which settlements are owed. Those come in the first
  /// bars.
  Task<> run(Millis first, std::vector<Millis> funding_from = {});

 private:
  struct Session;

  template <class Result, class Attempt>
  Task<Result> retry(Attempt attempt);
  Task<> recover_from(TransportError error);
  Task<std::vector<FundingRate>> paced_funding(int pair, Millis from, Millis to);

  Task<std::shared_ptr<Session>> connect();
  Task<> follow(std::shared_ptr<Session> session);
  Task<> chase_overdue(Session* session);
  Task<> read(std::shared_ptr<Session> session);
  Task<> poll_quiet_pairs(std::shared_ptr<Session> session);
  std::vector<int> repeat_quiet_quotes(Session& session);
  Task<VenueClock> read_clock();
  Task<std::size_t> backfill(Session* session, Millis final_by, Millis complete_by);
  Task<> wait_for_news(Session* session, SteadyClock::time_point deadline);

  SteadyClock::time_point next_contract_request(const Session& session) const;
  Task<> fetch_for_contracts(Session* session);
  Task<> complete_waiting_bars(Session* session);
  std::size_t waiting_bars() const { return contracts_ ? contracts_->waiting() : 0; }

  void handle(Session& session, const Quote& quote);
  void handle(Session& session, const MarkPrice& mark);
  static void handle(Session& session, const EmptyBook& book);
  void handle(Session& session, const MarketHours& hours);
  void handle(Session& session, const StreamTime& reached);
  void handle(Session& session, const ClosedCandle& closed);
  void handle(Session& session, const ReplayStep& step);
  void deliver(Session& session);
  bool deliver_bars(Session& session);
  std::optional<Bar> next_bar(Session& session);
  void deliver_contracts(Session& session);
  void report_contract_trouble(Session& session);
  void hand_on_held(Session& session);
  void publish(Session& session, Quote quote, Millis now);
  Millis into_candle(int pair, Millis now);
  bool takes_quotes(const Session& session, Millis now) const;
  bool behind(Millis now) const;

  Venue& venue_;
  FeedListener& listener_;
  FeedOptions options_;
  FeedClock& clock_;
  Backoff backoff_;
  bool is_real_time_ = false;  ///< Known once the venue has told its clock.
  Sequencer sequencer_;
  FundingPace funding_pace_;
  std::optional<ContractFetcher> contracts_;  ///< Set at a venue of perpetuals.
};

}  // namespace lockstep
