#include "exchange/venues/binance/spot.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "exchange/core/venue.hpp"
#include "exchange/gateway/paging.hpp"
#include "exchange/gateway/rate_limiter.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/venues/binance/bulk_files.hpp"
#include "exchange/venues/binance/market_stream.hpp"
#include "exchange/venues/binance/protocol.hpp"
#include "exchange/venues/binance/spot_broker.hpp"

namespace lockstep::binance {
namespace {

constexpr std::size_t symbols_at_once = 50;

bool is_refused_with(const HttpResponse& reply, int code) {
  return reply.status == 400 && parse_error(reply.body).code == code;
}

class Spot final : public Venue {
 public:
  explicit Spot(VenueConfig config)
      : config_(std::move(config)),
        tls_(config_.rest.tls || config_.stream.tls ? client_tls(config_.ca_file) : nullptr),
        rest_(config_.rest, tls_) {
    rest_.share_quiet_time(config_.quiet_until);
    for (const std::string& pair : config_.pairs) symbols_.push_back(symbol_of(pair));
  }

  Task<VenueRules> rules() override {
    ExchangeInfo known;
    // Symbols that were unknown last time are asked for alone, so that they fail no batch.
    std::vector<std::string> listed = symbols_;
    std::erase_if(listed, [&](const std::string& symbol) { return unlisted_.contains(symbol); });
    auto batches = gateway::in_batches(listed, symbols_at_once);
    for (const std::string& symbol : unlisted_) batches.push_back({symbol});
    while (!batches.empty()) {
      const std::vector<std::string> batch = std::move(batches.back());
      batches.pop_back();
      const std::string target = "/api/v3/exchangeInfo?showPermissionSets=false&symbols=" +
                                 percent_encode(json_list(batch));
      const HttpResponse reply = co_await get(target, 20);
      if (!is_refused_with(reply, bad_symbol) && !is_refused_with(reply, illegal_characters)) {
        for (const std::string& symbol : batch) unlisted_.erase(symbol);
        ExchangeInfo part = parsed(reply, "exchangeInfo", parse_exchange_info);
        known.symbols.merge(part.symbols);
        known.limits = std::move(part.limits);
        limiter_.set_limits(known.limits);
      } else if (batch.size() > 1) {
        // One unknown symbol fails the call without being named, so ask again in halves.
        for (auto& half : gateway::in_batches(batch, (batch.size() + 1) / 2))
          batches.push_back(half);
      } else {
        unlisted_.insert(batch.front());
      }
    }
    co_return known.rules_for(config_.pairs);
  }

  Task<MarketClock> clock() override {
    const std::string target = "/api/v3/time";
    const HttpResponse reply = co_await get(target, 1);
    const MarketClock clock = parsed(reply, "time", parse_time_reply);
    replay_ = clock.replay;
    co_return clock;
  }

  Task<std::vector<Candle>> candles(int pair, Millis from, Millis to) override {
    return gateway::fetch_pages(from, to, config_.timeframe,
                                [=, this](Millis start) { return klines(pair, start, to); });
  }

  Task<std::shared_ptr<MarketStream>> open_stream(bool with_quotes) override {
    co_await clock();  // Tells a replay from the real thing.
    const Subscription subscription{symbols_, config_.timeframe, with_quotes, replay_};
    co_return co_await open_market_stream(config_.stream, tls_, subscription);
  }

  Task<std::vector<Quote>> quotes(std::vector<int> pairs) override {
    std::vector<std::string> wanted;
    for (const int pair : pairs) {
      // An unknown symbol would fail the call for the others.
      if (!unlisted_.contains(symbols_[pair])) wanted.push_back(symbols_[pair]);
    }
    const auto batches = gateway::in_batches(wanted, symbols_at_once);
    std::vector<Quote> all;
    for (const std::vector<std::string>& batch : batches) {
      const std::string target =
          "/api/v3/ticker/bookTicker?symbols=" + percent_encode(json_list(batch));
      const HttpResponse reply = co_await get(target, 4);
      for (const QuoteFrame& book : parsed(reply, "bookTicker", parse_book_tickers)) {
        const auto symbol = std::ranges::find(symbols_, book.symbol);
        if (symbol != symbols_.end() && !book.is_empty())
          all.push_back({static_cast<int>(symbol - symbols_.begin()), book.bid, book.ask});
      }
    }
    co_return all;
  }

  Millis candle_open(Millis time) const override {
    return lockstep::candle_open(time, config_.timeframe);
  }

 private:
  Task<gateway::Page> klines(int pair, Millis from, Millis to) {
    const std::string interval = format_duration(config_.timeframe);
    const std::string target =
        fmt::format("/api/v3/klines?symbol={}&interval={}&startTime={}&endTime={}&limit={}",
                    percent_encode(symbols_[pair]), interval, from, to - 1, klines_a_page);
    const HttpResponse reply = co_await get(target, 2);
    if (is_refused_with(reply, bad_interval)) {
      throw InputError("the venue has no {} candles ({}); choose another timeframe", interval,
                       excerpt(reply.body));
    }
    // A pair that is delisted has no candles, and must not keep the others waiting.
    if (is_refused_with(reply, bad_symbol) ||
        (is_refused_with(reply, illegal_characters) && unlisted_.contains(symbols_[pair])))
      co_return gateway::Page();
    gateway::Page page{parsed(reply, "klines", parse_klines)};
    page.is_last = page.candles.size() < klines_a_page;
    co_return page;
  }

