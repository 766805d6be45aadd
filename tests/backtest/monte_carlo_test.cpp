#include "backtest/validation/monte_carlo.hpp"

#include <cmath>

#include "backtest/market/inputs.hpp"
#include "backtest/validation/overfitting.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "kernels/loop/paths.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

/// One random path of a market, which may have one watched pair and one column.
struct DrawnPath {
  DrawnPath(const Market& market, std::size_t first, const MonteCarloSettings& settings,
            std::size_t number = 0) {
    static constexpr std::array names{"a"};
    StrategyModule strategy = *ema_cross(2, 3).module;
    if (!market.extras.others.empty()) strategy.other_pairs = names;
    if (!market.extras.columns.empty()) strategy.columns = names;
    const PathJob paths(strategy, market.job({}, first, market.rows()), settings);
    room.resize(room_for_path(paths.job()) * sizeof(double));
    job = PathMaker<double>(paths.job(), number, room.data()).draw();
  }

  std::vector<double> log_returns(int series) const {
    std::vector<double> returns;
    for (std::size_t row = 1; row < job.rows; ++row) {
      returns.push_back(std::log(series_candle(job, row, series).close /
                                 series_candle(job, row - 1, series).close));
    }
    return returns;
  }

  std::vector<std::byte> room;
  Job job;
};

double correlation_of(const DrawnPath& path, int one, int other) {
  MeanCorrelation correlation;
  correlation.add(path.log_returns(one));
  correlation.add(path.log_returns(other));
  return correlation.value();
}

}  // namespace

