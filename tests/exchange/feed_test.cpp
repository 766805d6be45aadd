#include <algorithm>

#include <fmt/core.h>

#include "support/markets.hpp"
#include "support/recording.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {

TEST_CASE("a bar does not wait for a dormant pair") {
  Sequencer sequencer(2, 10, 100);
  sequencer.add(0, {.time = 100}, false);
  CHECK_FALSE(sequencer.pop());
  sequencer.set_dormant(1, true);
  CHECK(sequencer.pop().value_or(Bar{}).time == 100);
}

TEST_CASE("a bar waits for a pair's last candle, and not for one of its break") {
  Sequencer sequencer(2, 10, 100);
  sequencer.hours().observe({1, false, 109});
  sequencer.add(0, {.time = 100}, false);
  CHECK_FALSE(sequencer.pop());
  sequencer.add(1, {.time = 100}, false);
  CHECK(sequencer.pop());
  sequencer.hours().observe({1, true, 125});
  sequencer.add(0, {.time = 110}, false);
  sequencer.add(0, {.time = 120}, false);
  CHECK(sequencer.pop().value_or(Bar{}).time == 110);
  CHECK_FALSE(sequencer.pop());
}

TEST_CASE("a break is trusted only as far as the stream has come, when REST runs ahead") {
  Sequencer sequencer(2, 10, 100);
  sequencer.hours().observe({1, false, 99});
  sequencer.add(0, {.time = 100}, true);
  sequencer.add(0, {.time = 110}, true);
  CHECK_FALSE(sequencer.pop());
  sequencer.hours().hear(110);
  CHECK(sequencer.pop().value_or(Bar{}).time == 100);
  CHECK_FALSE(sequencer.pop());
  CHECK(sequencer.add(1, {.time = 110}, true));
  CHECK(sequencer.pop().value_or(Bar{}).time == 110);
}

TEST_CASE("a bar waits for a dormant pair while REST is being asked for it") {
  Sequencer sequencer(2, 10, 100);
  sequencer.set_dormant(1, true);
  sequencer.begin_fetch(110);
  sequencer.add(0, {.time = 100}, true);
  CHECK_FALSE(sequencer.pop());
  sequencer.end_fetch();
  CHECK(sequencer.pop());
}

TEST_CASE("nothing is awaited from a pause once a market has opened") {
  constexpr Millis length = millis_per_hour;
  Sequencer sequencer(2, length, 17 * length);
  sequencer.hours().observe({0, false, 17 * length + 40});
  sequencer.settle_pause(18 * length);
  CHECK(sequencer.awaited() == 17 * length);
  sequencer.hours().observe({1, false, 17 * length - 60});
  sequencer.hours().observe({0, true, 18 * length + 5});
  sequencer.settle_pause(19 * length);
  CHECK(sequencer.awaited() == 18 * length);
}

TEST_CASE("a bar that began before a pause waits for every pair when the market opens") {
  constexpr Millis hour = millis_per_hour;
  Sequencer sequencer(2, 2 * hour, 20 * hour);
  for (const int pair : {0, 1}) sequencer.hours().observe({pair, false, 21 * hour});
  sequencer.add(0, {.time = 20 * hour}, false);
  sequencer.hours().observe({0, true, 22 * hour + 5});
  sequencer.settle_pause(22 * hour + 5);
  CHECK_FALSE(sequencer.pop());
  sequencer.add(1, {.time = 20 * hour}, false);
  CHECK(sequencer.pop());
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

TEST_CASE("a bar that is held back lets quotes pass, and comes before the next one") {
  const Series series = rough_series(1, "A/USDT", 6);
  const Background<Simulator> simulator(
      Market({series}, millis_per_hour), millis_per_hour,
      SimulatorOptions{.speed = 36'000, .start_at_first_client = true});
  Recording recording(config_for(simulator));
  bool has_quote_passed = false;
  recording.is_held = [&](const Bar& bar) {
    has_quote_passed = has_quote_passed ||
                       (!recording.quotes.empty() && recording.quotes.back().candle > bar.time);
    return true;
  };
  recording.run(hour(0));
  CHECK(recording.candles(0) == series.candles);
  CHECK(has_quote_passed);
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
  Recording recording(config_for(simulator));
  recording.run(hour(0));
  CHECK(recording.candles(119) == series[119].candles);
  CHECK(std::ranges::none_of(recording.bars, &Bar::recovered));

  Driver driver;
  VenueConfig config = config_for(simulator);
  CHECK(driver.await(make_venue(config)->rules()).pairs.back().instrument ==
        series.back().instrument);
  config.pairs[77] = "NONE/USDT";
  const VenueRules rules = driver.await(make_venue(config)->rules());
  CHECK(rules.pairs[77].closed_as == "not listed");
  CHECK(std::ranges::count_if(rules.pairs, &Listing::trades) == 119);
}

}  // namespace lockstep::test
