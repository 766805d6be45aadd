// Tests the indicators that have a window against slow definitions in extended precision.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "strategy/talib/panel.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using Values = std::vector<long double>;

long double count_of(const Values& window) { return static_cast<long double>(window.size()); }

long double mean_of(const Values& window) {
  return std::accumulate(window.begin(), window.end(), 0.0L) / count_of(window);
}

long double weighted_mean_of(const Values& window) {
  long double sum = 0;
  long double weight = 0;
  for (const long double value : window) sum += ++weight * value;
  return sum / (weight * (weight + 1) / 2);
}

long double squared_deviations_of(const Values& window) {
  const long double mean = mean_of(window);
  long double sum = 0;
  for (const long double value : window) sum += (value - mean) * (value - mean);
  return sum;
}

/// A series near 1, with a late start, a gap, two spikes, and a third spike that dies away slowly.
std::vector<double> spiky_series(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> series(1500);
  for (double& value : series)
    value = 1 + 1e-3 * static_cast<double>(random()) / std::mt19937::max();
  series[0] = series[1] = series[700] = undefined;
  series[200] = 1e9;
  series[400] = -3e12;
  for (int step = 0; step < 200; ++step) series[800 + step] += 1e9 * std::pow(0.8, step);
  return series;
}

/// `definition` is given the latest `length` values, oldest first.
template <class Indicator, class Definition>
void check_against(Indicator&& indicator, int length, const Definition& definition) {
  Values window(length, undefined);
  int row = 0;
  for (const double value : spiky_series(length)) {
    window.erase(window.begin());
    window.push_back(value);
    const double got = indicator(value);
    CAPTURE(length, row, got);
    if (std::isnan(mean_of(window))) {
      REQUIRE(std::isnan(got));
    } else {
      const auto expected = static_cast<double>(definition(window));
      REQUIRE(got == Approx(expected).epsilon(1e-10));
    }
    ++row;
  }
}

template <template <class> class Indicator>
using Single = OnArena<double, Indicator<double>>;

}  // namespace

TEST_CASE("a window forgets spikes and undefined values once they have left") {
  const int period = GENERATE(1, 2, 3, 16, 57);
  check_against(Single<Sma>(period), period, mean_of);
  check_against(Single<Wma>(period), period, weighted_mean_of);
  check_against(Single<Highest>(period), period,
                [](const Values& all) { return std::ranges::max(all); });
  check_against(Single<Lowest>(period), period,
                [](const Values& all) { return std::ranges::min(all); });
  check_against(Single<Variance>(period), period,
                [&](const Values& all) { return squared_deviations_of(all) / period; });
  check_against(Single<StdDev>(period, Normalise::sample), period, [&](const Values& all) {
    return period == 1 ? 0 : std::sqrt(squared_deviations_of(all) / (period - 1));
  });
}

TEST_CASE("a flat window has its own value as its mean, and no variance") {
  const int period = GENERATE(1, 3, 7, 49);
  const double flat = GENERATE(0.1, 0.0, -61234.57, 1.076e-7);
  Single<Sma> sma(period);
  Single<Wma> wma(period);
  Single<Variance> variance(period);
  Single<Bollinger> bollinger(period, 2);
  std::vector<double> series = spiky_series(period);
  series.insert(series.end(), 600, flat);
  for (std::size_t row = 0; row < series.size(); ++row) {
    const double value = series[row];
    const Band<double> band = bollinger(value);
    const std::vector<double> got{sma(value), wma(value), band.lower, band.upper, variance(value)};
    if (row + 600 + 1 >= series.size() + period) {
      REQUIRE(got == std::vector<double>{flat, flat, flat, flat, 0});
    }
  }
}

TEST_CASE("a lag gives the input of so many calls ago") {
  const int period = GENERATE(0, 1, 7, 8);
  Single<Lag> lag(period);
  for (int call = 0; call < period; ++call) CHECK(std::isnan(lag(call)));
  for (int call = period; call < 40; ++call) CHECK(lag(call) == call - period);
}

TEST_CASE("a period is rounded down, and is at least 1") {
  Single<Sma> of_two(2.9);
  CHECK(std::isnan(of_two(1)));
  CHECK(of_two(2) == 1.5);
  for (const double period : {0.0, -5.0, undefined}) {
    CHECK(Single<Sma>(period)(7) == 7);
    CHECK(Single<Highest>(period)(7) == 7);
    CHECK(Ema<double>(period)(7) == 7);
  }
}

}  // namespace lockstep::test
