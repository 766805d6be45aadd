// What must hold for any strategy on any market, in the loop and in the daemon.
#include <algorithm>
#include <numeric>
#include <random>

#include "base/json.hpp"
#include "support/files.hpp"
#include "support/same_trades.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

/// Calls `check` with so many seeded scenarios of each strategy.
/// `check` returns the number of trades that it saw, so that no strategy passes by standing still.
template <class Check>
void for_scenarios(unsigned seeds, int hours, const Check& check) {
  const std::vector<const StrategyModule*> strategies = strategies_under_test();
  for (const StrategyModule* strategy : strategies) {
    const unsigned rounds = strategy == strategies.back() ? 3 * seeds : seeds;
    std::size_t trades = 0;
    CAPTURE(strategy->name);
    for (unsigned seed = 0; seed < rounds; ++seed) {
      CAPTURE(seed);
      trades += check(random_scenario(*strategy, seed, hours), seed);
    }
    CHECK(trades > rounds);
  }
}

Run run_on(const Kernel& kernel, const Scenario& scenario) {
  const Market market = scenario.market();
  return run_set({.kernel = &kernel}, market.job(scenario.terms, 0, market.rows()),
                 scenario.strategy.params);
}
Run run_of(const Scenario& scenario) { return run_on(scenario.strategy.module->scalar, scenario); }

Curves curves_of(const Scenario& scenario) {
  const Market market = scenario.market();
  return record(*scenario.strategy.module, market.job(scenario.terms, 0, market.rows()),
                scenario.strategy.params, true);
}

/// Whether `whole` starts with all but the last `unsure` values of `part`.
bool starts_with(const std::vector<double>& whole, const std::vector<double>& part,
                 std::ptrdiff_t unsure) {
  return std::equal(part.begin(), part.end() - unsure, whole.begin(), [](double one, double other) {
    return one == other || (!is_defined(one) && !is_defined(other));
  });
}

}  // namespace

TEST_CASE("every back end, width and thread count gives the same bits") {
  for_scenarios(12, 700, [](const Scenario& scenario, unsigned seed) {
    const StrategyModule& strategy = *scenario.strategy.module;
    const Market market = scenario.market();
    const Job job = market.job(scenario.terms, seed % 2 == 0 ? 0 : 30, market.rows());
    // The number of sets is no multiple of the number of lanes.
    const ParamSets sets = scattered_sets(strategy, seed, 53);
    const std::vector<Summary> expected = run_sets({.kernel = &strategy.scalar}, job, sets);
    const std::vector<Trade> trades = run_of(scenario).trades;
    for (const Simd simd : usable_simd()) {
      const Kernel* kernel = choose_backend(strategy, {BackendRequest::simd, 1, simd}, 2).kernel;
      const int threads = 1 + static_cast<int>(seed % 4);
      CAPTURE(simd, threads);
      CHECK(std::ranges::equal(run_sets({.kernel = kernel, .threads = threads}, job, sets),
                               expected,
                               [](auto& one, auto& other) { return same_bits(one, other); }));
      CHECK(run_on(*kernel, scenario).trades == trades);
    }
    return trades.size();
  });
}

TEST_CASE("cutting off the future changes no earlier trade, equity or traced value") {
  for_scenarios(20, 700, [](const Scenario& scenario, unsigned seed) {
    const Millis cut = hour(400 + 7 * seed % 200);
    Scenario past = scenario;
    for (Series& series : past.series) {
      std::erase_if(series.candles, [&](const Candle& candle) { return candle.time >= cut; });
    }
    std::vector<Trade> earlier = before_the_end(run_of(scenario).trades);
    std::erase_if(earlier, [&](const Trade& trade) { return trade.exit_time >= cut; });
    CHECK(before_the_end(run_of(past).trades) == earlier);

    // The last row differs, since what is open is closed there.
    const Curves whole = curves_of(scenario);
    const Curves part = curves_of(past);
    CHECK(starts_with(whole.equity, part.equity, 1));
    CHECK(starts_with(whole.traces, part.traces, 0));
    return earlier.size();
  });
}

