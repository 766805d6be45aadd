#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exchange/feed/sequencer.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/venue.hpp"

namespace lockstep {

class FeedListener {
 public:
  virtual ~FeedListener() = default;

  /// Each bar comes once, in order. A replay goes on only after this has returned.
  virtual void on_bar(const Bar& bar) = 0;
  /// `candle` is the open of the one forming. No quote comes while a bar is overdue.
  virtual void on_quote(const Quote& quote, Millis candle) = 0;
  /// Connected, with every closed candle delivered.
  virtual void on_connected() = 0;
  virtual void on_outage(const std::string& cause) = 0;
  virtual void on_replay_finished() = 0;
};

struct FeedOptions {
  std::size_t pairs = 0;
  Millis timeframe = 0;
  bool quotes = true;
  /// How long after its close a candle may take before it is asked for over REST.
  Millis grace = 5000;
};

/// Keeps one venue's candles coming through lost connections, lost frames and silent streams.
class Feed {
 public:
  Feed(Venue& venue, FeedListener& listener, const FeedOptions& options);

  // These three try until they succeed, and tell the listener of each failure.
  Task<std::vector<Instrument>> instruments();
  /// The venue's clock, put back to the open of the first candle that is not yet final.
  Task<MarketClock> present();
  Task<std::vector<Candle>> history(int pair, Millis from, Millis to);

  /// Delivers the bars from `first` on. Returns only when a replay ends.
  Task<> run(Millis first);

 private:
  struct Session;

  template <class Result, class Attempt>
  Task<Result> insist(Attempt attempt);
  Task<> recover_from(TransportError error);

  Task<> follow(std::shared_ptr<Session> session);
  Task<> read(std::shared_ptr<Session> session);
  Task<> read_clock(Session* session);
  Task<std::size_t> backfill(Session* session, Millis closed_by);
  void handle(Session& session, const StreamEvent& event);
  void deliver(Session& session);
  bool behind(Millis now) const;
  bool plausible(const Session& session, Millis close) const;
  Millis final_by(const MarketClock& clock) const;
  SteadyClock::time_point deadline(const Session& session) const;

  Venue& venue_;
  FeedListener& listener_;
  FeedOptions options_;
  Backoff backoff_;
  Sequencer sequencer_;
};

}  // namespace lockstep
