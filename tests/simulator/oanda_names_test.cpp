#include "base/time/time.hpp"
#include "simulator/oanda/names.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

TEST_CASE("the simulated OANDA reads both formats of time, and cuts them to milliseconds") {
  using sim::oanda::parse_date_time;
  CHECK(parse_date_time("2023-10-06T20:56:00.000000000Z") == 1'696'625'760'000);
  CHECK(parse_date_time("1696625760") == 1'696'625'760'000);
  CHECK(parse_date_time("1696625760.5") == 1'696'625'760'500);
  CHECK(parse_date_time("1696625760.999999999") == 1'696'625'760'999);
  for (const char* text : {"", ".5", "1.2.3", "soon", "99999999999999999999"})
    CHECK_FALSE(parse_date_time(text));
}

TEST_CASE("the simulated OANDA names its granularities, and refuses a length that it lacks") {
  using sim::oanda::granularity_name;
  CHECK(granularity_name(5 * millis_per_second) == "S5");
  CHECK(granularity_name(12 * millis_per_hour) == "H12");
  CHECK(granularity_name(millis_per_week) == "W");
  CHECK_THROWS_WITH(granularity_name(3 * millis_per_minute), has("OANDA has no 3m candles"));
}

}  // namespace lockstep::test