TEST_CASE("profits add up to the change in equity, whose curve has the summary's drawdown") {
  for_scenarios(30, 700, [](const Scenario& scenario, unsigned /*seed*/) {
    const Run run = run_of(scenario);
    double equity = scenario.terms.cash;
    for (const Trade& trade : run.trades) {
      const double gross = trade.side * trade.quantity * (trade.exit_price - trade.entry_price);
      CHECK(trade.profit == about(gross - trade.fees));
      equity += trade.profit;
    }
    CHECK(run.summary.final_equity == about(equity));

    double peak = scenario.terms.cash;
    double drawdown = 0;
    for (const double value : curves_of(scenario).equity) {
      peak = std::max(peak, value);
      drawdown = std::max(drawdown, (peak - value) / peak);
    }
    CHECK(run.summary.max_drawdown == drawdown);
    return run.trades.size();
  });
}

TEST_CASE("a spread gives what bid and ask candles of that spread give") {
  for_scenarios(20, 700, [](Scenario scenario, unsigned seed) {
    const double spread = 0.001 * (1 + seed % 20);
    scenario.terms.estimate_spread = false;
    scenario.terms.spread = 0;
    Market market = scenario.market();
    for (std::size_t row = 0; row < market.rows(); ++row) {
      for (const Candle& mid : market.row(row)) {
        for (const double by : {1 - spread / 2, 1 + spread / 2}) {
          market.extras.sides.push_back(
              {mid.time, mid.open * by, mid.high * by, mid.low * by, mid.close * by});
        }
      }
    }
    const Run sided =
        run_set({.kernel = &scenario.strategy.module->scalar},
                market.job(scenario.terms, 0, market.rows()), scenario.strategy.params);
    scenario.terms.spread = spread;
    const Run run = run_of(scenario);
    CHECK(run.trades == sided.trades);
    CHECK(same_bits(run.summary, sided.summary));
    return run.trades.size();
  });
}

// A trade averages its fills, so they are read from the journal of a daemon that makes the same.
TEST_CASE("no fill lies outside its candle's bid or ask range by more than the slippage") {
  for_scenarios(5, 500, [](Scenario scenario, unsigned seed) {
    AccountSettings& terms = scenario.terms;
    terms.estimate_spread = false;
    terms.spread = 0.004 * (seed % 4);
    terms.stop_slippage = 0.001 * (seed % 3);
    const Market market = scenario.market();
    const Scratch scratch;
    TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
    harness.play(bars_of(market));
    check_same_trades(harness.trades(), before_the_end(run_of(scenario).trades));

    Rows fills = harness.reader().database().query(
        "SELECT o.pair, f.time, f.price + 0, (o.role = 'entry') = (o.position_side = 'long'), "
        "o.role = 'stop' FROM fills f JOIN orders o ON o.id = f.order_id");
    std::size_t count = 0;
    for (; fills.next(); ++count) {
      const auto pair = std::ranges::find(market.pairs(), fills.text(0)) - market.pairs().begin();
      const Candle& mid = market.row(market.row_from(fills.integer(1)))[pair];
      const bool buys = fills.integer(3) != 0;
      const double side = 1 + (buys ? terms.spread : -terms.spread) / 2;
      const double slippage = fills.integer(4) != 0 ? terms.stop_slippage : terms.slippage;
      const double tick = market.instruments()[pair].tick.size();
      constexpr double rounding = 1e-9;
      const double lowest = buys ? mid.low * side : mid.low * side * (1 - slippage) - tick;
      const double highest = buys ? mid.high * side * (1 + slippage) + tick : mid.high * side;
      CAPTURE(mid.time, buys);
      CHECK(fills.real(2) >= lowest - rounding);
      CHECK(fills.real(2) <= highest + rounding);
    }
    return count;
  });
}

