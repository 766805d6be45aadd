#include "support/catch.hpp"
#include "support/servers/sim_customer.hpp"

namespace lockstep::test {

TEST_CASE(
    "the simulator takes timestamps by the wall clock, and by a serverTime that it has told") {
  SimCustomer client;
  const auto code_with = [&](Millis error) {
    client.clock_error = error;
    return client.call("GET", "account", "recvWindow=5000").value("code", 0);
  };
  const Millis told = parse_json(client.send("GET", "time").body).at("serverTime");
  const Millis offset = told - client.wall;
  REQUIRE(std::abs(offset) > millis_per_day);
  CHECK(code_with(offset) == 0);

  // The replay stands still, or runs far faster than the client's clock.
  client.wall += millis_per_minute;
  client.market_time += GENERATE(Millis{0}, millis_per_day);
  client.quote(100);
  for (const Millis clock : {Millis{0}, offset}) {
    CHECK(code_with(clock + 999) == 0);
    CHECK(code_with(clock - 5000) == 0);
    CHECK(code_with(clock + 1000) == -1021);
    CHECK(code_with(clock - 5001) == -1021);
  }
}

}  // namespace lockstep::test
