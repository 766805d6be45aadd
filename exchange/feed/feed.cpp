#include "exchange/feed/feed.hpp"

#include <algorithm>
#include <utility>

#include <boost/asio/this_coro.hpp>

#include "base/log.hpp"
#include "base/time/time.hpp"
#include "exchange/feed/feed_clock.hpp"
#include "exchange/feed/feed_session.hpp"
#include "exchange/feed/venue_clock.hpp"

namespace lockstep {

using std::chrono::milliseconds;

Feed::Feed(Venue& venue, FeedListener& listener, const FeedOptions& options)
    : venue_(venue),
      listener_(listener),
      options_(options),
      clock_(options.clock != nullptr ? *options.clock : FeedClock::system()),
      sequencer_(options.pairs, options.timeframe, 0) {}

template <class Result, class Attempt>
Task<Result> Feed::retry(Attempt attempt) {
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
  const bool is_expected = is_real_time_ && venue_.is_off_hours(clock_.utc());
  log_at(is_expected ? LogLevel::debug : LogLevel::warning, "venue: {}; trying again in {:.1f} s",
         error.what(), std::chrono::duration<double>(wait).count());
  if (!is_expected) listener_.on_outage(error.what());
  co_await clock_.sleep_for(wait);
}

Task<VenueRules> Feed::rules() {
  return retry<VenueRules>([this] { return venue_.rules(); });
}

void Feed::observe(const VenueRules& rules) {
  for (int pair = 0; std::cmp_less(pair, rules.pairs.size()); ++pair) {
    sequencer_.set_dormant(pair, !rules.pairs[pair].trades());
  }
}

Task<MarketClock> Feed::present() {
  const auto ask = [this] { return venue_.clock(); };
  MarketClock clock = co_await retry<MarketClock>(ask);
  is_real_time_ = !clock.replay;
  clock.now = venue_.candle_open(VenueClock(clock, options_.grace, clock_).final_by());
  co_return clock;
}

Task<std::vector<Candle>> Feed::history(int pair, Millis from, Millis to) {
  return retry<std::vector<Candle>>([=, this] { return venue_.candles(pair, from, to); });
}

Task<std::vector<Candle>> Feed::mark_history(int pair, Millis from, Millis to) {
  return retry<std::vector<Candle>>([=, this] { return venue_.marks(pair, from, to); });
}

Task<std::vector<FundingRate>> Feed::funding_history(int pair, Millis from, Millis to) {
  return retry<std::vector<FundingRate>>([=, this] { return paced_funding(pair, from, to); });
}

Task<> Feed::run(Millis first, std::vector<Millis> funding_from) {
  // A real venue bans those who connect too often, so there a connection must last to count.
  constexpr std::chrono::seconds good_connection{30};
  sequencer_.start_at(first);
  if (venue_.has_perpetuals()) {
    funding_from.resize(options_.pairs, first);
    contracts_.emplace(venue_, clock_, funding_pace_,
                       ContractBars(funding_from, options_.timeframe, first, options_.grace / 2));
  }
  for (bool finished = false; !finished;) {
    const auto started = clock_.now();
    const Millis next_before = sequencer_.next();
    std::shared_ptr<Session> session;
    std::optional<TransportError> failure;
    try {
      session = co_await connect();
      co_await follow(session);
      finished = true;
    } catch (const TransportError& error) {
      failure = error;
    }
    if (session) {
      session->stream->close();
      if (!session->lost_because) session->lost_because = "it was closed";
      if (session->held) hand_on_held(*session);
      const bool was_good = session->clock.replay() ? sequencer_.next() > next_before
                                                    : clock_.now() - started > good_connection;
      if (was_good && session->is_caught_up) backoff_.reset();
    }
    if (failure) co_await recover_from(*failure);
  }
  listener_.on_replay_finished();
}

Task<std::shared_ptr<Feed::Session>> Feed::connect() {
  const Executor executor = co_await asio::this_coro::executor;
  // The stream comes first, so that no candle can close unseen between the two.
  const std::shared_ptr<MarketStream> stream = co_await venue_.open_stream(options_.quotes);
  const VenueClock clock = co_await read_clock();
  if (clock.now() < sequencer_.next()) {
    log_warning("venue: its clock, at {}, is behind the journal; trading waits for {}",
                format_time(clock.now()), format_time(sequencer_.next()));
  }
  // What was heard on another connection may be out of date.
  sequencer_.hours() = TradingHours(options_.pairs);
  auto session = std::make_shared<Session>(stream, clock, asio::steady_timer(executor));
  session->quotes.resize(options_.pairs);
  session->statuses.resize(options_.pairs);
  session->marks.resize(options_.pairs);
  if (contracts_) contracts_->connect(clock.replay());
  co_return session;
}

Task<> Feed::follow(std::shared_ptr<Session> session) {
  spawn(session->alarm.get_executor(), read(session));
  co_await backfill(session.get(), session->clock.final_by(), session->clock.complete_by());
  co_await complete_waiting_bars(session.get());
  session->is_caught_up = true;
  listener_.on_connected();
  deliver(*session);
  if (options_.quotes && !session->clock.stepped())
    spawn(session->alarm.get_executor(), poll_quiet_pairs(session));

  for (;;) {
    const auto deadline = std::max(
        session->settle_after, session->clock.deadline(sequencer_.awaited() + options_.timeframe));
    if (session->step && behind(session->step->now)) {
      co_await backfill(session.get(), session->step->now, session->step->now);
    } else if (session->step && session->step->last) {
      co_await complete_waiting_bars(session.get());
      if (waiting_bars() == 0) co_return;
      co_await wait_for_news(session.get(), next_contract_request(*session));
    } else if (session->lost_because) {
      throw TransportError("the stream was lost: " + *session->lost_because);
    } else if (clock_.now() >= deadline) {
      co_await chase_overdue(session.get());
    } else if (const auto request = next_contract_request(*session); clock_.now() >= request) {
      co_await fetch_for_contracts(session.get());
    } else {
      co_await wait_for_news(session.get(), std::min(deadline, request));
    }
  }
}

Task<> Feed::wait_for_news(Session* session, SteadyClock::time_point deadline) {
  constexpr milliseconds between_asks{5};
  co_await clock_.wait(&session->alarm, session->held ? clock_.now() + between_asks : deadline);
  if (session->held || waiting_bars() > 0) deliver(*session);
}

/// An open connection proves nothing: only the candles that it delivers do.
Task<> Feed::chase_overdue(Session* session) {
  constexpr int most_silent_deadlines = 2;
  const Millis overdue = sequencer_.awaited();
  const Millis close = overdue + options_.timeframe;
  const Millis shown = session->clock.now();
  session->clock = co_await read_clock();
  const VenueClock& clock = session->clock;
  if (clock.replay()) session->clock.advance_to(shown);
  const std::size_t recovered = co_await backfill(session, clock.final_by(), clock.complete_by());
  if (close <= session->opened_at) co_return;

  const bool none_came = sequencer_.next() <= overdue && sequencer_.awaited() > overdue &&
                         !sequencer_.hours().excuses(overdue, close) &&
                         (clock.replay() || !venue_.is_off_hours(overdue));
  if (recovered > 0) {
    log_warning("venue: the candle of {} missed its deadline, and was fetched over REST",
                format_time(overdue));
  } else if (none_came) {
    listener_.on_stale(overdue);
  }
  // A replay is silent through the holes in its files, with nothing wrong.
  if (recovered > 0 || (none_came && !clock.replay())) ++session->silent_deadlines;
  if (session->silent_deadlines == most_silent_deadlines) {
    throw TransportError("the stream is open but has stopped sending candles");
  }
}

Task<> Feed::read(std::shared_ptr<Session> session) {
  try {
    for (;;) {
      const StreamEvent event = co_await session->stream->next();
      std::visit([&](const auto& specific) { handle(*session, specific); }, event);
    }
  } catch (const TransportError& error) {
    session->lost_because = error.what();
    session->quotes.assign(options_.pairs, std::nullopt);
    session->marks.assign(options_.pairs, std::nullopt);
    session->alarm.cancel();
  }
}

/// A stream sends a quote only when it changes, and entries and exits wait for one.
Task<> Feed::poll_quiet_pairs(std::shared_ptr<Session> session) {
  const milliseconds usual_pause(std::min(millis_per_second, options_.timeframe / 4));
  Backoff backoff;
  for (milliseconds pause = usual_pause;;) {
    co_await clock_.sleep_for(std::exchange(pause, usual_pause));
    if (session->lost_because) co_return;
    const std::vector<int> pairs = repeat_quiet_quotes(*session);
    if (pairs.empty()) continue;
    const Millis candle = sequencer_.awaited();
    std::vector<Quote> quotes;
    try {
      quotes = co_await venue_.quotes(pairs);
      backoff.reset();
    } catch (const TransportError& error) {
      log_warning("venue: quotes that its stream has not sent cannot be fetched: {}", error.what());
      pause = std::max<milliseconds>({usual_pause, backoff.next(), error.retry_after});
      continue;
    }
    if (session->lost_because || sequencer_.awaited() != candle) continue;
    for (const Quote& quote : quotes) {
      // What the stream has said meanwhile may be newer.
      if (!session->statuses[quote.pair].was_published && !sequencer_.hours().is_closed(quote.pair))
        handle(*session, quote);
    }
    for (const int pair : pairs) session->statuses[pair].known_in = candle;
  }
}

/// Publishes again the quotes that still stand, for as long as an entry may be made, because an
/// entry that follows an exit or a refusal needs a later quote. Returns the pairs whose quote must
/// be fetched.
std::vector<int> Feed::repeat_quiet_quotes(Session& session) {
  const Millis now = session.clock.now();
  std::vector<int> unknown;
  for (int pair = 0; takes_quotes(session, now) && std::cmp_less(pair, options_.pairs); ++pair) {
    const Session::QuoteStatus& status = session.statuses[pair];
    if (status.was_published || sequencer_.is_dormant(pair) || sequencer_.hours().is_closed(pair))
      continue;
    const auto& latest = session.quotes[pair];
    const bool may_enter =
        !session.clock.replay() && !is_late(into_candle(pair, now), options_.timeframe);
    if (latest && may_enter && !is_late(now - latest->time, options_.timeframe)) {
      publish(session, latest->quote, now);
    } else if (status.known_in != sequencer_.awaited() || (latest && may_enter)) {
      unknown.push_back(pair);
    }
  }
  for (Session::QuoteStatus& status : session.statuses) status.was_published = false;
  return unknown;
}

Task<VenueClock> Feed::read_clock() {
  const MarketClock reading = co_await venue_.clock();
  is_real_time_ = !reading.replay;
  // An earlier reading that was wrongly ahead must not leave candles to come written off as holes.
  if (!reading.replay) sequencer_.reopen_from(reading.now - options_.timeframe + 1);
  co_return VenueClock(reading, options_.grace, clock_);
}

/// Fetches the missing candles that had closed by `final_by`, and returns how many came. A candle
/// that had closed by `complete_by` and is still missing becomes a hole.
Task<std::size_t> Feed::backfill(Session* session, Millis final_by, Millis complete_by) {
  // Fetching in slices keeps memory small and progress safe, however long the daemon was away.
  const Millis slice = 1000 * options_.timeframe;
  const Millis end = final_by - options_.timeframe + 1;
  std::size_t recovered = 0;
  for (Millis done = sequencer_.awaited(); done < end;) {
    const Millis to = std::min(end, done + slice);
    // This starts before `done`, as a candle that REST lacked at its deadline may have come since.
    const Millis from = std::max(sequencer_.next(), to - slice);
    sequencer_.begin_fetch(to);
    for (int pair = 0; std::cmp_less(pair, options_.pairs); ++pair) {
      if (!sequencer_.lacks(pair, from, to)) continue;
      const std::vector<Candle> candles = co_await venue_.candles(pair, from, to);
      for (const Candle& candle : candles) recovered += sequencer_.add(pair, candle, true) ? 1 : 0;
    }
    sequencer_.end_fetch();
    if (clock_.now() >= session->settle_after)
      sequencer_.settle(std::min(to, complete_by - options_.timeframe + 1));
    deliver(*session);
    co_await complete_waiting_bars(session);
    done = std::max(to, sequencer_.awaited());
  }
  co_return recovered;
}

void Feed::handle(Session& session, const Quote& quote) {
  const Millis now = session.clock.now();
  // An interval that is part of the next candle has none to wait for.
  if (const Millis open = sequencer_.awaited(); behind(now) && venue_.joined_open(open) > open)
    sequencer_.settle(open + options_.timeframe);
  const bool current = takes_quotes(session, now);
  // An entry that follows from a held bar needs the quote once more.
  session.quotes[quote.pair] = {quote, now, current && !session.held && waiting_bars() == 0};
  if (current) publish(session, quote, now);
}

void Feed::handle(Session& session, const EmptyBook& book) { session.quotes[book.pair].reset(); }

void Feed::handle(Session& session, const MarketHours& hours) {
  sequencer_.hours().observe(hours);
  if (hours.is_open) {
    // Without this, the first quotes would wait for the deadline of a candle that cannot come.
    if (session.is_caught_up && is_real_time_) {
      sequencer_.settle_pause(hours.time);
      deliver(session);
    }
    return;
  }
  session.quotes[hours.pair].reset();
  listener_.on_closed(hours.pair);
}

void Feed::handle(Session& session, const StreamTime& reached) {
  sequencer_.hours().hear(reached.time);
  deliver(session);
}

void Feed::handle(Session& session, const ClosedCandle& closed) {
  const Millis open = closed.candle.time;
  const Millis close = open + options_.timeframe;
  // One wrong time would displace a real candle, or make every later one look late.
  const bool on_grid =
      session.clock.replay() || (open - sequencer_.next()) % options_.timeframe == 0;
  if (!on_grid || !session.clock.plausible(close)) {
    log_warning("venue: ignored a candle that cannot have opened at {}", format_time(open));
    return;
  }
  session.silent_deadlines = 0;
  session.clock.advance_to(close);
  const Millis awaited = sequencer_.awaited();
  const bool is_new = sequencer_.add(closed.pair, closed.candle, false);
  const bool is_very_late = is_real_time_ && session.clock.now() > close + 2 * options_.grace;
  if (is_new && is_very_late && open == sequencer_.awaited())
    session.settle_after = clock_.now() + milliseconds(options_.grace);
  // A bar that was written off has a deadline again.
  if (sequencer_.awaited() < awaited) session.alarm.cancel();
  deliver(session);
}

void Feed::handle(Session& session, const ReplayStep& step) {
  session.step = step;
  session.clock.advance_to(step.now);
  if (step.last || behind(step.now)) session.alarm.cancel();
  deliver(session);
}

/// The next bar that has all its candles and, of perpetuals, their marks and funding.
std::optional<Bar> Feed::next_bar(Session& session) {
  while (auto bar = sequencer_.pop()) {
    session.settle_after = {};
    if (!contracts_) return bar;
    contracts_->push(std::move(*bar), sequencer_.dormant());
    session.alarm.cancel();
  }
  return contracts_ ? contracts_->pop() : std::nullopt;
}

/// Returns whether the listener has taken any bar.
bool Feed::deliver_bars(Session& session) {
  bool any_bar = false;
  const auto hand_on = [&] {
    hand_on_held(session);
    any_bar = true;
  };
  if (session.held && !listener_.holds_back(*session.held)) hand_on();
  while (auto bar = next_bar(session)) {
    if (session.held) hand_on();
    bar->age = std::max<Millis>(0, session.clock.now() - bar->time - options_.timeframe);
    bar->interrupted = bar->time < session.opened_at;
    bar->recovered = bar->recovered || bar->interrupted;
    session.held = std::move(bar);
    if (session.lost_because || !listener_.holds_back(*session.held)) {
      hand_on();
    } else {
      session.alarm.cancel();
    }
  }
  return any_bar;
}

void Feed::hand_on_held(Session& session) {
  Bar bar = std::exchange(session.held, {}).value();
  bar.age = std::max(bar.age, session.clock.now() - bar.time - options_.timeframe);
  listener_.on_bar(bar);
}

/// Hands on the bars that are ready and, once none is overdue, what had to wait for them.
void Feed::deliver(Session& session) {
  const Millis now = session.clock.now();
  const bool any_bar = deliver_bars(session);
  if (contracts_ && session.is_caught_up && !session.lost_because) report_contract_trouble(session);
  if (!session.is_caught_up || session.held || waiting_bars() > 0 || behind(now)) return;
  if (contracts_) deliver_contracts(session);

  // A quiet pair's last quote stands for a while. In a replay the next open is about to replace it.
  const bool repeat = any_bar && !session.clock.replay();
  for (auto& latest : session.quotes) {
    if (!latest || now < sequencer_.next() || (latest->delivered && !repeat)) continue;
    latest->delivered = true;
    if (!is_late(now - latest->time, options_.timeframe)) publish(session, latest->quote, now);
  }
  if (session.step && !session.step->last) {
    if (session.clock.stepped()) {
      listener_.on_step(
          [stream = session.stream, time = session.step->now] { stream->acknowledge(time); });
    }
    session.step.reset();
  }
}

void Feed::publish(Session& session, Quote quote, Millis now) {
  session.statuses[quote.pair] = {true, sequencer_.awaited()};
  quote.candle = venue_.joined_open(sequencer_.awaited());
  quote.into_candle = into_candle(quote.pair, now);
  listener_.on_quote(quote);
}

Millis Feed::into_candle(int pair, Millis now) {
  return std::max<Millis>(0,
                          now - std::max(sequencer_.awaited(), sequencer_.hours().opened_at(pair)));
}

bool Feed::takes_quotes(const Session& session, Millis now) const {
  return session.is_caught_up && !behind(now) && now >= sequencer_.next() && waiting_bars() <= 1;
}

bool Feed::behind(Millis now) const { return sequencer_.awaited() + options_.timeframe <= now; }

}  // namespace lockstep
