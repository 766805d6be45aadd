#include <cmath>

#include "strategy/strategy.hpp"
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
