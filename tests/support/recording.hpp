#pragma once

#include <functional>

#include "data/perpetuals/contract_data.hpp"
#include "exchange/feed/feed.hpp"
#include "exchange/transport/event_loop.hpp"
#include "exchange/venues/registry.hpp"
#include "support/catch.hpp"
#include "support/servers/simulated_clock.hpp"

namespace lockstep::test {

/// Runs a feed until its replay ends or `enough` says so, and records all that the feed delivers.
struct Recording final : FeedListener {
  std::shared_ptr<SimulatedClock> clock;  ///< Null for the system's.
  EventLoop loop;
  std::shared_ptr<Venue> venue;
  Feed feed;
  std::vector<Bar> bars;
  std::vector<std::string> outages;
  bool is_in_outage = false;
  std::vector<Quote> quotes;
  std::vector<MarkPrice> marks;
  std::vector<std::pair<int, FundingRate>> announced;
  std::vector<Millis> stale;
  std::function<bool()> enough = [] { return false; };
  std::function<bool(const Bar&)> is_held = [](const Bar&) { return false; };

  explicit Recording(const VenueConfig& config, Millis grace = 5000,
                     std::shared_ptr<SimulatedClock> own_clock = std::make_shared<SimulatedClock>())
      : clock(std::move(own_clock)),
        venue(clock ? clock->attach(make_venue(config)) : make_venue(config)),
        feed(*venue, *this, {config.pairs.size(), config.timeframe, true, grace, clock.get()}) {}

  void run(Millis first, std::vector<Millis> funding_from = {}) {
    spawn(loop.executor(), feed.run(first, std::move(funding_from)));
    if (clock) {
      clock->run(loop);
    } else {
      loop.run();
    }
  }

  std::vector<Candle> candles(std::size_t pair) const {
    std::vector<Candle> found;
    for (const Bar& bar : bars) {
      if (const auto& candle = bar.candles[pair]) found.push_back(*candle);
    }
    return found;
  }

  ContractData contract(std::size_t pair) const {
    ContractData found;
    for (const Bar& bar : bars) {
      const ContractBar& own = bar.contracts.at(pair);
      if (own.mark) found.marks.push_back(*own.mark);
      found.funding.insert(found.funding.end(), own.funding.begin(), own.funding.end());
    }
    return found;
  }

  bool holds_back(const Bar& bar) override { return is_held(bar); }
  void on_bar(const Bar& bar) override {
    bars.push_back(bar);
    if (enough()) loop.stop();
  }
  void on_quote(const Quote& quote) override {
    quotes.push_back(quote);
    if (!bars.empty()) REQUIRE(quote.candle > bars.back().time);
  }
  void on_mark(const MarkPrice& mark) override { marks.push_back(mark); }
  void on_funding(int pair, const FundingRate& settled) override {
    announced.emplace_back(pair, settled);
  }
  void on_connected() override { is_in_outage = false; }
  void on_outage(const std::string& cause) override {
    outages.push_back(cause);
    is_in_outage = true;
    if (enough()) loop.stop();
  }
  void on_stale(Millis open) override { stale.push_back(open); }
  void on_replay_finished() override { loop.stop(); }
};

}  // namespace lockstep::test
