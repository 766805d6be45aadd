// Tests the indicators that strategy.hpp does not include: that each lane gives the bits of a plain
// double, and that warmup() is right. tests/python/test_indicators.py checks their values.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <tuple>
#include <type_traits>
#include <vector>

#include "kernels/cpu/portable.hpp"
#include "strategy/indicators/cycles/hilbert.hpp"
#include "strategy/indicators/cycles/mama.hpp"
#include "strategy/indicators/oscillators/change.hpp"
#include "strategy/indicators/oscillators/pressure.hpp"
#include "strategy/indicators/oscillators/spread.hpp"
#include "strategy/indicators/oscillators/strength.hpp"
#include "strategy/indicators/patterns/candle_pattern.hpp"
#include "strategy/indicators/smoothers/adaptive.hpp"
#include "strategy/indicators/smoothers/ewm.hpp"
#include "strategy/indicators/smoothers/repeated.hpp"
#include "strategy/indicators/smoothers/zlema.hpp"
#include "strategy/indicators/statistics/correlation.hpp"
#include "strategy/indicators/statistics/cumulative.hpp"
#include "strategy/indicators/statistics/regression.hpp"
#include "strategy/indicators/statistics/rolling_extremes.hpp"
#include "strategy/indicators/statistics/rolling_moments.hpp"
#include "strategy/indicators/statistics/rolling_quantile.hpp"
#include "strategy/indicators/statistics/rolling_sum.hpp"
#include "strategy/indicators/talib/running_rsi.hpp"
#include "strategy/indicators/talib/running_sum.hpp"
#include "strategy/indicators/talib/until_gap.hpp"
#include "strategy/indicators/trends/aroon.hpp"
#include "strategy/indicators/trends/band_flip.hpp"
#include "strategy/indicators/trends/heikin_ashi.hpp"
#include "strategy/indicators/trends/ichimoku.hpp"
#include "strategy/indicators/trends/movement.hpp"
#include "strategy/indicators/trends/ranges.hpp"
#include "strategy/indicators/volume/chaikin.hpp"
#include "strategy/indicators/volume/weighted.hpp"
#include "strategy/trigonometry.hpp"
#include "support/catch.hpp"

