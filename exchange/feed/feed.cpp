#include "exchange/feed/feed.hpp"

#include <algorithm>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <spdlog/spdlog.h>

#include "base/time.hpp"

namespace lockstep {

using std::chrono::milliseconds;

/// What lasts as long as one connection.
struct Feed::Session {
  asio::steady_timer alarm;  ///< Wakes follow(), at a deadline or when cancelled.
  std::shared_ptr<MarketStream> stream;
  std::optional<std::string> lost_because;

  MarketClock clock;
  SteadyClock::time_point clock_read_at;
  Millis now = 0;                  ///< The latest market time that the venue has shown.
  std::optional<ReplayStep> step;  ///< The latest, until it is acknowledged.

  struct LatestQuote {
    Quote quote;
    bool delivered;
  };
  std::vector<std::optional<LatestQuote>> quotes;  ///< [pair]
  int silent_deadlines = 0;
  bool in_step = false;  ///< The first catch-up is done.

  Session(const Executor& executor, std::size_t pairs) : alarm(executor), quotes(pairs) {}
};

Feed::Feed(Venue& venue, FeedListener& listener, const FeedOptions& options)
    : venue_(venue),
      listener_(listener),
      options_(options),
      sequencer_(options.pairs, options.timeframe, 0) {}

template <class Result, class Attempt>
Task<Result> Feed::insist(Attempt attempt) {
  for (;;) {
    std::optional<TransportError> failure;
    try {
      Result result = co_await attempt();
      backoff_.reset();
      co_return result;
    } catch (const TransportError& error) {
      failure = error;
    }
    co_await recover_from(*failure);
  }
}

Task<> Feed::recover_from(TransportError error) {
  const milliseconds wait = std::max<milliseconds>(backoff_.next(), error.retry_after);
  spdlog::warn("venue: {}; trying again in {:.1f} s", error.what(),
               std::chrono::duration<double>(wait).count());
  listener_.on_outage(error.what());
  co_await sleep_until(SteadyClock::now() + wait);
}

Task<std::vector<Instrument>> Feed::instruments() {
  return insist<std::vector<Instrument>>([this] { return venue_.instruments(); });
}

Task<MarketClock> Feed::present() {
  const auto ask = [this] { return venue_.clock(); };
  MarketClock clock = co_await insist<MarketClock>(ask);
  clock.now = venue_.candle_open(final_by(clock));
  co_return clock;
}

Task<std::vector<Candle>> Feed::history(int pair, Millis from, Millis to) {
  return insist<std::vector<Candle>>([=, this] { return venue_.candles(pair, from, to); });
}

Task<> Feed::run(Millis first) {
  // A real venue bans those who connect too often, so there a connection must last to count as
  // good.
  constexpr std::chrono::seconds good_connection{30};
  sequencer_ = Sequencer(options_.pairs, options_.timeframe, first);
  const Executor executor = co_await asio::this_coro::executor;
  for (;;) {
    const auto session = std::make_shared<Session>(executor, options_.pairs);
    const auto started = SteadyClock::now();
    const Millis next_before = sequencer_.next();
    std::optional<TransportError> failure;
    try {
      co_await follow(session);
    } catch (const TransportError& error) {
      failure = error;
    }
    if (session->stream) session->stream->close();
    if (!failure) break;

    const bool was_good = session->clock.replay ? sequencer_.next() > next_before
                                                : SteadyClock::now() - started > good_connection;
    if (was_good && session->in_step) backoff_.reset();
    co_await recover_from(*failure);
  }
  listener_.on_replay_finished();
}

Task<> Feed::follow(std::shared_ptr<Session> session) {
  constexpr int most_silent_deadlines = 2;
  // The stream comes first, so that no candle can close unseen between the two.
  session->stream = co_await venue_.open_stream(options_.quotes);
  co_await read_clock(session.get());
  spawn(session->alarm.get_executor(), read(session));
  if (session->now < sequencer_.next()) {
    spdlog::warn("venue: its clock, at {}, is behind the journal; trading waits for {}",
                 format_time(session->now), format_time(sequencer_.next()));
  }
  co_await backfill(session.get(), final_by(session->clock));
  session->in_step = true;
  listener_.on_connected();
  deliver(*session);

  for (;;) {
    if (session->step && behind(session->step->now)) {
      co_await backfill(session.get(), session->step->now);
    } else if (session->step && session->step->last) {
      co_return;
    } else if (session->lost_because) {
      throw TransportError("the stream was lost: " + *session->lost_because);
    } else if (SteadyClock::now() >= deadline(*session)) {
      const Millis overdue = sequencer_.awaited();
      co_await read_clock(session.get());
      const std::size_t recovered = co_await backfill(session.get(), final_by(session->clock));
      if (recovered == 0) continue;
      spdlog::warn("venue: the candle of {} missed its deadline, and was fetched over REST",
                   format_time(overdue));
      if (++session->silent_deadlines == most_silent_deadlines) {
        throw TransportError("the stream is open but has stopped sending candles");
      }
    } else {
      boost::system::error_code woken;
      session->alarm.expires_at(deadline(*session));
      co_await session->alarm.async_wait(asio::redirect_error(asio::use_awaitable, woken));
    }
  }
}

Task<> Feed::read(std::shared_ptr<Session> session) {
  try {
    for (;;) {
      const StreamEvent event = co_await session->stream->next();
      handle(*session, event);
    }
  } catch (const TransportError& error) {
    session->lost_because = error.what();
    session->quotes.assign(options_.pairs, std::nullopt);
    session->alarm.cancel();
  }
}

Task<> Feed::read_clock(Session* session) {
  session->clock = co_await venue_.clock();
  session->clock_read_at = SteadyClock::now();
  session->now = std::max(session->now, session->clock.now);
}

/// Fetches what is missing of the candles closed by that time, and returns how many there were.
Task<std::size_t> Feed::backfill(Session* session, Millis closed_by) {
  // In slices, so that memory stays small and progress is kept however long the daemon was away.
  const Millis slice = 1000 * options_.timeframe;
  const Millis end = closed_by - options_.timeframe + 1;
  std::size_t recovered = 0;
  while (sequencer_.awaited() < end) {
    const Millis to = std::min(end, sequencer_.awaited() + slice);
    // Not from awaited(): a candle that the venue lacked at its deadline may have come since.
    const Millis from = std::max(sequencer_.next(), to - slice);
    for (int pair = 0; std::cmp_less(pair, options_.pairs); ++pair) {
      if (!sequencer_.lacks(pair, from, to)) continue;
      const std::vector<Candle> candles = co_await venue_.candles(pair, from, to);
      for (const Candle& candle : candles) recovered += sequencer_.add(pair, candle, true) ? 1 : 0;
    }
    sequencer_.settle(to);
    deliver(*session);
  }
  co_return recovered;
}

void Feed::handle(Session& session, const StreamEvent& event) {
  if (const auto* quote = std::get_if<Quote>(&event)) {
    const bool current =
        session.in_step && !behind(session.now) && session.now >= sequencer_.next();
    session.quotes[quote->pair] = {*quote, current};
    if (current) listener_.on_quote(*quote, sequencer_.awaited());
    return;
  }
  if (const auto* closed = std::get_if<ClosedCandle>(&event)) {
    const Millis close = closed->candle.time + options_.timeframe;
    if (!plausible(session, close)) {
      spdlog::warn("venue: ignored a candle from the future, {}", format_time(closed->candle.time));
      return;
    }
    session.silent_deadlines = 0;
    session.now = std::max(session.now, close);
    sequencer_.add(closed->pair, closed->candle, false);
  } else {
    session.step = std::get<ReplayStep>(event);
    session.now = std::max(session.now, session.step->now);
    if (session.step->last || behind(session.step->now)) session.alarm.cancel();
  }
  deliver(session);
}

/// Hands on the bars that are ready and, once none is overdue, what had to wait for them.
void Feed::deliver(Session& session) {
  bool any_bar = false;
  while (auto bar = sequencer_.pop()) {
    bar->age = std::max<Millis>(0, session.now - bar->time - options_.timeframe);
    listener_.on_bar(*bar);
    any_bar = true;
  }
  if (!session.in_step || behind(session.now)) return;

  for (auto& latest : session.quotes) {
    // A quiet pair's last quote still stands. In a replay the next open is about to replace it.
    const bool repeat = any_bar && !session.clock.replay;
    if (!latest || session.now < sequencer_.next() || (latest->delivered && !repeat)) continue;
    latest->delivered = true;
    listener_.on_quote(latest->quote, sequencer_.awaited());
  }
  if (session.step && !session.step->last) {
    if (session.clock.speed == 0) session.stream->acknowledge(session.step->now);
    session.step.reset();
  }
}

bool Feed::behind(Millis now) const { return sequencer_.awaited() + options_.timeframe <= now; }

/// A wrong time in one frame would otherwise make every later candle look late.
bool Feed::plausible(const Session& session, Millis close) const {
  if (session.clock.replay) return true;
  const auto elapsed = duration_cast<milliseconds>(SteadyClock::now() - session.clock_read_at);
  return close <= session.clock.now + elapsed.count() + options_.grace;
}

/// REST may still show a candle that has only just closed without its last trades.
Millis Feed::final_by(const MarketClock& clock) const {
  return clock.replay ? clock.now : clock.now - options_.grace / 2;
}

SteadyClock::time_point Feed::deadline(const Session& session) const {
  // However fast a replay runs, its frames need some wall time to arrive.
  constexpr double shortest_grace = 500;
  constexpr double longest_wait = 1e12;
  const MarketClock& clock = session.clock;
  if (clock.speed == 0) return SteadyClock::now() + std::chrono::hours(1);
  const auto until_close =
      static_cast<double>(sequencer_.awaited() + options_.timeframe - clock.now);
  const double grace = std::max(static_cast<double>(options_.grace) / clock.speed, shortest_grace);
  const double wait = std::min(until_close / clock.speed + grace, longest_wait);
  return session.clock_read_at + milliseconds(static_cast<Millis>(wait));
}

}  // namespace lockstep
