// What every adapter must do, against its own simulator. A new venue adds its name here.
#include <algorithm>

#include "support/markets.hpp"
#include "support/recording.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

auto every_venue() { return Catch::Generators::values<std::string>({"binance", "oanda"}); }

}  // namespace

TEST_CASE("at every venue, each candle arrives once and in order, through faults and holes") {
  const std::string venue = GENERATE(every_venue());
  const Faults faults =
      GENERATE(Faults{}, Faults{.cut = 40}, Faults{.drop = 7}, Faults{.garbage = 3},
               Faults{.oversize = 90}, Faults{50, 9, 4, 130});
  const double speed = GENERATE(0.0, 2e6);
  CAPTURE(venue, faults.cut, faults.drop, faults.garbage, faults.oversize, speed);
  const std::vector series{rough_series(1, "AB/USD", 300, 0.1),
                           rough_series(2, "CD/USD", 300, 0.3)};
  const Background<Simulator> simulator(
      Market(series, millis_per_hour), millis_per_hour,
      SimulatorOptions{
          .venue = venue, .speed = speed, .start_at_first_client = true, .faults = faults});

  Recording recording(config_for(simulator));
  recording.run(hour(0));
  CHECK(recording.candles(0) == series[0].candles);
  CHECK(recording.candles(1) == series[1].candles);
  if (speed == 0) {
    CHECK(recording.quotes.size() > 1000);
    CHECK(recording.outages.empty() == (faults.cut + faults.oversize == 0));
  }
}

TEST_CASE("at every venue, history and a long absence are fetched in pages") {
  const Series series = rough_series(1, "AB/USD", 6500, 0.05);
  const std::size_t history = series.candles.size() - 100;
  const Background<Simulator> simulator(
      Market({series}, millis_per_hour), millis_per_hour,
      SimulatorOptions{.venue = GENERATE(every_venue()), .history = history});
  Driver driver;
  const auto venue = make_venue(config_for(simulator));
  CHECK(driver.await(venue->candles(0, hour(-5), series.candles[5900].time)) ==
        std::vector(series.candles.begin(), series.candles.begin() + 5900));
  CHECK(driver.await(venue->candles(0, series.candles[7].time + 1, series.candles[9].time)) ==
        std::vector{series.candles[8]});

  Recording recording(config_for(simulator));
  recording.run(hour(0));
  CHECK(recording.candles(0) == series.candles);
  CHECK((recording.bars.front().recovered && recording.bars.front().age > 5900 * millis_per_hour));
  CHECK((!recording.bars.back().recovered && recording.bars.back().age == 0));
}

TEST_CASE("every venue tells its steps and its clock, and names a pair that it lacks") {
  Series series = rough_series(1, "AB/USD", 20);
  series.instrument = {Step::of(0.001), Step::of(0.1), 0.1};
  const Background<Simulator> simulator(
      Market({series}, millis_per_hour), millis_per_hour,
      SimulatorOptions{.venue = GENERATE(every_venue()), .history = 10});
  VenueConfig config = config_for(simulator);
  config.pairs.emplace_back("NONE/USD");
  Driver driver;
  const auto venue = make_venue(config);
  const VenueRules rules = driver.await(venue->rules());
  CHECK(rules.pairs[0].instrument == series.instrument);
  CHECK((!rules.pairs[1].is_listed && !rules.pairs[1].trades()));
  CHECK(driver.await(venue->clock()).now == hour(10));
  CHECK(driver.await(venue->candles(1, hour(0), hour(5))).empty());
  CHECK(venue->candle_open(hour(3) + 1) == hour(3));
}

}  // namespace lockstep::test