  /// A long backfill leaves some of the weight for exits. The replies count the broker's use too.
  Task<HttpResponse> get(std::string target, std::int64_t weight) {
    while (!limiter_.allows({weight}, gateway::Urgency::entry, wall_time())) {
      co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(250));
    }
    const Millis sent = wall_time();
    limiter_.spend({weight}, sent);
    HttpRequest request{.method = "GET", .target = std::move(target)};
    request.headers["accept-encoding"] = "gzip";
    HttpResponse reply = co_await rest_.send(std::move(request));
    limiter_.observe(reply.headers, sent);
    co_return reply;
  }

  template <class Result>
  Result parsed(const HttpResponse& reply, std::string_view call,
                Result (*parse)(std::string_view)) const {
    if (reply.status != 200) {
      throw TransportError(fmt::format("{} answered {} with {}", config_.rest.address.text(), call,
                                       describe_refusal(reply)),
                           wait_asked(reply));
    }
    try {
      return parse(reply.body);
    } catch (const BadPayload& error) {
      throw malformed_reply(config_.rest, call, error, reply.body);
    }
  }

  VenueConfig config_;
  TlsContext tls_;
  HttpClient rest_;
  gateway::RateLimiter limiter_;
  std::vector<std::string> symbols_;
  std::set<std::string> unlisted_;
  bool replay_ = false;
};

void use_host(VenueConfig& config, std::string_view name) {
  static const std::map<std::string_view, std::array<const char*, 3>> hosts{
      {"live", {"api.binance.com", "stream.binance.com", "ws-api.binance.com"}},
      {"demo", {"demo-api.binance.com", "demo-stream.binance.com", "demo-ws-api.binance.com"}},
      {"testnet",
       {"testnet.binance.vision", "stream.testnet.binance.vision",
        "ws-api.testnet.binance.vision"}}};
  const auto found = hosts.find(name);
  if (found == hosts.end()) {
    throw InputError("there is no host {}; {}", excerpt(name), suggest(name, keys_of(hosts)));
  }
  const auto [rest, stream, account_stream] = found->second;
  config.host = name;
  config.rest = Url::parse(fmt::format("https://{}", rest), "http");
  config.stream = Url::parse(fmt::format("wss://{}", stream), "ws");
  config.account_stream = Url::parse(fmt::format("wss://{}", account_stream), "ws");
}

void check_settings(const VenueConfig& config) {
  // A connection carries 1,024 streams, and each pair takes two.
  constexpr std::size_t most_pairs = 500;
  if (config.pairs.size() > most_pairs) {
    throw InputError("{} pairs are too many for one connection; list at most {}",
                     config.pairs.size(), most_pairs);
  }
  std::set<std::string> symbols;
  for (const std::string& pair : config.pairs) {
    if (!symbols.insert(symbol_of(pair)).second) {
      throw InputError("two pairs have the symbol {}; keep one", symbol_of(pair));
    }
  }

  // A simulator serves whatever timeframe its files have.
  if (config.rest.address.host.find("binance.") == std::string::npos) return;
  for (const std::string& pair : config.pairs) {
    if (pair.find(':') != std::string::npos) {
      throw InputError("{} names a future, and Binance Spot has none; write it like BTC/USDT",
                       excerpt(pair));
    }
  }
  const std::vector<std::string> intervals{"1s", "1m", "3m", "5m",  "15m", "30m", "1h", "2h",
                                           "4h", "6h", "8h", "12h", "1d",  "3d",  "1w"};
  const std::string interval = format_duration(config.timeframe);
  if (std::ranges::count(intervals, interval) == 0) {
    throw InputError("Binance has no {} candles; choose from {}", interval, join(intervals));
  }
}

void set_defaults(VenueConfig& config) {
  config.rest = Url::parse("https://data-api.binance.vision", "http");
  config.stream = Url::parse("wss://data-stream.binance.vision", "ws");
  config.archive = Url::parse("https://data.binance.vision", "http");
}

}  // namespace

const Adapter& adapter() {
  static const Adapter own{
      .name = "binance",
      .set_defaults = set_defaults,
      .use_host = use_host,
      .check = check_settings,
      .make_venue = [](const VenueConfig& config) -> std::shared_ptr<Venue> {
        return std::make_shared<Spot>(config);
      },
      .make_broker = make_shared_broker<SpotBroker>,
      .check_account =
          [](const AccountConfig& account) { const Signer signer(account.api_secret); },
      .make_archive = make_bulk_files,
      .limits_only_orders = limits_only_orders};
  return own;
}

}  // namespace lockstep::binance
