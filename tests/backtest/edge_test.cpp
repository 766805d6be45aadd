#include "backtest/validation/statistics/edge.hpp"

#include <cmath>
#include <random>

#include "backtest/validation/statistics/footprint.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

Series named_walk(unsigned seed, int days, const std::string& pair) {
  Series series = walking_series(seed, 24 * days, {});
  series.pair = pair;
  return series;
}

double change_on_day(const Series& series, std::size_t day) {
  return series.candles[24 * day + 23].close / series.candles[24 * day].open - 1;
}

/// Of Gaussian trials with no edge, any two of which have that correlation.
BestScores luck_of_gaussians(const MarketDays& days, unsigned seed, int sample, double correlation,
                             double trials) {
  std::mt19937_64 bits(seed);
  std::normal_distribution<double> normal;
  std::vector<double> common(days.size());
  for (double& value : common) value = normal(bits);
  LuckMeter meter(days);
  for (int trial = 0; trial < sample; ++trial) {
    std::vector<double> returns = common;
    for (double& value : returns)
      value = std::sqrt(correlation) * value + std::sqrt(1 - correlation) * normal(bits);
    meter.add(returns);
  }
  return meter.best_of(trials).plain;
}

}  // namespace

TEST_CASE("the benchmark finds the exposure to each pair, long or short, and leaves the rest") {
  const Series one = named_walk(1, 200, "A");
  const Series other = named_walk(2, 200, "B");
  const Market market({one, other, named_walk(1, 200, "COPY_OF_A")}, millis_per_hour);
  const MarketDays days(market, {0, market.rows()});
  REQUIRE(days.size() == 200);
  std::vector<double> returns;
  double held = 1;
  for (std::size_t day = 0; day < days.size(); ++day) {
    const double change = 0.3 * change_on_day(one, day) - 1.7 * change_on_day(other, day);
    returns.push_back(change + 0.001);
    held *= 1 + change;
  }
  const Benchmark benchmark(market, days, ExposureFit(days), returns);
  CHECK(benchmark.exposures[0] + benchmark.exposures[2] == about(0.3));
  CHECK(benchmark.exposures[1] == about(-1.7));
  CHECK(benchmark.same_exposure.total_return == about(held - 1));
  CHECK(benchmark.buy_and_hold.total_return ==
        about((2 * one.candles.back().close + other.candles.back().close) / 300 - 1));
  for (const double active : ExposureFit(days).active_returns(returns))
    CHECK(std::abs(active - 0.001) < 1e-12);
}

TEST_CASE("with few days for its pairs, the benchmark holds them as one index") {
  const Series one = named_walk(1, 15, "A");
  const Series other = named_walk(2, 15, "B");
  const Market market({one, other}, millis_per_hour);
  std::vector<double> returns(15);
  for (std::size_t day = 0; day < returns.size(); ++day) returns[day] = change_on_day(one, day);
  const MarketDays days(market, {0, market.rows()});
  const Benchmark benchmark(market, days, ExposureFit(days), returns);
  CHECK(benchmark.exposures[0] == benchmark.exposures[1]);
  CHECK(benchmark.exposure > 0);
}

TEST_CASE("the best by luck is the greatest of so many normal values") {
  // From tables of order statistics: the greatest of 100, 200 and 10,000 has a mean of 2.508, 2.746
  // and 3.852. That of 100 stays below 3.283 with a chance of 95%.
  const Market market({named_walk(1, 1000, "A")}, millis_per_hour);
  const MarketDays days(market, {0, market.rows()});
  const BestScores hundred = luck_of_gaussians(days, 1, 100, 0, 100);
  CHECK(std::abs(hundred.mean() - 2.508) < 0.04);
  CHECK(std::abs(hundred.share_below(3.283) - 0.95) < 0.015);
  CHECK(std::abs(luck_of_gaussians(days, 2, 100, 0.75, 100).mean() - 2.508 / 2) < 0.08);
  CHECK(std::abs(luck_of_gaussians(days, 3, 128, 0, 10'000).mean() - 3.852) < 0.12);
  CHECK(std::abs(luck_of_gaussians(days, 4, 128, 0.75, 10'000).mean() - 3.852 / 2) < 0.15);

  BestScores both = hundred;
  both.include(luck_of_gaussians(days, 1, 50, 0, 50));
  CHECK(both.values == hundred.values);
  both.include(luck_of_gaussians(days, 5, 100, 0, 100));
  CHECK(std::abs(both.mean() - 2.746) < 0.04);
}

TEST_CASE("a footprint tells the same candles in another form, and no others") {
  const auto footprint = [](std::vector<Series> series, Millis timeframe = millis_per_hour) {
    return Footprint::of(Market(std::move(series), timeframe));
  };
  const Series whole = named_walk(1, 300, "A");
  const Footprint original = footprint({whole});

  Series daily{"DAILY"};
  for (std::size_t day = 200; day < 300; ++day) {
    const Candle& first = whole.candles[24 * day];
    const double close = std::round(100 * whole.candles[24 * day + 23].close);
    daily.candles.push_back({first.time, std::round(100 * first.open), 1e6, 1, close, 1});
  }
  daily.candles[50].close *= 2;
  CHECK(original.shares_a_pair_with(footprint({daily}, millis_per_day)));
  CHECK(footprint({daily}, millis_per_day).shares_a_pair_with(original));
  CHECK(original.shares_a_pair_with(footprint({named_walk(2, 300, "B"), whole})));
  for (unsigned seed = 2; seed < 30; ++seed)
    CHECK_FALSE(original.shares_a_pair_with(footprint({named_walk(seed, 30, "A")})));
}

}  // namespace lockstep::test
