// Tests that each lane gives the same bits as a plain double, whatever else shares its Pack.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <deque>
#include <random>
#include <utility>
#include <vector>

#include "kernels/cpu/portable.hpp"
#include "strategy/talib/panel.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using Periods = std::array<double, PortablePack::lanes>;

/// Mixed, consecutive and equal periods each have a path of their own through a window.
Periods some_periods() {
  return GENERATE(Periods{1, 2, 3, 7, 16, 33, 64, 600}, Periods{5, 6, 7, 8, 9, 10, 11, 12},
                  Periods{9, 9, 9, 9, 9, 9, 9, 9}, Periods{40, 4.5, 31, 4, 15, 17, 32, 8});
}

PortablePack packed(const Periods& periods) {
  PortablePack pack = 0.0;
  for (int index = 0; index < PortablePack::lanes; ++index) set_lane(pack, index, periods[index]);
  return pack;
}

bool same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

/// A series that crosses zero, repeats itself, and has spikes, 0, -0, undefined values
/// and an infinity.
std::vector<double> awkward_series(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> series;
  bool has_infinity = false;
  while (series.size() < 1600) {
    const double value = 0.1 * (static_cast<double>(random() % 21) - 10);
    const auto kind = random() % 100;
    if (series.size() >= 450 && !std::exchange(has_infinity, true)) {
      series.push_back(std::numeric_limits<double>::infinity());
    } else if (kind < 3) {
      series.insert(series.end(), random() % 20, value);
    } else if (kind == 3) {
      series.push_back(1e9 * value);
    } else if (kind == 4 && series.size() < 400) {
      series.push_back(undefined);
    } else if (kind == 5) {
      series.insert(series.end(), {-1.0, 0.0, -0.0, -0.0, 0.0, -0.0, 0.0, -1.0});
    } else {
      series.push_back(value);
    }
  }
  return series;
}

/// The pack is given plain numbers, then a series of its own in each lane, then plain numbers.
template <template <class> class Indicator>
void check_mixed_inputs(const Periods& periods) {
  OnArena<PortablePack, Indicator<PortablePack>> wide(packed(periods));
  std::deque<OnArena<double, Indicator<double>>> singles;
  std::vector<std::vector<double>> series;
  for (const double period : periods) {
    singles.emplace_back(period);
    series.push_back(awkward_series(static_cast<unsigned>(series.size())));
  }
  int defined = 0;
  for (std::size_t row = 0; row < 1600; ++row) {
    const bool plain = row < 100 || row > 1400;
    Periods inputs{};
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      inputs[index] = series[plain ? 0 : index][row];
    }
    const PortablePack outputs = plain ? wide(inputs[0]) : wide(packed(inputs));
    for (int index = 0; index < PortablePack::lanes; ++index) {
      const double alone = singles[index](inputs[index]);
      defined += is_defined(alone) ? 1 : 0;
      if (!same_bits(lane(outputs, index), alone)) FAIL("row " << row << ", lane " << index);
    }
  }
  CHECK(defined > 8000);
}

}  // namespace

TEST_CASE("every indicator gives a lane the bits of a double") {
  const Periods periods = some_periods();
  OnArena<PortablePack, Panel<PortablePack>> wide(packed(periods));
  std::deque<OnArena<double, Panel<double>>> singles;
  for (const double period : periods) singles.emplace_back(period);

  Millis time = 0;
  std::vector<Reading<PortablePack>> readings;
  for (const double close : awkward_series(1)) {
    const double reach = std::abs(close);
    const Candle candle{time += millis_per_hour, close, close + reach,
                        close - 0.5 * reach,     close, reach};
    readings = wide(candle);
    for (int index = 0; index < PortablePack::lanes; ++index) {
      const auto alone = singles[index](candle);
      for (std::size_t column = 0; column < alone.size(); ++column) {
        if (!same_bits(lane(readings[column].value, index), alone[column].value)) {
          FAIL(alone[column].name << " of " << periods[index] << " at " << time);
        }
      }
    }
  }
  for (const auto& reading : readings) {
    CAPTURE(reading.name, periods);
    // An indicator with a longer warm-up may not have recovered from the last undefined input.
    CHECK_FALSE(any_lane(reading.warmup < 1000.0 && !is_defined(reading.value)));
  }
}

TEST_CASE("a window may be given plain numbers and packs in turn") {
  const Periods periods = some_periods();
  SECTION("Sma") { check_mixed_inputs<Sma>(periods); }
  SECTION("Wma") { check_mixed_inputs<Wma>(periods); }
  SECTION("Variance") { check_mixed_inputs<Variance>(periods); }
  SECTION("Highest") { check_mixed_inputs<Highest>(periods); }
  SECTION("Lag") { check_mixed_inputs<Lag>(periods); }
}

}  // namespace lockstep::test
