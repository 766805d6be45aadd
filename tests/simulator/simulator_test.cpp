#include <thread>

#include <fmt/core.h>

#include "base/json.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/venues/binance/signer.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

Json get(const Background<Simulator>& simulator, const std::string& call) {
  return parse_json(fetch(simulator->endpoint().url, "/api/v3/" + call).body);
}

HttpResponse post_to(const Url& exchange, const std::string& target) {
  return fetch(exchange, HttpRequest{.method = "POST", .target = target});
}

void switch_simulator(const Background<Simulator>& simulator, const std::string& call) {
  REQUIRE(post_to(simulator->endpoint().url, "/sim/" + call).body == "{}");
}

std::string simulator_signature(const std::string& text) {
  return binance::Signer(Secret("secret")).sign(text);
}

HttpResponse signed_call(const Url& exchange, const std::string& method, const std::string& route,
                         const std::string& params) {
  const std::string query = fmt::format("{}&recvWindow=60000&timestamp={}", params, wall_time());
  return fetch(exchange, HttpRequest{.method = method,
                                     .headers = {{"x-mbx-apikey", "key"}},
                                     .target = fmt::format("/api/v3/{}?{}&signature={}", route,
                                                           query, simulator_signature(query))});
}

SimulatorOptions with_sim_account(SimulatorOptions options) {
  options.account = {"key", "secret", {{"AB", Decimal::from(10)}}};
  return options;
}

/// Four hours, in each of which the price dips from 100 to 96.
Series dipping_series(const std::string& pair) {
  Series series{pair};
  for (int index = 0; index < 4; ++index)
    series.candles.push_back({hour(index), 100, 100, 96, 100, 1});
  return series;
}

/// Plays one candle at full speed, and returns the frames that come before its step.
std::vector<Json> play_sim_candle(Driver& driver, WebSocket& socket, int index) {
  socket.send(fmt::format(R"({{"method":"REPLAY_ACK","params":[{}]}})", hour(index)));
  std::vector<Json> frames;
  for (;;) {
    const Json frame = parse_json(driver.await(socket.read()));
    if (frame.value("e", "") != "replayStep") {
      frames.push_back(frame);
    } else if (frame["E"] == hour(index + 1)) {
      return frames;
    }
  }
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
      driver.await(WebSocket::connect(simulator->endpoint().url, "/ws/abusdt@bookTicker", nullptr));
  const auto hear = [&] { return parse_json(driver.await(socket.read())); };

  socket.send(R"({"method":"SUBSCRIBE","params":["abusdt@kline_1h"],"id":7})");
  CHECK(hear() == parse_json(R"({"result":null,"id":7})"));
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
      WebSocket::connect(simulator->endpoint().url, "/stream?streams=abusdt@kline_1h", nullptr));
  const Json frame = parse_json(driver.await(socket.read()));
  CHECK(frame["stream"] == "abusdt@kline_1h");
  const Json& kline = frame["data"]["k"];
  CHECK((kline["x"] == false && kline["h"] == "112" && kline["l"] == "100" && kline["v"] == "4"));
}

