#include "strategy/indicators.hpp"

#include <cmath>

#include "strategy/indicators/talib/running_rsi.hpp"
#include "strategy/indicators/talib/running_sum.hpp"
#include "strategy/indicators/talib/until_gap.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

TEST_CASE("an EMA is undefined, then the mean, then smoothed") {
  Ema<double> ema(3);
  CHECK(std::isnan(ema(2)));
  CHECK(std::isnan(ema(4)));
  CHECK(ema(9) == 5);
  CHECK(ema(7) == 6);
  CHECK(ema(2) == 4);
}

TEST_CASE("an EMA of an EMA starts counting when its input is defined") {
  Ema<double> inner(3);
  Ema<double> outer(2);
  for (const double close : {2, 4, 9}) CHECK(std::isnan(outer(inner(close))));
  CHECK(outer(inner(7)) == 5.5);
  CHECK(outer(inner(2)) == about(4.5));
}

TEST_CASE("an EMA passes over an undefined input") {
  Ema<double> ema(3);
  for (const double close : {2.0, undefined, 4.0}) CHECK(std::isnan(ema(close)));
  CHECK(ema(9) == 5);
  CHECK(std::isnan(ema(undefined)));
  CHECK(ema(7) == 6);
}

TEST_CASE("an EMA passes over an infinite input") {
  Ema<double> ema(3);
  for (const double input : {1.0, 2.0, 3.0}) ema(input);
  CHECK(std::isinf(ema(std::numeric_limits<double>::infinity())));
  CHECK(ema(6.0) == 4);
}

TEST_CASE("a gap ends TA-Lib's forms in a backtest, and not in the daemon") {
  const bool is_live = GENERATE(false, true);
  const double gap = GENERATE(std::numeric_limits<double>::infinity(), undefined);
  std::vector<double> arena(64, undefined);
  Setup<double> setup(millis_per_hour, arena.data());
  setup.set_live(is_live);
  UntilGap<double> passed(setup);
  RunningMean<double> mean(setup, 2);
  RunningRsi<double> rsi(setup, 2);
  for (const double input : {5.0, 9.0, 7.0, 8.0, gap, 1.0, 4.0}) {
    passed(input);
    mean(input);
    rsi(input);
  }
  // Since the gap, the input has risen by 3 and fallen by 1.
  if (is_live) {
    CHECK(passed(3.0) == 3);
    CHECK(mean(3.0) == 3.5);
    CHECK(rsi(3.0) == 75);
  } else {
    CHECK_FALSE(is_defined(passed(3.0)));
    CHECK_FALSE(is_defined(mean(3.0)));
    CHECK(rsi(3.0) == 50);
  }
}

TEST_CASE("the SAR starts on the second candle, and turns to the extreme of the trend") {
  Sar<double> sar(0.25, 0.5);
  CHECK_FALSE(sar(12, 8).rising);
  const auto check = [&](double high, double low, double level, bool rising) {
    const Trend<double> trend = sar(high, low);
    CHECK(trend.level == level);
    CHECK(trend.rising == rising);
  };
  check(16, 11, 8, true);
  check(20, 15, 10, true);
  check(19, 11, 20, false);
}

TEST_CASE("a VWAP of weeks starts again on Monday") {
  constexpr Millis monday = 1'704'067'200'000;  // 2024-01-01
  Vwap<double> vwap(millis_per_week);
  CHECK(vwap(monday - millis_per_day, 100, 5) == 100);
  CHECK(vwap(monday, 7, 0) == 7);
  CHECK(vwap(monday + millis_per_day, 10, 1) == 10);
  CHECK(std::isnan(vwap(monday + 2 * millis_per_day, undefined, 1)));
  CHECK(vwap(monday + 6 * millis_per_day, 20, 3) == 17.5);
  CHECK(vwap(monday + 7 * millis_per_day, 30, 1) == 30);
}

TEST_CASE("a cross needs both candles defined, and may start from a tie") {
  struct Case {
    double before, now;
    bool above, below;
  };
  const Case given =
      GENERATE(Case{1, 3, true, false}, Case{2, 3, true, false}, Case{3, 1, false, true},
               Case{2, 1, false, true}, Case{1, 2, false, false}, Case{3, 4, false, false},
               Case{undefined, 3, false, false}, Case{3, undefined, false, false});
  CAPTURE(given.before, given.now);
  Cross<double> cross;
  const auto first = cross(given.before, 2);
  CHECK_FALSE((first.above || first.below));
  const auto second = cross(given.now, 2);
  CHECK(second.above == given.above);
  CHECK(second.below == given.below);
}

}  // namespace lockstep::test
