// Another daemon bears this one's mark.
#include "daemon/live/adopting_fixture.hpp"

namespace lockstep::test {

TEST_CASE_METHOD(Adopting,
                 "a daemon on a copy of the folder is noticed, and nothing is sold twice") {
  begin_at(GENERATE("binance", "oanda"));
  const bool is_held = GENERATE(true, false);
  signal({.enter = is_held, .stop = 90});
  const SimulatedDaemon& copy = world->start_copy();
  world->wait(8000);
  signal({.enter = !is_held, .stop = 90});
  quote(99.99, 3000);
  signal({.exit = true, .stop = 90});
  quote(99.99, 3000);
  const std::string before = deals();
  if (is_held) CHECK(before == "+-");
  signal({.enter = true, .stop = 90});
  quote(99.99, 3000);
  signal({.exit = true, .stop = 90});
  signal({.enter = true, .stop = 90});
  quote(99.99, 3000);
  for (const Engine* engine : {&world->engine(), &copy.engine()}) {
    // One that has won every race has seen no order of the other's, and trades on alone.
    const bool has_noticed = join(engine->alerts()).find("did not send") != std::string::npos;
    CAPTURE(stage.venue, is_held, deals(), engine->alerts());
    CHECK((has_noticed || is_held));
    CHECK(engine->state().pairs[0].position.has_value() != has_noticed);
  }
  CHECK(record().stops.size() <= 1);
  CHECK_THAT(join(record().faults), !has("operator's coins"));
}

TEST_CASE_METHOD(Adopting, "two daemons that follow one entry leave one stop on what it buys") {
  begin_at("binance");
  signal({.enter = true, .limit = 99, .stop = 90, .target = GENERATE(0.0, 120.0)});
  world->start_copy();
  world->wait(8000);
  quote(98.5, 6000);
  CHECK(deals() == "+");
  CHECK(record().stops.size() == 1);
  signal({.exit = true, .stop = 90});
  quote(99.99, 3000);
  CHECK(deals() == "+-");
  CHECK(record().faults.empty());
}

TEST_CASE_METHOD(Adopting, "two daemons that halve one position sell the half once") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  world->start_copy();
  world->wait(8000);
  signal({.halve = true, .stop = 90});
  quote(99.99, 6000);
  CHECK(deals() == "+-");
  CHECK(record().stops.size() == 1);
  CHECK(record().faults.empty());
}

}  // namespace lockstep::test