TEST_CASE("the simulator's quotes trigger its account's stops, which the user stream reports") {
  const Background<Simulator> simulator(Market({dipping_series("AB/USDT")}, millis_per_hour),
                                        millis_per_hour,
                                        with_sim_account({.history = 3, .spread = 0}));
  const Url& rest = simulator->endpoint().url;
  const Json filters = get(simulator, "exchangeInfo")["symbols"][0]["filters"];
  CHECK((filters[0]["tickSize"] == "0.00010000" && filters[1]["stepSize"] == "0.00100000"));

  Driver driver;
  WebSocket user =
      driver.await(WebSocket::connect(simulator->endpoint().url, "/ws-api/v3", nullptr));
  const auto hear = [&] { return parse_json(driver.await(user.read())); };
  const Millis now = get(simulator, "time")["replay"]["wallTime"];
  user.send(to_text(
      {{"id", 1},
       {"method", "userDataStream.subscribe.signature"},
       {"params",
        {{"apiKey", "key"},
         {"timestamp", now},
         {"signature", simulator_signature(fmt::format("apiKey=key&timestamp={}", now))}}}}));
  REQUIRE(hear()["status"] == 200);

  const std::string sell = "symbol=ABUSDT&side=SELL&quantity=1&type=";
  switch_simulator(simulator, "fault?name=lost_reply");
  CHECK_THROWS_AS(signed_call(rest, "POST", "order", sell + "STOP_LOSS&stopPrice=97.5"),
                  TransportError);
  WebSocket market =
      driver.await(WebSocket::connect(simulator->endpoint().url, "/ws/!replay", nullptr));
  play_sim_candle(driver, market, 3);
  Json event = hear()["event"];
  while (event.value("x", "") != "TRADE") event = hear()["event"];
  // The fourth of 13 quotes.
  CHECK((event["L"] == "97.00000000" && event["T"] == hour(3) + 3 * millis_per_hour / 13));
  hear();

  // The replay has ended.
  switch_simulator(simulator, "fault?name=shutdown");
  const Json sold = parse_json(signed_call(rest, "POST", "order", sell + "MARKET").body);
  CHECK((sold["cummulativeQuoteQty"] == "100.00000000" && sold["transactTime"] == hour(4)));
  CHECK(hear()["event"]["e"] == "serverShutdown");
  CHECK_THROWS_AS(hear(), TransportError);
}

TEST_CASE("a pair that the simulator halts falls silent, and loses its candles") {
  const Background<Simulator> simulator(
      Market({dipping_series("AB/USDT"), dipping_series("CD/USDT")}, millis_per_hour),
      millis_per_hour, with_sim_account({.history = 1}));
  Driver driver;
  WebSocket socket = driver.await(
      WebSocket::connect(simulator->endpoint().url,
                         "/ws/!replay/abusdt@bookTicker/abusdt@kline_1h/cdusdt@kline_1h", nullptr));
  switch_simulator(simulator, "status?symbol=ABUSDT&status=HALT");
  CHECK(get(simulator, "exchangeInfo")["symbols"][0]["status"] == "HALT");
  const auto halted = play_sim_candle(driver, socket, 1);
  CHECK((halted.size() == 1 && halted.at(0)["s"] == "CDUSDT"));

  switch_simulator(simulator, "status?symbol=ABUSDT&status=TRADING");
  switch_simulator(simulator, "filters?symbol=ABUSDT&tick=0.5");
  const auto resumed = play_sim_candle(driver, socket, 2);
  CHECK((resumed.size() == 15 && resumed.at(0)["b"] == "99.5"));
  const Json klines = get(simulator, "klines?symbol=ABUSDT&interval=1h");
  CHECK((klines.size() == 2 && klines[0][0] == hour(0) && klines[1][0] == hour(2)));

  switch_simulator(simulator, "status?symbol=ABUSDT&status=DELISTED");
  CHECK(get(simulator, "klines?symbol=ABUSDT&interval=1h")["code"] == -1121);
  CHECK(get(simulator, "ticker/price").size() == 1);

  for (const auto& [call, mend] : {std::pair("status?symbol=ABUSD&status=HALT", "'ABUSDT'"),
                                   {"fault?name=lag&chance=2", "0 to 1"},
                                   {"fault?name=lag&time=2", "'time'"},
                                   {"filters?symbol=CDUSDT&tick=1000", "finer"},
                                   {"transfer?asset=AB&amount=-11", "only 10"},
                                   {"freez", "/sim/freeze"}}) {
    CHECK_THAT(post_to(simulator->endpoint().url, std::string("/sim/") + call).body, has(mend));
  }
}

