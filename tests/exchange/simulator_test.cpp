#include <fmt/core.h>

#include "base/json.hpp"
#include "exchange/transport/http_client.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/network.hpp"

namespace lockstep::test {
namespace {

Json get(const Background<Simulator>& simulator, const std::string& call) {
  return Json::parse(fetch(simulator->venue().rest, "/api/v3/" + call).body);
}

}  // namespace

TEST_CASE("the simulator pages klines as Binance does, and hides the future") {
  const Series series = rough_series(1, "AB/USDT", 1500);
  const Background<Simulator> simulator(Market({series}, millis_per_hour), millis_per_hour,
                                        SimulatorOptions{.history = 1200});
  const auto opens = [&](const std::string& query) {
    std::vector<Millis> times;
    for (const Json& row : get(simulator, "klines?symbol=ABUSDT&interval=1h" + query)) {
      times.push_back(row.at(0));
    }
    return times;
  };
  CHECK(opens("").size() == 500);
  CHECK(opens("&limit=5000").size() == 1000);
  CHECK(opens("&limit=2") == std::vector{hour(1198), hour(1199)});
  CHECK(opens(fmt::format("&limit=2&startTime={}", hour(5) + 1)) == std::vector{hour(6), hour(7)});
  CHECK(opens(fmt::format("&limit=2&endTime={}", hour(9))) == std::vector{hour(8), hour(9)});
  CHECK(opens(fmt::format("&startTime={}", hour(1200))).empty());
  CHECK(get(simulator, "time")["serverTime"] == hour(1200));

  const Json row = get(simulator, "klines?symbol=ABUSDT&interval=1h&limit=1").at(0);
  CHECK(row.size() == 12);
  CHECK(std::stod(row[4].get<std::string>()) == series.candles[1199].close);
  CHECK(row[6] == hour(1200) - 1);

  CHECK(get(simulator, "klines?symbol=XY&interval=1h")["code"] == -1121);
  CHECK(get(simulator, "klines?symbol=ABUSDT&interval=5m")["code"] == -1120);
  CHECK(get(simulator, "klines?interval=1h")["code"] == -1102);
  CHECK(get(simulator, "klines?symbol=ABUSDT&interval=1h&limit=x")["code"] == -1100);
  CHECK(get(simulator, "exchangeInfo")["symbols"][0]["baseAsset"] == "AB");
}

TEST_CASE("at full speed quotes walk through one candle for each acknowledgement") {
  const Series series{"AB/USDT", {{hour(0), 100, 112, 96, 108, 1}, {hour(1), 1, 1, 1, 1, 1}}};
  const Background<Simulator> simulator(Market({series}, millis_per_hour), millis_per_hour,
                                        SimulatorOptions{.spread = 0.02});
  Driver driver;
  WebSocket socket =
      driver.await(WebSocket::connect(simulator->venue().stream, "/ws/abusdt@bookTicker", nullptr));
  const auto hear = [&] { return Json::parse(driver.await(socket.read())); };

  socket.send(R"({"method":"SUBSCRIBE","params":["abusdt@kline_1h"],"id":7})");
  CHECK(hear() == Json::parse(R"({"result":null,"id":7})"));
  socket.send("{");
  CHECK(hear()["error"]["code"] == 3);

  socket.send(fmt::format(R"({{"method":"REPLAY_ACK","params":[{}]}})", hour(0)));
  for (const double price : {100, 99, 98, 97, 96, 100, 104, 108, 112, 111, 110, 109, 108}) {
    const Json quote = hear();
    CHECK(std::stod(quote["b"].get<std::string>()) == about(price * 0.99));
    CHECK(std::stod(quote["a"].get<std::string>()) == about(price * 1.01));
  }
  const Json kline = hear()["k"];
  CHECK((kline["x"] == true && kline["t"] == hour(0) && kline["h"] == "112"));

  // The answer comes next, so nothing of the second candle was sent before it.
  socket.send(R"({"method":"LIST_SUBSCRIPTIONS","id":8})");
  CHECK(hear()["result"].size() == 2);
  CHECK(get(simulator, "time")["serverTime"] == hour(1));
}

TEST_CASE("a forming candle shows only what has happened") {
  const Series series{"AB/USDT", {{hour(0), 100, 112, 96, 98, 12}}};
  const Background<Simulator> simulator(
      Market({series}, millis_per_hour), millis_per_hour,
      SimulatorOptions{.speed = 100'000, .start_at_first_client = true});
  Driver driver;
  WebSocket socket = driver.await(
      WebSocket::connect(simulator->venue().stream, "/stream?streams=abusdt@kline_1h", nullptr));
  const Json frame = Json::parse(driver.await(socket.read()));
  CHECK(frame["stream"] == "abusdt@kline_1h");
  const Json& kline = frame["data"]["k"];
  CHECK((kline["x"] == false && kline["h"] == "112" && kline["l"] == "100" && kline["v"] == "4"));
}

}  // namespace lockstep::test