namespace lockstep::test::further {
namespace {

// The narrowest Pack, since the time that this file takes to compile grows with its registers.
using Wide = Pack<Portable, 1>;
constexpr int rows = 700;
constexpr int last_gap = 300;
constexpr double endless = std::numeric_limits<double>::infinity();

template <class Real>
struct Row {
  Real open, high, low, close, volume;
};
template <class Real>
using Table = std::vector<std::vector<Real>>;

/// Prices in coarse steps, so that ties are common. They start late, and have a flat stretch.
std::vector<Row<double>> market(int seed, bool has_gaps) {
  std::mt19937 random(static_cast<unsigned>(seed));
  const auto steps = [&](unsigned most) { return 0.1 * static_cast<double>(random() % most); };
  std::vector<Row<double>> made;
  double close = 50;
  for (int row = 0; row < rows; ++row) {
    const double open = close + steps(3) - 0.1;
    close = open + steps(9) - 0.4;
    made.push_back({open, std::max(open, close) + steps(4), std::min(open, close) - steps(4), close,
                    1 + steps(50)});
    if (row >= 400 && row < 430) made.back() = {50, 50, 50, 50, 0};
    if (row < seed || (has_gaps && row > 100 && row < last_gap && random() % 20 == 0)) {
      made.back() = {undefined, undefined, undefined, undefined, undefined};
    }
    if (has_gaps && row == last_gap + 20) made.back() = {endless, endless, endless, endless, 1};
  }
  return made;
}

template <class Real, class Result>
std::vector<Real> fields_of(const Result& result) {
  if constexpr (std::is_same_v<Result, Real>) {
    return {result};
  } else if constexpr (requires { result.rising; }) {
    return {result.level, select(result.rising, 1.0, 0.0)};
  } else if constexpr (requires { result.trending; }) {
    return {result.phase, result.sine, result.trendline, select(result.trending, 1.0, 0.0)};
  } else {
    const auto* const first = reinterpret_cast<const Real*>(&result);
    return {first, first + sizeof(Result) / sizeof(Real)};
  }
}

/// Each row has the indicator's fields, and then its warm-up.
template <template <class> class Indicator, class Real>
Table<Real> run(const Real& period, const std::vector<Row<Real>>& market, const auto& settings,
                const auto& inputs) {
  const auto build = [&](Setup<Real>& setup) {
    return std::apply(
        [&](const auto&... all) { return setup.template make<Indicator<Real>>(all...); },
        settings(period));
  };
  Setup<Real> measure(millis_per_hour);
  build(measure);
  std::vector<Real> arena(measure.taken(), undefined);
  Setup<Real> setup(millis_per_hour, arena.data());
  auto indicator = build(setup);
  Table<Real> table;
  for (const Row<Real>& row : market) {
    table.push_back(fields_of<Real>(std::apply(indicator, inputs(row))));
    table.back().push_back(indicator.warmup());
  }
  return table;
}

enum class Kind : unsigned char { usual, defined_sooner, ends_at_gap };

void check_lane(const Table<Wide>& wide, int index, const Table<double>& alone) {
  for (int row = 0; row < rows; ++row) {
    for (std::size_t field = 0; field < alone[row].size(); ++field) {
      const double own = lane(wide[row][field], index);
      const double expected = alone[row][field];
      if (std::bit_cast<std::uint64_t>(own) != std::bit_cast<std::uint64_t>(expected) &&
          (is_defined(own) || is_defined(expected))) {
        FAIL("row " << row << ", field " << field << ": " << own << " against " << expected);
      }
    }
  }
}

void check_warmup(const Table<double>& table, int first_input, Kind kind) {
  const auto is_whole = [](const auto& row) {
    return std::ranges::all_of(row, is_defined<double>);
  };
  const auto inputs = std::ranges::find_if(table, is_whole) - table.begin() - first_input + 1;
  const auto warmup = static_cast<int>(table.back().back());
  CHECK((kind == Kind::defined_sooner ? inputs <= warmup : inputs == warmup));
  if (kind != Kind::ends_at_gap) CHECK(is_whole(table.back()));
}

template <template <class> class Indicator>
void check(const auto& settings, const auto& inputs, Kind kind = Kind::usual) {
  for (const auto& periods : {std::array{2.0, 13.0}, std::array{5.5, 6.0}, std::array{9.0, 9.0}}) {
    const bool has_gaps = periods[0] != periods[1];
    const std::array markets{market(0, has_gaps), market(7, has_gaps)};
    const auto packed = [](double first, double second) {
      Wide pack = second;
      set_lane(pack, 0, first);
      return pack;
    };
    std::vector<Row<Wide>> both;
    for (int row = 0; row < rows; ++row) {
      const Row<double>& a = markets[0][row];
      const Row<double>& b = markets[1][row];
      both.push_back({packed(a.open, b.open), packed(a.high, b.high), packed(a.low, b.low),
                      packed(a.close, b.close), packed(a.volume, b.volume)});
    }
    const auto wide = run<Indicator>(packed(periods[0], periods[1]), both, settings, inputs);
    for (const int index : {0, 1}) {
      CAPTURE(periods, index);
      const auto alone = run<Indicator>(periods[index], markets[index], settings, inputs);
      check_lane(wide, index, alone);
      check_warmup(alone, 7 * index, kind);
    }
  }
}

// These make an indicator's settings from one period.
const auto none = [](const auto&) { return std::tuple(); };
const auto one = [](const auto& n) { return std::tuple(n); };
const auto two = [](const auto& n) { return std::tuple(n, n + 4.0); };
const auto three = [](const auto& n) { return std::tuple(n, 16.0 - n, n + 1.0); };
const auto four = [](const auto& n) { return std::tuple(n, n + 2.0, n + 5.0, n); };
const auto with_share = [](const auto& n) { return std::tuple(n, 1.0 / n); };
const auto with_min_count = [](const auto& n) { return std::tuple(n, 0.5 * n); };

const auto c = [](const auto& row) { return std::tuple(row.close); };
const auto cv = [](const auto& row) { return std::tuple(row.close, row.volume); };
const auto hl = [](const auto& row) { return std::tuple(row.high, row.low); };
const auto hlc = [](const auto& row) { return std::tuple(row.high, row.low, row.close); };
const auto hlcv = [](const auto& row) {
  return std::tuple(row.high, row.low, row.close, row.volume);
};
const auto ohlc = [](const auto& row) {
  return std::tuple(row.open, row.high, row.low, row.close);
};
const auto band = [](const auto& row) {
  return std::tuple(row.close, row.low - 0.2, row.high + 0.2);
};

template <class Real>
using HighWave = CandlePattern<Real, patterns::HighWave>;
template <class Real>
using Hikkake = CandlePattern<Real, patterns::Hikkake>;
template <class Real>
using MorningStar = CandlePattern<Real, patterns::MorningStar>;

}  // namespace

#define CHECK_INDICATOR(Name, ...) SECTION(#Name) check<Name>(__VA_ARGS__)

TEST_CASE("the statistics give a lane the bits of a double, and know their warm-up") {
  CHECK_INDICATOR(RollingSum, with_min_count, c, Kind::defined_sooner);
  CHECK_INDICATOR(RollingMean, with_min_count, c, Kind::defined_sooner);
  CHECK_INDICATOR(RollingMoments, with_min_count, c, Kind::defined_sooner);
  CHECK_INDICATOR(RollingMax, with_min_count, c, Kind::defined_sooner);
  CHECK_INDICATOR(
      RollingQuantile, [](const auto& n) { return std::tuple(n, 1.0 / n, 0.5 * n); }, c,
      Kind::defined_sooner);
  CHECK_INDICATOR(CumulativeSum, none, c);
  CHECK_INDICATOR(Expanding, none, c);
  CHECK_INDICATOR(Regression, one, c);
  CHECK_INDICATOR(Cti, [](const auto& n) { return std::tuple(n + 2.0); }, c);
  CHECK_INDICATOR(Correlation, one, cv);
  CHECK_INDICATOR(Beta, one, hl);
  CHECK_INDICATOR(RunningMean, one, c, Kind::ends_at_gap);
  CHECK_INDICATOR(RunningRsi, one, c);
  CHECK_INDICATOR(UntilGap, none, c, Kind::ends_at_gap);
}

TEST_CASE("the averages and oscillators give a lane the bits of a double, and know their warm-up") {
  CHECK_INDICATOR(Dema, one, c);
  CHECK_INDICATOR(Tema, one, c);
  CHECK_INDICATOR(T3, with_share, c);
  CHECK_INDICATOR(Trima, one, c);
  CHECK_INDICATOR(Zlema, one, c);
  CHECK_INDICATOR(Kama, one, c);
  CHECK_INDICATOR(Vidya, two, c);
  CHECK_INDICATOR(
      Ewm, [](const auto& n) { return std::tuple(1.0 / n, round_down(n)); }, c,
      Kind::defined_sooner);
  CHECK_INDICATOR(Momentum, one, c);
  CHECK_INDICATOR(Rocr, one, c);
  CHECK_INDICATOR(Trix, one, c);
  CHECK_INDICATOR(Cmo, one, c);
  CHECK_INDICATOR(StochRsi, three, c);
  CHECK_INDICATOR(Rmi, two, c);
  CHECK_INDICATOR(PriceOscillator, two, c);
  CHECK_INDICATOR(Mama, [](const auto& n) { return std::tuple(1.0 / n, 0.1 / n); }, c);
  CHECK_INDICATOR(HilbertCycle, none, c);
  CHECK_INDICATOR(HilbertPhase, none, c);
}

TEST_CASE("the indicators of candles give a lane the bits of a double, and know their warm-up") {
  CHECK_INDICATOR(Awesome, two, hl);
  CHECK_INDICATOR(WilliamsR, one, hlc);
  CHECK_INDICATOR(Ultimate, three, hlc);
  CHECK_INDICATOR(BalanceOfPower, none, ohlc);
  CHECK_INDICATOR(Movement, one, hl);
  CHECK_INDICATOR(Dx, one, hlc);
  CHECK_INDICATOR(Adxr, one, hlc);
  CHECK_INDICATOR(Aroon, one, hl);
  CHECK_INDICATOR(Ichimoku, four, hl);
  CHECK_INDICATOR(Natr, one, hlc);
  CHECK_INDICATOR(Choppiness, one, hlc);
  CHECK_INDICATOR(BandFlip, none, band);
  CHECK_INDICATOR(BandBreak, none, band);
  CHECK_INDICATOR(HeikinAshi, none, ohlc);
  CHECK_INDICATOR(ChaikinOscillator, two, hlcv);
  CHECK_INDICATOR(Cmf, one, hlcv);
  CHECK_INDICATOR(Vwma, one, cv);
  CHECK_INDICATOR(ForceIndex, one, cv);
  CHECK_INDICATOR(HighWave, none, ohlc);
  CHECK_INDICATOR(Hikkake, none, ohlc);
  CHECK_INDICATOR(MorningStar, none, ohlc);
}

TEST_CASE("the sine and the arc tangent agree with the C library's") {
  for (int step = -4000; step <= 4000; ++step) {
    const double degrees = 0.1237 * step;
    const long double radians = degrees * std::numbers::pi_v<long double> / 180;
    const double slope = std::sinh(0.003 * step);
    CAPTURE(degrees, slope);
    REQUIRE(std::abs(sine_of_degrees(degrees) - std::sin(radians)) < 1e-15);
    REQUIRE(std::abs(cosine_of_degrees(degrees) - std::cos(radians)) < 2e-15);
    REQUIRE(std::abs(arc_tangent_in_degrees(slope) - std::atan(slope) * degrees_per_radian) <
            5e-14);
  }
  CHECK(arc_tangent_in_degrees(-__builtin_inf()) == -90);
  CHECK_FALSE(is_defined(arc_tangent_in_degrees(undefined)));
}

}  // namespace lockstep::test::further