TEST_CASE("a backtest resumed in slices makes the trades of an unbroken one") {
  for_scenarios(10, 700, [](const Scenario& scenario, unsigned seed) {
    const Market market = scenario.market();
    const double cash = scenario.terms.cash;
    Progress progress{cash, cash, std::vector<PositionSlot>(market.pairs().size())};
    std::vector<Trade> trades;
    for (std::size_t row = 0; row < market.rows(); row += seed + 1) {
      Job slice = market.job(scenario.terms, row, std::min(row + seed + 1, market.rows()));
      slice.first_row = row;
      std::ranges::copy(
          resume(*scenario.strategy.module, slice, scenario.strategy.params, progress),
          std::back_inserter(trades));
    }
    CHECK(trades == before_the_end(run_of(scenario).trades));
    return trades.size();
  });
}

TEST_CASE("with candle fills the daemon makes the backtest's trades") {
  for_scenarios(12, 500, [](const Scenario& scenario, unsigned /*seed*/) {
    const Scratch scratch;
    TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
    harness.play(bars_of(scenario.market()));
    check_same_trades(harness.trades(), before_the_end(run_of(scenario).trades));
    return harness.trades().size();
  });
}

TEST_CASE("every loop and the daemon close an account out alike") {
  int closed_out = 0;
  int ruined = 0;
  for (unsigned seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    Scenario scenario = random_scenario(*strategies_under_test().back(), seed, 150);
    // The prices have few levels, and now and then a spike that is gone by the close.
    scenario.strategy.params[1] = 0;
    scenario.terms.stake = scenario.terms.liquidity = 0;
    for (Series& series : scenario.series) {
      for (std::size_t index = 9; index < series.candles.size(); index += 7) {
        Candle& candle = series.candles[index];
        candle.high = std::round(candle.high * (index % 2 == 0 ? 40 : 3));
        candle.open = index % 4 == 0 ? candle.high : candle.open;
      }
    }
    const Run run = run_of(scenario);
    CHECK(curves_of(scenario).equity.back() == run.summary.final_equity);
    const Scratch scratch;
    TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
    harness.play(bars_of(scenario.market()));
    std::vector<Trade> trades = harness.trades();
    for (Trade& trade : trades) {
      if (trade.reason == ExitReason::closeout) trade.exit_tag = -1;
    }
    check_same_trades(trades, before_the_end(run.trades));
    closed_out += std::ranges::count(run.trades, ExitReason::closeout, &Trade::reason) > 0 ? 1 : 0;
    ruined += run.summary.final_equity <= 0 ? 1 : 0;
  }
  CHECK(closed_out > 3);
  CHECK(ruined > 10);
}

TEST_CASE("a crash at any commit or send loses and doubles nothing") {
  int crashes = 0;
  for_scenarios(4, 400, [&](const Scenario& scenario, unsigned seed) {
    const std::vector<Bar> bars = bars_of(scenario.market());
    const Scratch scratch;
    std::mt19937 random(seed);
    const auto maybe_crash = [&](unsigned one_in) {
      if (random() % one_in == 0) throw Crash();
    };
    const auto before_send = [&](const OrderTicket& order) {
      REQUIRE(JournalReader(scratch / "state")
                  .database()
                  .integer("SELECT id FROM orders WHERE client_id = ?", order.client_id) ==
              order.id);
      maybe_crash(12);
    };
    for (;; ++crashes) {
      try {
        TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle),
                              before_send, [&](const Record&) { maybe_crash(50); });
        if (crashes % 20 == 0 && harness.reader().last_bar()) harness.evaluate();
        harness.play(bars);

        const std::vector<Trade> expected = before_the_end(run_of(scenario).trades);
        check_same_trades(harness.trades(), expected);
        const Json alignment = harness.evaluate()["alignment"];
        CHECK(alignment["identical"] == expected.size());
        CHECK((alignment["live_only"] == 0 && alignment["backtest_only"] == 0));
        return expected.size();
      } catch (const Crash&) {
        continue;
      }
    }
  });
  CHECK(crashes > 200);
}

}  // namespace lockstep::test
