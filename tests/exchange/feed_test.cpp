#include <algorithm>

#include <fmt/core.h>

#include "support/markets.hpp"
#include "support/network.hpp"
#include "support/recording.hpp"

namespace lockstep::test {

TEST_CASE("a bar does not wait for a dormant pair") {
  Sequencer sequencer(2, 10, 100);
  sequencer.add(0, {.time = 100}, false);
  CHECK_FALSE(sequencer.pop());
  sequencer.set_dormant(1, true);
  CHECK(sequencer.pop().value_or(Bar{}).time == 100);
}

TEST_CASE("the sequencer gives each bar once and in order") {
  Sequencer sequencer(2, 10, 100);
  const auto popped = [&] { return sequencer.pop().value_or(Bar{.time = -1}).time; };
  CHECK_FALSE(sequencer.add(0, {.time = 90}, false));
  CHECK(sequencer.add(0, {.time = 110}, false));
  CHECK(sequencer.add(1, {.time = 110}, false));
  CHECK(sequencer.add(0, {.time = 100}, false));
  CHECK_FALSE(sequencer.add(0, {.time = 100}, true));
  CHECK(popped() == -1);
  CHECK_FALSE(sequencer.lacks(0, 100, 120));
  CHECK(sequencer.lacks(1, 100, 120));

  sequencer.settle(101);
  CHECK(popped() == 100);
  CHECK(popped() == 110);
  CHECK_FALSE(sequencer.add(1, {.time = 100}, false));
  sequencer.settle(141);
  CHECK(popped() == -1);
  CHECK(sequencer.awaited() == 150);
}

TEST_CASE("every candle arrives once and in order, through faults and holes") {
  const Faults faults =
      GENERATE(Faults{}, Faults{.cut = 40}, Faults{.drop = 7}, Faults{.garbage = 3},
               Faults{.oversize = 90}, Faults{50, 9, 4, 130});
  const double speed = GENERATE(0.0, 2e6);
  CAPTURE(faults.cut, faults.drop, faults.garbage, faults.oversize, speed);
  const std::vector series{rough_series(1, "AB/USDT", 300, 0.1),
                           rough_series(2, "CD/USDT", 300, 0.3)};
  const Background<Simulator> simulator(
      Market(series, millis_per_hour), millis_per_hour,
      SimulatorOptions{.speed = speed, .start_at_first_client = true, .faults = faults});

  Recording recording(simulator->venue());
  recording.run(hour(0));
  CHECK(recording.candles(0) == series[0].candles);
  CHECK(recording.candles(1) == series[1].candles);
  if (speed == 0) {
    CHECK(recording.quotes.size() > 1000);
    CHECK(recording.outages.empty() == (faults.cut + faults.oversize == 0));
  }
}

TEST_CASE("history and a long absence are fetched in pages") {
  const Series series = rough_series(1, "AB/USDT", 3500, 0.05);
  const Background<Simulator> simulator(Market({series}, millis_per_hour), millis_per_hour,
                                        SimulatorOptions{.history = 3200});
  Driver driver;
  const auto venue = make_venue(simulator->venue());
  CHECK(driver.await(venue->candles(0, hour(-5), series.candles[3100].time)) ==
        std::vector(series.candles.begin(), series.candles.begin() + 3100));

  Recording recording(simulator->venue());
  recording.run(hour(0));
  CHECK(recording.candles(0) == series.candles);
  CHECK((recording.bars.front().recovered && recording.bars.front().age > 3000 * millis_per_hour));
  CHECK((!recording.bars.back().recovered && recording.bars.back().age == 0));
}

TEST_CASE("more pairs than fit a URL are all followed, and an unknown one is named") {
  std::vector<Series> series;
  series.reserve(120);
  for (unsigned pair = 0; pair < 120; ++pair) {
    series.push_back(rough_series(pair, fmt::format("P{}/USDT", pair), 3));
  }
  series.back().instrument = {Step::of(0.01), Step::of(0.5), 1, 10};
  const Background<Simulator> simulator(Market(series, millis_per_hour), millis_per_hour,
                                        SimulatorOptions{});
  Recording recording(simulator->venue());
  recording.run(hour(0));
  CHECK(recording.candles(119) == series[119].candles);
  CHECK(std::ranges::none_of(recording.bars, &Bar::recovered));

  Driver driver;
  VenueConfig config = simulator->venue();
  CHECK(driver.await(make_venue(config)->rules()).pairs.back().instrument ==
        series.back().instrument);
  config.pairs[77] = "NONE/USDT";
  const VenueRules rules = driver.await(make_venue(config)->rules());
  CHECK(rules.pairs[77].closed_as == "not listed");
  CHECK(std::ranges::count_if(rules.pairs, &Listing::trades) == 119);
}

}  // namespace lockstep::test
