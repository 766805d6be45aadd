#include <algorithm>

#include "backtest/run/backtest.hpp"
#include "support/files.hpp"
#include "support/same_trades.hpp"
#include "support/scripted.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

/// A trader with quote fills, 1000 in cash and no fees. The closes so far ask for an entry, with
/// levels 10% away.
class Quoting {
 public:
  Quoting() { restart(); }

  void restart(const TraderHarness::BeforeSend& before_send = {}) {
    const AccountSettings terms{.cash = 1000, .maker_fee = 0, .taker_fee = 0, .slippage = 0.05};
    harness_.reset();
    harness_ = std::make_unique<TraderHarness>(
        scratch_ / "state",
        settings_of({{{"A"}}, terms, ema_cross(2, 3, 0.1, 0.1)}, PaperFills::quotes), before_send);
  }
  void close(Candle candle, Millis age = 0) {
    candle.time = hour(bars_++);
    harness_->play(std::vector<Bar>{{candle.time, {candle}, age, age > 0}});
  }
  void signal(Millis age = 0) {
    for (const double price : {30, 20, 10, 100}) close({0, price, price, price, price}, age);
  }
  void quote(double bid, double ask, Millis delay = 0) {
    harness_->trader().on_quote({0, bid, ask, hour(bars_), delay});
  }
  /// Sends a quote of the candle after the next, as if the next one's bar were held back.
  void early_quote(double bid, double ask) {
    harness_->trader().on_quote({0, bid, ask, hour(bars_ + 1)});
  }
  bool can_wait() { return harness_->trader().can_wait(); }
  std::vector<Trade> trades() { return harness_->trades(); }
  std::int64_t count(const std::string& rows) {
    return harness_->reader().database().integer("SELECT count(*) FROM " + rows).value_or(-1);
  }

 private:
  Scratch scratch_;
  std::unique_ptr<TraderHarness> harness_;
  Millis bars_ = 0;
};

}  // namespace

TEST_CASE_METHOD(Quoting, "a stop fills while a bar is held back") {
  signal();
  CHECK_FALSE(can_wait());
  quote(99, 100);
  CHECK(can_wait());
  early_quote(89, 90);
  REQUIRE(trades().size() == 1);
  CHECK((trades()[0].reason == ExitReason::stop && trades()[0].exit_time == hour(5)));
}

TEST_CASE_METHOD(Quoting, "quote fills buy at the ask and sell at the bid") {
  signal();
  quote(99, 100);
  close({0, 95, 95, 10, 10});
  quote(95, 96);
  REQUIRE(trades().size() == 1);
  CHECK(trades()[0] ==
        Trade{0, hour(3), hour(4), hour(5), 100, 95, 10, 0, -50, ExitReason::signal});
  CHECK(count("orders WHERE state = 'cancelled'") == 2);
}

TEST_CASE("with quote fills exits go first and entries in turn, in whatever order quotes come") {
  const std::vector<Series> series{rough_series(1, "A", 600), rough_series(2, "B", 600),
                                   rough_series(3, "C", 600)};
  Scenario scenario{series, {.max_open = 1, .slippage = 0}, ema_cross(2, 3)};
  scenario.pair_list.order = GENERATE(PairOrder::listed, PairOrder::shuffle, PairOrder::volume);
  const Market market = scenario.market();
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::quotes));
  std::array pairs{0, 1, 2};
  for (const Bar& bar : bars_of(market)) {
    std::ranges::next_permutation(pairs);
    for (const int pair : pairs) {
      const double open = bar.candles[pair].value_or(Candle{}).open;
      harness.trader().on_quote({pair, open, open, bar.time});
    }
    harness.play({&bar, 1});
  }
  const Job job = market.job(scenario.terms, 0, market.rows());
  const auto expected = before_the_end(backtest(scenario.strategy, job, {}).trades);
  REQUIRE(expected.size() > 50);
  check_same_trades(harness.trades(), expected);
}

TEST_CASE("an entry waits only a while for an earlier pair's quote") {
  const Series rising = hourly({{30}, {20}, {10}, {100}});
  const Scenario scenario{{rising, {"B", rising.candles}}, {}, ema_cross(2, 3)};
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::quotes));
  harness.play(bars_of(scenario.market()));
  for (const Millis seconds : {0, 9, 10}) {
    harness.trader().on_quote({1, 99, 100, hour(4), seconds * millis_per_second});
    CHECK(harness.trader().engine().state().pairs[1].position.has_value() == (seconds == 10));
  }
}

TEST_CASE_METHOD(Quoting, "resting orders survive a restart and follow the bid") {
  signal();
  quote(99, 100);
  restart();
  quote(90.5, 91);
  quote(110, 120);
  CHECK(trades().empty());

  const auto [bid, price] = GENERATE(std::pair(88.0, 88.0), std::pair(115.0, 100 * 1.1));
  quote(bid, bid + 1);
  CHECK(trades().at(0).exit_price == price);
  CHECK(count("orders") == 3);
  CHECK(count("orders WHERE working") == 0);
}

TEST_CASE_METHOD(Quoting, "a stop that was passed during an outage fills as it would at a venue") {
  signal();
  quote(99, 100);
  close({0, 100, 101, 85, 100}, millis_per_hour);
  CHECK(trades().at(0).exit_price == 90);
  CHECK(trades().at(0).reason == ExitReason::stop);
}

TEST_CASE_METHOD(Quoting,
                 "an exit signal from an outage leaves the stop in place until the present") {
  signal();
  quote(99, 100);
  for (int candle = 0; candle < 5; ++candle) close({0, 100, 100, 100, 100});
  close({0, 100, 100, 91, 91}, 3 * millis_per_hour);
  close({0, 91, 91, 91, 91}, 2 * millis_per_hour);
  if (GENERATE(false, true)) restart();

  SECTION("so a later missed candle can still reach it") {
    close({0, 91, 91, 50, 50}, millis_per_hour);
    CHECK(trades().at(0).exit_price == 90);
  }
  SECTION("and is carried out at the first quote") {
    quote(93, 94);
    CHECK(trades().at(0).exit_price == 93);
  }
  CHECK(count("orders WHERE working") == 0);
}

TEST_CASE_METHOD(Quoting,
                 "an entry that a crash kept from the broker is sized again, unless too late") {
  signal();
  restart([](const OrderTicket&) { throw Crash(); });
  CHECK_THROWS_AS(quote(99, 100), Crash);
  restart();
  const bool late = GENERATE(false, true);
  quote(124, 125, late ? millis_per_minute : 0);
  CHECK(count("orders WHERE state = 'rejected'") == 1);
  CHECK(count("fills") == (late ? 0 : 1));
  CHECK(count("fills WHERE quantity != '8'") == 0);
}

TEST_CASE_METHOD(Quoting, "a signal that comes late makes no entry") {
  signal(millis_per_minute);
  quote(99, 100);
  CHECK(count("orders") == 0);
  CHECK(count("notices WHERE text LIKE '%came late%'") == 1);
}

TEST_CASE_METHOD(Quoting, "an entry that finds no quote lapses at the next close") {
  signal();
  close({0, 100, 100, 100, 100});
  quote(99, 100);
  CHECK(count("orders") == 0);
  CHECK(count("notices WHERE text LIKE '%no quote%'") == 1);
}

}  // namespace lockstep::test
