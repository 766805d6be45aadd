#include "exchange/venues/oanda/market.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "exchange/gateway/paging.hpp"
#include "exchange/venues/oanda/broker.hpp"
#include "exchange/venues/oanda/price_stream.hpp"

namespace lockstep::oanda {
namespace {

class MarketData final : public Venue {
 public:
  explicit MarketData(const VenueConfig& config) : rest_(std::make_shared<Rest>(config)) {}

  Task<VenueRules> rules() override {
    const std::string account = co_await rest_->account_path();
    const std::string target = account + "/instruments";
    const auto listings = co_await rest_->get(target, parse_instruments);
    VenueRules rules;
    for (const std::string& pair : rest_->config().pairs) {
      const auto found = listings.find(instrument_of(pair));
      rest_->set_listed(static_cast<int>(rules.pairs.size()), found != listings.end());
      rules.pairs.push_back(found == listings.end() ? Listing::unlisted() : found->second);
    }
    co_return rules;
  }

  Task<MarketClock> clock() override {
    const Pricing now = co_await pricing();
    if (!now.clock) throw TransportError("the venue's prices come without its time");
    if (now.clock->replay) rest_->stop_pacing();
    if (now.clock->speed == 0) rest_->config().connections->gap = {};
    co_return *now.clock;
  }

  Task<std::vector<Candle>> candles(int pair, Millis from, Millis to) override {
    return gateway::fetch_pages(from, to, rest_->config().timeframe,
                                [=, this](Millis start) { return candle_page(pair, start, to); });
  }

  Task<std::shared_ptr<MarketStream>> open_stream(bool with_quotes) override {
    const MarketClock now = co_await clock();
    co_return co_await open_price_stream(rest_, now, with_quotes);
  }

  Task<std::vector<Quote>> quotes(std::vector<int> pairs) override {
    const Pricing now = co_await pricing();
    std::vector<Quote> all;
    for (const int pair : pairs) {
      const auto price = std::ranges::find(now.prices, instrument_of(rest_->config().pairs[pair]),
                                           &Price::instrument);
      if (price != now.prices.end() && price->tradeable && price->bid > 0 && price->ask > 0)
        all.push_back({pair, price->bid, price->ask});
    }
    co_return all;
  }

  Millis candle_open(Millis time) const override {
    return lockstep::candle_open(time, rest_->config().timeframe);
  }
  Millis joined_open(Millis open) const override {
    return oanda::joined_open(open, rest_->config().timeframe);
  }
  bool is_off_hours(Millis time) const override { return is_weekend(time); }

 private:
  Task<gateway::Page> candle_page(int pair, Millis from, Millis to) {
    if (!rest_->is_listed(pair)) co_return gateway::Page();
    const auto count =
        std::min<std::size_t>((to - from) / rest_->config().timeframe + 2, candles_a_page);
    CandlePage page = co_await rest_->candles(pair, from, count);
    // A short page need not be the last, but one that reaches the forming candle is.
    co_return gateway::Page{std::move(page.complete), page.forming.has_value()};
  }

  Task<Pricing> pricing() {
    const std::string account = co_await rest_->account_path();
    const std::string target = account + "/pricing?" + rest_->instruments_query();
    co_return co_await rest_->get(target, parse_pricing);
  }

  std::shared_ptr<Rest> rest_;
};

void use_host(VenueConfig& config, std::string_view name) {
  if (name != "practice" && name != "live") {
    throw InputError("there is no host {}; {}", excerpt(name), suggest(name, {"practice", "live"}));
  }
  const char* const kind = name == "live" ? "fxtrade" : "fxpractice";
  config.host = name;
  config.rest = Url::parse(fmt::format("https://api-{}.oanda.com", kind), "http");
  config.stream = Url::parse(fmt::format("https://stream-{}.oanda.com", kind), "http");
}

void set_defaults(VenueConfig& config) {
  use_host(config, "practice");
  config.stream_scheme = "http";
  config.needs_token = config.on_margin = config.has_hours = true;
  config.has_bid_and_ask = config.trades_in_steps = true;
  // The venue charges through the spread.
  config.usual_fee = 0;
  // A quiet market shows a close only with the next heartbeat.
  config.candle_deadline = 10 * millis_per_second;
  // The venue takes two new connections a second.
  config.connections->gap = std::chrono::milliseconds(550);
}

void check_settings(const VenueConfig& config) {
  granularity_of(config.timeframe);
  for (const Url& url : {config.rest, config.stream}) refuse_plain(url, "https");
}

}  // namespace

const Adapter& adapter() {
  static const Adapter own{.name = "oanda",
                           .set_defaults = set_defaults,
                           .use_host = use_host,
                           .check = check_settings,
                           .make_venue = [](const VenueConfig& config) -> std::shared_ptr<Venue> {
                             return std::make_shared<MarketData>(config);
                           },
                           .make_broker = make_shared_broker<MarginBroker>};
  return own;
}

}  // namespace lockstep::oanda
