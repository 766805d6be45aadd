#include "exchange/venues/oanda/price_stream.hpp"

#include <algorithm>
#include <deque>

#include <boost/asio/this_coro.hpp>
#include <fmt/core.h>

#include "base/time/time.hpp"
#include "exchange/transport/line_stream.hpp"

namespace lockstep::oanda {
namespace {

Task<> send_acknowledgement(std::shared_ptr<Rest> rest, std::string target, LineStream lines) {
  try {
    const std::string method = "POST";
    co_await rest->send(method, target);
  } catch (const TransportError&) {
    // Unacknowledged, the replay would wait for ever. A new connection acknowledges afresh.
    lines.cut();
  }
}

class PriceStream final : public MarketStream {
 public:
  PriceStream(Executor executor, std::shared_ptr<Rest> rest, LineStream lines,
              const MarketClock& clock, bool with_quotes)
      : executor_(std::move(executor)),
        rest_(std::move(rest)),
        lines_(std::move(lines)),
        timeframe_(rest_->config().timeframe),
        is_replay_(clock.replay),
        with_quotes_(with_quotes) {
    for (const std::string& pair : rest_->config().pairs) {
      // A replay's candles need not lie on the grid of UTC.
      pairs_.push_back({instrument_of(pair), is_replay_ ? clock.now - timeframe_ + 1
                                                        : candle_open(clock.now, timeframe_)});
    }
  }

  Task<StreamEvent> next() override {
    while (ready_.empty()) {
      const std::string text = co_await lines_.read();
      const PriceLine line = interpret(text);
      if (const auto* price = std::get_if<Price>(&line)) {
        // A closure comes before the last candle, whose orders must wait, and a quote after it.
        if (!price->tradeable) take(*price);
        if (!is_replay_) co_await fetch_closed_candles(price->time);
        if (price->tradeable) take(*price);
      } else if (const auto* beat = std::get_if<Heartbeat>(&line)) {
        co_await fetch_closed_candles(beat->time);
        tell_time(beat->time);
        if (beat->step && is_replay_) {
          client_ = beat->client;
          ready_.emplace_back(*beat->step);
        }
      }
    }
    if (is_cut_) throw TransportError("it was closed");
    const StreamEvent event = ready_.front();
    ready_.pop_front();
    co_return event;
  }

  void acknowledge(Millis now) override {
    spawn(executor_,
          send_acknowledgement(
              rest_, fmt::format("{}?client={}&time={}", replay_ack_path, client_, now), lines_));
  }

  void close() override {
    is_cut_ = true;
    lines_.cut();
  }

 private:
  struct Pair {
    std::string instrument;
    Millis awaited = 0;  ///< No candle that opens earlier is fetched.
    std::optional<Millis> closed_since;
    Millis last_asked = 0;
  };

  PriceLine interpret(const std::string& text) {
    try {
      PriceLine line = parse_price_line(text);
      const auto* price = std::get_if<Price>(&line);
      if (price != nullptr &&
          std::ranges::count(pairs_, price->instrument, &Pair::instrument) == 0) {
        throw BadPayload("its instrument was not asked for");
      }
      return line;
    } catch (const BadPayload& error) {
      malformed_.note(error, text);
      return OtherLine{};
    }
  }

  void take(const Price& price) {
    const auto own = std::ranges::find(pairs_, price.instrument, &Pair::instrument);
    const int pair = static_cast<int>(own - pairs_.begin());
    if (price.tradeable == own->closed_since.has_value()) {
      own->closed_since = price.tradeable ? std::nullopt : std::optional(price.time);
      ready_.emplace_back(MarketHours{pair, price.tradeable, price.time});
    }
    if (!price.tradeable) return;
    tell_time(price.time);
    if (!with_quotes_) return;
    if (price.bid == 0 || price.ask == 0)
      ready_.emplace_back(EmptyBook{pair});
    else
      ready_.emplace_back(Quote{pair, price.bid, price.ask});
  }

  void tell_time(Millis time) {
    if (std::ranges::any_of(pairs_, [](const Pair& pair) { return pair.closed_since.has_value(); }))
      ready_.emplace_back(StreamTime{time});
  }

  Task<> fetch_closed_candles(Millis now) {
    constexpr Millis between_asks = 500;
    for (int pair = 0; std::cmp_less(pair, pairs_.size()); ++pair) {
      Pair& own = pairs_[pair];
      const bool is_due =
          now >= own.awaited + timeframe_ && (is_replay_ || now >= own.last_asked + between_asks);
      if (!is_due || !rest_->is_listed(pair) ||
          (own.closed_since && *own.closed_since < own.awaited))
        continue;
      own.last_asked = now;
      const auto count =
          std::min<std::size_t>((now - own.awaited) / timeframe_ + 2, candles_a_page);
      const CandlePage page = co_await rest_->candles(pair, own.awaited, count);
      take(pair, page, now);
    }
  }

  void take(int pair, const CandlePage& page, Millis now) {
    // After so long, an interval with no candle had no price.
    constexpr Millis patience = 3 * millis_per_second;
    Pair& own = pairs_[pair];
    for (const Candle& candle : page.complete) {
      if (candle.time < own.awaited) continue;
      own.awaited = candle.time;
      if (candle.time + timeframe_ > now) return;
      ready_.emplace_back(ClosedCandle{pair, candle});
      own.awaited += timeframe_;
    }
    if (is_replay_) return;
    own.awaited =
        std::max(own.awaited, page.forming.value_or(candle_open(now - patience, timeframe_)));
  }

  Executor executor_;
  std::shared_ptr<Rest> rest_;
  LineStream lines_;
  Millis timeframe_;
  bool is_replay_;
  bool with_quotes_;
  std::vector<Pair> pairs_;
  std::deque<StreamEvent> ready_;
  MalformedFrames malformed_;
  std::int64_t client_ = 0;  ///< A replay's name for this stream.
  bool is_cut_ = false;
};

}  // namespace

Task<std::shared_ptr<MarketStream>> open_price_stream(std::shared_ptr<Rest> rest, MarketClock clock,
                                                      bool with_quotes) {
  // Three heartbeats take this long.
  constexpr std::chrono::seconds silence{15};
  const std::string account = co_await rest->account_path();
  const HttpRequest request = rest->request(
      "GET", fmt::format("{}/pricing/stream?{}&snapshot=true", account, rest->instruments_query()));
  co_await sleep_until(rest->config().connections->take_turn());
  const LineStream lines =
      co_await LineStream::open(rest->config().stream, request, rest->tls(), silence);
  const Executor executor = co_await asio::this_coro::executor;
  co_return std::make_shared<PriceStream>(executor, std::move(rest), lines, clock, with_quotes);
}

}  // namespace lockstep::oanda