TEST_CASE("a frozen simulator stands still until it is resumed") {
  const double speed = GENERATE(0.0, 1e9);
  const Background<Simulator> simulator(
      Market({dipping_series("AB/USDT")}, millis_per_hour), millis_per_hour,
      with_sim_account({.speed = speed, .history = 3, .start_at_first_client = true}));
  switch_simulator(simulator, "freeze");
  Driver driver;
  WebSocket socket = driver.await(WebSocket::connect(simulator->endpoint().url, "/ws", nullptr));
  socket.send(fmt::format(R"({{"method":"REPLAY_ACK","params":[{}]}})", hour(3)));
  socket.send(R"({"method":"SUBSCRIBE","params":["abusdt@kline_1h"],"id":1})");
  driver.await(socket.read());
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(get(simulator, "time")["serverTime"] == hour(3));
  switch_simulator(simulator, "resume");
  while (parse_json(driver.await(socket.read()))["k"]["x"] == false) {
  }
  CHECK(get(simulator, "time")["serverTime"] == hour(4));
}

TEST_CASE("the simulator cuts a websocket that talks too much, or is too old") {
  const bool talks = GENERATE(false, true);
  SimulatorOptions options = with_sim_account({});
  if (!talks) options.connection_life = std::chrono::milliseconds(50);
  const Background<Simulator> simulator(Market({dipping_series("AB/USDT")}, millis_per_hour),
                                        millis_per_hour, options);
  Driver driver;
  WebSocket socket = driver.await(
      WebSocket::connect(simulator->endpoint().url, GENERATE("/ws", "/ws-api/v3"), nullptr));
  if (talks) {
    for (int message = 0; message < 5; ++message) socket.send("{}");
    for (int message = 0; message < 5; ++message) driver.await(socket.read());
    socket.send("{}");
  }
  CHECK_THROWS_AS(driver.await(socket.read()), TransportError);
}

TEST_CASE("the simulator announces a restart of its streams") {
  const Background<Simulator> simulator(Market({dipping_series("AB/USDT")}, millis_per_hour),
                                        millis_per_hour,
                                        SimulatorOptions{.faults = {.restart = 1}});
  Driver driver;
  WebSocket socket = driver.await(
      WebSocket::connect(simulator->endpoint().url, "/stream?streams=abusdt@kline_1h", nullptr));
  socket.send(fmt::format(R"({{"method":"REPLAY_ACK","params":[{}]}})", hour(0)));
  CHECK(parse_json(driver.await(socket.read()))["stream"] == "!serverShutdown");
  CHECK_THROWS_AS(driver.await(socket.read()), TransportError);
}

TEST_CASE("the exchange command opens an account from its flags") {
  const Words keys{"exchange", "--listen",     "127.0.0.1:0", "--api-key",
                   "key",      "--api-secret", "secret"};
  Process exchange(
      keys + Words{"--fee", "0.002", "--maker-fee", "0", "--uid", "7", "--fault", "overload=1"});
  const Url url = Url::parse(exchange.url(), "http");
  CHECK(exchange.await("account_url = ") == fmt::format(R"("ws://{}")", url.address.text()));
  CHECK(signed_call(url, "GET", "account", "").status == 503);
  post_to(url, "/sim/clear");
  post_to(url, "/sim/transfer?asset=USDT&amount=-0.5");
  const Json account = parse_json(signed_call(url, "GET", "account", "").body);
  CHECK(
      (account["makerCommission"] == 0 && account["takerCommission"] == 20 && account["uid"] == 7));
  CHECK(account["balances"][1]["free"] == "9999.50000000");

  for (const auto& [words, mend] :
       {std::pair(Words{"exchange", "--balance", "USDT=1"}, "needs --api-key"),
        {Words{"exchange", "--fault", "lag=5"}, "needs an account"},
        {keys + Words{"--balance", "USDT"}, "like USDT=10000"},
        {keys + Words{"--balance", "USDT=0.000000001"}, "8 decimals"},
        {keys + Words{"--api-public-key", "key.pem"}, "keep one"}}) {
    const Outcome outcome = run_program(words);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, has(mend));
  }
}

}  // namespace lockstep::test
