#include "strategy/math.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "kernels/cpu/portable.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The error in units of the last place.
double error_of(double got, long double exact) {
  const double size = std::abs(static_cast<double>(exact));
  return static_cast<double>(std::abs(got - exact) / (std::nextafter(size, infinity) - size));
}

}  // namespace

TEST_CASE("the logarithm and the exponential are within two units of the last place") {
  std::mt19937 random(GENERATE(1U, 2U));
  std::uniform_real_distribution<double> unit(-1, 1);
  double worst_log = 0;
  double worst_exponential = 0;
  for (int draw = 0; draw < 30'000; ++draw) {
    const double small = std::ldexp(unit(random), -(draw % 50));
    for (const double value :
         {1 + small, std::ldexp(1.5 + 0.5 * unit(random), draw % 2097 - 1074)}) {
      const long double exact = std::log(static_cast<long double>(value));
      worst_log = std::max(error_of(natural_log(value), exact), worst_log);
    }
    for (const double value : {small, 727 * unit(random) - 18}) {
      const long double exact = std::exp(static_cast<long double>(value));
      worst_exponential = std::max(error_of(exponential(value), exact), worst_exponential);
    }
  }
  CHECK(worst_log < 2);
  CHECK(worst_exponential < 2);
}

TEST_CASE("the logarithm and the exponential at the ends of their ranges") {
  CHECK(natural_log(1) == 0);
  CHECK(natural_log(0) == -infinity);
  CHECK(natural_log(infinity) == infinity);
  CHECK(std::isnan(natural_log(-1)));
  CHECK(std::isnan(natural_log(undefined)));
  CHECK(exponential(0) == 1);
  CHECK(exponential(709.78) == about(std::exp(709.78)));
  CHECK(exponential(709.79) == infinity);
  CHECK(exponential(infinity) == infinity);
  CHECK(exponential(-infinity) == 0);
  CHECK(std::isnan(exponential(undefined)));
}

TEST_CASE("a pack's logarithm and exponential are those of its lanes") {
  PortablePack values = 0.0;
  for (int index = 0; index < PortablePack::lanes; ++index) set_lane(values, index, 0.7 * index);
  const PortablePack logs = natural_log(values);
  const PortablePack powers = exponential(values);
  for (int index = 0; index < PortablePack::lanes; ++index) {
    CHECK(lane(logs, index) == natural_log(0.7 * index));
    CHECK(lane(powers, index) == exponential(0.7 * index));
  }
}

}  // namespace lockstep::test
