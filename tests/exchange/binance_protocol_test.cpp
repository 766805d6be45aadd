#include "base/text.hpp"
#include "exchange/venues/binance/protocol.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace lockstep::test {

using namespace binance;

TEST_CASE("Binance's documented payloads are understood") {
  const auto folder = outside_data("venues/recorded/binance-spot/");
  if (!folder) return;
  const auto payload = [&, path = *folder](const char* name) { return read_file(path + name); };

  CHECK(parse_klines(payload("doc_rest_klines.json")) ==
        std::vector<Candle>{{1499040000000, 0.0163479, 0.8, 0.015758, 0.015771, 148976.11427815}});
  CHECK(parse_time_reply(payload("doc_rest_time.json")).now == 1499827319559);
  CHECK_FALSE(parse_time_reply(payload("doc_rest_time.json")).replay);
  CHECK(std::get<QuoteFrame>(parse_frame(payload("doc_ws_book_ticker.json"))).ask == 25.3652);
  CHECK(std::holds_alternative<ShutdownFrame>(
      parse_frame(payload("doc_ws_server_shutdown_combined.json"))));
  CHECK(std::holds_alternative<ShutdownFrame>(
      parse_frame(payload("doc_ws_server_shutdown_raw.json"))));
  // The documented kline opens below its own low, which matters only once it has closed.
  CHECK_FALSE(std::get<KlineFrame>(parse_frame(payload("doc_ws_kline.json"))).closed);

  const auto symbols = parse_exchange_info(payload("real_2021_exchange_info.json")).symbols;
  CHECK(symbols.at("ETHBTC").instrument == Instrument{{1, 1e6}, {1, 1e4}, 0.0001, 0.0001});
  CHECK(symbols.at("BCCBTC").closed_as == "'BREAK'");
}

TEST_CASE("a real capture of Binance's stream is understood") {
  const auto file = outside_data("venues/recorded/binance-spot/real_2021_combined_stream.jsonl");
  if (!file) return;
  const std::string capture = read_file(*file);
  std::vector<KlineFrame> klines;
  for (const std::string_view line : split(trim(capture), '\n')) {
    const Frame frame = parse_frame(line);
    CHECK(std::holds_alternative<QuoteFrame>(frame) == (line.find("@bookTicker") != line.npos));
    if (const auto* kline = std::get_if<KlineFrame>(&frame)) klines.push_back(*kline);
  }
  REQUIRE(klines.size() == 2);
  CHECK(klines[0].symbol == "NKNUSDT");
  CHECK(klines[0].candle == Candle{1633998480000, 0.3527, 0.3528, 0.3522, 0.3528, 25877});
}

TEST_CASE("the stricter of two filters holds, and unknown ones are passed over") {
  const auto symbols = parse_exchange_info(R"({"symbols":[{"symbol":"AB","status":"NEW_STATUS",
    "filters":[{"filterType":"FUTURE_FILTER"},{"filterType":"PRICE_FILTER","tickSize":"0.50"},
    {"filterType":"LOT_SIZE","minQty":"0.2","stepSize":"0.1"},
    {"filterType":"MARKET_LOT_SIZE","minQty":"0.3","stepSize":"0.0"},
    {"filterType":"NOTIONAL","minNotional":"5"}]}]})")
                           .symbols;
  CHECK(symbols.at("AB").instrument == Instrument{{5, 10}, {1, 10}, 0.3, 5});
}

TEST_CASE("a malformed frame is reported, whatever is wrong with it") {
  const auto kline = [](const std::string& time, const std::string& high) {
    return R"({"e":"kline","k":{"s":"AB","i":"1m","x":true,"o":"2","l":"1","c":"2","v":"0","t":)" +
           time + R"(,"h":)" + high + "}}";
  };
  CHECK(std::get<KlineFrame>(parse_frame(kline("60000", R"("3")"))).candle.high == 3);
  CHECK(std::holds_alternative<OtherFrame>(parse_frame(R"({"result":null,"id":1})")));
  for (const std::string& text :
       {std::string(), std::string("{"), std::string("7"), std::string(R"({"stream":"x"})"),
        std::string(R"({"e":5})"), std::string(R"({"s":"AB","b":"2","a":"1"})"),
        std::string(R"({"s":"AB","b":"nan","a":"1"})"), std::string(R"({"error":{"code":2}})"),
        std::string(R"({"s":"AB","b":"1e-310","a":"1e-310"})"), kline("60000", R"("0.5")"),
        kline("60000", "3"), kline("-1", R"("3")"), kline("1e300", R"("3")"),
        std::string(200'000, '[') + std::string(200'000, ']')}) {
    CAPTURE(excerpt(text));
    CHECK_THROWS_AS(parse_frame(text), BadPayload);
  }
}

TEST_CASE("each side's price band, and each kind of order's largest size, is read") {
  const auto symbols = parse_exchange_info(R"({"symbols":[
    {"symbol":"AB","status":"TRADING","baseAsset":"A","quoteAsset":"B","filters":[
      {"filterType":"PRICE_FILTER","tickSize":"1","maxPrice":"1000"},
      {"filterType":"MARKET_LOT_SIZE","minQty":"0","stepSize":"0","maxQty":"70"},
      {"filterType":"LOT_SIZE","minQty":"1","stepSize":"1","maxQty":"9000"},
      {"filterType":"MAX_ASSET","asset":"B","limit":"42"},
      {"filterType":"NOTIONAL","minNotional":"5","maxNotional":"8000"},
      {"filterType":"MAX_NUM_ALGO_ORDERS","maxNumAlgoOrders":5},
      {"filterType":"PERCENT_PRICE_BY_SIDE","bidMultiplierUp":"1.2","bidMultiplierDown":"0.5",
       "askMultiplierUp":"2","askMultiplierDown":"0.8"}]},
    {"symbol":"CB","status":"TRADING","baseAsset":"C","quoteAsset":"B","filters":[
      {"filterType":"MAX_ASSET","asset":"C","limit":"3"},
      {"filterType":"PERCENT_PRICE","multiplierUp":"5","multiplierDown":"0.2"}]}]})")
                           .symbols;
  const auto bands = [](const Listing& of) {
    return std::vector{of.lowest_sale, of.highest_sale, of.lowest_purchase, of.highest_purchase};
  };
  const auto largest = [](const Listing& of) {
    return std::vector{of.max_quantity, of.max_resting_quantity, of.max_value, of.max_price};
  };
  CHECK(bands(symbols.at("AB")) == std::vector{0.8, 2.0, 0.5, 1.2});
  CHECK(bands(symbols.at("CB")) == std::vector{0.2, 5.0, 0.2, 5.0});
  CHECK(largest(symbols.at("AB")) == std::vector<double>{70, 9000, 42, 1000});
  CHECK(largest(symbols.at("CB")) == std::vector<double>{3, 3, 0, 0});
  CHECK(symbols.at("AB").max_stops == 5);
}

}  // namespace lockstep::test