TEST_CASE("Philox gives Random123's known answers") {
  CHECK(philox({}, 0) == FourWords{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL) ==
        FourWords{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        FourWords{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
  CHECK(philox({2499}, 20'111'115).fourth == 1'955'073'260);
}

TEST_CASE("the bootstrap's mean has the exact variance") {
  constexpr std::array values{1.0, 2.0, 4.0, 3.0, 7.0};
  constexpr unsigned paths = 100'000;
  double mean = 0;
  double variance = 0;
  for (unsigned path = 0; path < paths; ++path) {
    double sum = 0;
    for (std::size_t step = 0, index = 0; step < values.size(); ++step) {
      index = bootstrap_index({.restart_below = 1U << 31U}, philox({low_word(step), path}, 1), step,
                              index, values.size());
      sum += values.at(index);
    }
    mean += sum / 5 / paths;
    variance += std::pow(sum / 5 - 3.4, 2) / paths;
  }
  CHECK(mean == Approx(3.4).margin(0.01));
  CHECK(variance == Approx(0.5458).margin(0.01));
}

TEST_CASE(
    "a bootstrap path takes the same rows of every pair and column, and goes on from the warm-up") {
  const auto [number, sources] = GENERATE(table<std::size_t, std::vector<std::size_t>>(
      {{0, {4, 5, 6, 7, 8, 9, 7, 8, 9, 0}}, {1, {4, 4, 0, 1, 2, 2, 3, 5, 6, 6}}}));
  Market market({rough_series(1, "A", 13), rough_series(2, "B", 13)}, millis_per_hour);
  market.extras.others = align_others(market, std::array{rough_series(3, "W", 13)});
  for (int cell = 0; cell < 26; ++cell) market.extras.columns.push_back(cell);
  const DrawnPath path(market, 3, {.seed = 42, .block = 4}, number);
  Job real = market.job({}, 3, 13);
  real.paths.others = 1;
  for (int series = 0; series < 3; ++series) {
    CHECK(series_candle(path.job, 2, series) == series_candle(real, 2, series));
    for (std::size_t row = 3; row < 13; ++row) {
      const std::size_t source = 3 + sources[row - 3];
      const Candle& made = series_candle(path.job, row, series);
      CHECK(made.time == market.time(row));
      CHECK(path.job.columns[2 * row + 1] == static_cast<double>(2 * source + 1));
      for (const auto price : {&Candle::open, &Candle::high, &Candle::low, &Candle::close}) {
        CHECK(made.*price / series_candle(path.job, row - 1, series).close ==
              about(series_candle(real, source, series).*price /
                    series_candle(real, source - 1, series).close));
      }
    }
  }
}

TEST_CASE("Brownian paths have the real drift, volatility and correlation, and a bridge's range") {
  // B's return is A's plus an independent one of equal size, so their correlation is sqrt(1/2).
  const Series first = walking_series(1, 40'000, {.drift = 2e-4});
  Series second = walking_series(2, 40'000, {});
  for (std::size_t row = 0; row < first.candles.size(); ++row) {
    Candle& candle = second.candles[row];
    candle.open = candle.high = candle.low = candle.close *= first.candles[row].close;
  }
  Market market({first, second}, millis_per_hour);
  market.extras.others = align_others(market, std::array{first});
  const DrawnPath path(market, 0, {.model = PathModel::gbm});
  const std::vector<double> returns = path.log_returns(0);
  const ReturnShape shape = ReturnShape::of(returns);
  CHECK(mean_of(returns) == Approx(2e-4).margin(1e-4));
  CHECK(mean_of(returns) / shape.sharpe == Approx(Walk{}.volatility).epsilon(0.02));
  CHECK(shape.kurtosis == Approx(3).margin(0.1));
  CHECK(correlation_of(path, 0, 1) == Approx(std::sqrt(0.5)).margin(0.02));
  CHECK(correlation_of(path, 0, 2) == Approx(1));
  std::vector<double> ranges;
  ranges.reserve(path.job.rows);
  for (std::size_t row = 0; row < path.job.rows; ++row) {
    ranges.push_back(
        std::log(series_candle(path.job, row, 0).high / series_candle(path.job, row, 0).low));
  }
  // Feller (1951): the mean range is 2 sqrt(2 / pi) deviations.
  CHECK(mean_of(ranges) == Approx(1.595769 * Walk{}.volatility).epsilon(0.02));
}

TEST_CASE("a pair that was listed late keeps its correlation") {
  const Series whole = walking_series(1, 4000, {});
  Series late = whole;
  late.candles.erase(late.candles.begin(), late.candles.begin() + 3000);
  const Market market({whole, late}, millis_per_hour);
  const DrawnPath path(market, 0, {.model = PathModel::gbm});
  const auto growth = [&](int series) {
    return std::log(series_candle(path.job, 3500, series).close /
                    series_candle(path.job, 3500, series).open);
  };
  CHECK(growth(1) == Approx(growth(0)).margin(0.2 * Walk{}.volatility));
}

TEST_CASE("paths keep holes and late listings sound") {
  Series late = rough_series(3, "C", 300, 0.1);
  late.candles.erase(late.candles.begin(), late.candles.begin() + 150);
  Market market({rough_series(1, "A", 300, 0.1), late}, millis_per_hour);
  market.extras.others = align_others(market, std::array{late});
  const DrawnPath path(market, GENERATE(0, 20),
                       {.model = GENERATE(PathModel::bootstrap, PathModel::gbm), .block = 5});
  int candles = 0;
  for (std::size_t row = 0; row < path.job.rows; ++row) {
    const Candle& candle = series_candle(path.job, row, 1);
    REQUIRE(candle.close >= 0);
    if (!exists(candle)) continue;
    ++candles;
    REQUIRE((0 < candle.low && candle.low <= std::min(candle.open, candle.close) &&
             candle.high >= std::max(candle.open, candle.close)));
    REQUIRE(series_candle(path.job, row, 2).close == Approx(candle.close));
  }
  CHECK((candles > 60 && candles < 220));
}

TEST_CASE("a Monte Carlo is the backtest of each of its paths, on any back end") {
  const PathModel model = GENERATE(PathModel::bootstrap, PathModel::gbm);
  const unsigned seed = GENERATE(1U, 2U, 3U);
  for (const StrategyModule* strategy : strategies_under_test()) {
    const Scenario scenario = random_scenario(*strategy, seed, 600);
    const Market market = scenario.market();
    BacktestContext context{scenario.strategy, &market, scenario.terms};
    const MonteCarloSettings settings{.model = model, .paths = 9};
    const MonteCarlo result(context, {30, market.rows()}, settings);
    context.compute = {BackendRequest::scalar, 1};
    CHECK(MonteCarlo(context, {30, market.rows()}, settings).digest == result.digest);
    for (const Simd simd : usable_simd()) {
      context.compute = {BackendRequest::simd, 3, simd};
      CHECK(MonteCarlo(context, {30, market.rows()}, settings).digest == result.digest);
    }

    const DrawnPath drawn(market, 30, settings, 8);
    Job last = drawn.job;
    last.terms = scenario.terms;
    last.paths = {};
    CHECK(run_set({.kernel = &strategy->scalar}, last, scenario.strategy.params)
              .summary.final_equity == result.paths[8].final_equity);
  }
}

}  // namespace lockstep::test
