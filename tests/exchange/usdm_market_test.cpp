// The market data of Binance USD-M: its payloads, and the feed against a venue that keeps real
// time.
#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "data/store/spans.hpp"
#include "exchange/venues/binance/usdm/market_protocol.hpp"
#include "support/files.hpp"
#include "support/markets.hpp"
#include "support/recording.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

constexpr Millis one_minute = millis_per_minute;
constexpr Millis one_second = millis_per_second;

/// A scripted USD-M with one-minute candles. The stream's marks are 2 and 3 by turns,
/// and those of REST are 1.
struct PerpetualScript {
  struct Settlement {
    Millis time = 0;
    Millis lag = 0;             ///< From its time until REST has it.
    Millis announced_from = 0;  ///< When the stream begins to give it as the next.
  };

  Millis start = 0;
  Millis end = 0;
  std::vector<Settlement> settlements;
  TimeSpan silence;  ///< No mark is sent in this span.
  TimeSpan gap;      ///< No candle opens in this span.
  TimeSpan funding_fails;
  TimeSpan marks_fail;
  HttpResponse failure{.status = 503};
  std::string failing_symbol;  ///< Empty if the failures are for all.
  int pairs = 1;
  std::shared_ptr<SimulatedClock> clock = std::make_shared<SimulatedClock>(start);
  std::vector<std::string> frames;
  std::atomic<int> mark_calls = 0;
  std::vector<Millis> funding_calls;  ///< Their times. Read it only once the server has stopped.

  static std::string symbol(int pair) { return fmt::format("A{}X", pair); }

  bool has_candle(Millis open) const { return open < gap.from || open >= gap.to; }

  bool fails(const HttpRequest& request, const TimeSpan& span) const {
    return clock->utc() >= span.from && clock->utc() < span.to &&
           (failing_symbol.empty() || request.query.at("symbol") == failing_symbol);
  }

  std::ptrdiff_t most_funding_calls_in_five_minutes() const {
    std::ptrdiff_t most = 0;
    for (auto call = funding_calls.begin(); call != funding_calls.end(); ++call)
      most = std::max(most, std::ranges::upper_bound(funding_calls, *call + 5 * one_minute) - call);
    return most;
  }

  static double rate_at(Millis time) {
    return static_cast<double>(time / one_minute % 97 + 1) / 1e6;
  }

  Millis next_funding(Millis now) const {
    for (const Settlement& one : settlements) {
      if (one.time > now && one.announced_from <= now) return one.time;
    }
    return candle_open(now, 8 * millis_per_hour) + 8 * millis_per_hour;
  }

  HttpResponse rest(const HttpRequest& request) {
    const Millis now = clock->utc();
    if (request.path == "/fapi/v1/time")
      return {.body = fmt::format(R"({{"serverTime":{}}})", now)};
    if (request.path == "/fapi/v1/ticker/bookTicker")
      return {.body = R"({"symbol":"A0X","bidPrice":"2","askPrice":"3"})"};
    const Millis from = std::stoll(request.query.at("startTime"));
    const Millis to = std::stoll(request.query.at("endTime"));
    std::vector<std::string> rows;
    if (request.path == "/fapi/v1/fundingRate") {
      funding_calls.push_back(now);
      if (fails(request, funding_fails)) return failure;
      for (const auto& [time, lag, announced_from] : settlements) {
        if (time + 7 < from || time + 7 > to || time + lag > now) continue;
        rows.push_back(fmt::format(R"({{"fundingTime":{},"fundingRate":"{:.8f}","markPrice":""}})",
                                   time + 7, rate_at(time)));
      }
      return {.body = "[" + join(rows) + "]"};
    }
    if (request.path == "/fapi/v1/markPriceKlines") {
      ++mark_calls;
      if (fails(request, marks_fail)) return failure;
    }
    for (Millis open = from; open <= std::min(to, now); open += one_minute) {
      if (request.path == "/fapi/v1/markPriceKlines" || has_candle(open))
        rows.push_back(fmt::format(R"([{},"1","1","1","1","0"])", open));
    }
    return {.body = "[" + join(rows) + "]"};
  }

  Task<> stream(std::string path, WebSocket socket) const {
    if (path == "/market/stream") {
      for (const std::string& frame : frames) socket.send(frame);
    }
    for (;;) co_await socket.read();
  }

  void write_frames() {
    constexpr Millis step = 3 * one_second;
    clock->arrivals.emplace();
    for (Millis now = start + step; now <= end + 5 * one_minute; now += step) {
      for (int pair = 0; pair < pairs && now % one_minute == 0 && has_candle(now - one_minute);
           ++pair) {
        clock->arrivals->push_back(now);
        frames.push_back(fmt::format(
            R"({{"e":"kline","k":{{"s":"{}","i":"1m","x":true,"o":"2","h":"2","l":"2","c":"2","v":"0","t":{}}}}})",
            symbol(pair), now - one_minute));
      }
      if (now >= silence.from && now < silence.to) continue;
      for (int pair = 0; pair < pairs; ++pair) {
        clock->arrivals->push_back(now);
        frames.push_back(
            fmt::format(R"({{"e":"markPriceUpdate","E":{},"s":"{}","p":"{}","r":"0.009","T":{}}})",
                        now, symbol(pair), 2 + now / step % 2, next_funding(now)));
      }
    }
  }

  /// Runs a feed from the bar of `first` until that which closes at `end`.
  std::unique_ptr<Recording> record(Millis first, std::vector<Millis> funding_from = {}) {
    write_frames();
    const Background<HttpServer> server(
        any_port(), HttpHandlers{[this](const HttpRequest& request) { return rest(request); },
                                 [this](const HttpRequest& request, const WebSocket& socket) {
                                   return stream(request.path, socket);
                                 }});
    std::vector<std::string> names;
    names.reserve(pairs);
    for (int pair = 0; pair < pairs; ++pair) names.push_back(fmt::format("A{}/X:X", pair));
    const VenueEndpoint endpoint{"binance-usdm", {false, server->address()}, names, one_minute};
    auto recording = std::make_unique<Recording>(VenueConfig::at(endpoint), 5000, clock);
    recording->enough = [this, own = recording.get()] {
      return !own->bars.empty() && own->bars.back().time + one_minute >= end;
    };
    recording->run(first, std::move(funding_from));
    return recording;
  }
};

/// The open of each bar that lists a settlement, and the settlement's time.
using Listed = std::vector<std::pair<Millis, Millis>>;

Listed settlements_listed(const Recording& recording, int pair = 0) {
  Listed listed;
  for (const Bar& bar : recording.bars) {
    for (const FundingRate& settled : bar.contracts.at(pair).funding) {
      CHECK(settled.rate == PerpetualScript::rate_at(settled.time));
      listed.emplace_back(bar.time, settled.time);
    }
  }
  return listed;
}

Millis longest_delay(const Recording& recording) {
  return std::ranges::max(recording.bars, {}, &Bar::age).age;
}

/// The number of pairs whose bars list just these settlements, each once.
int pairs_with(const Recording& recording, const std::vector<Millis>& times) {
  int count = 0;
  for (int pair = 0; pair < std::ssize(recording.bars.at(0).contracts); ++pair)
    count += std::ranges::equal(settlements_listed(recording, pair), times, {},
                                &Listed::value_type::second)
                 ? 1
                 : 0;
  return count;
}

}  // namespace

TEST_CASE("with an unbroken stream, no bar of a perpetual waits for REST", "[usdm]") {
  PerpetualScript script{.start = hour(8) - 150 * one_second,
                         .end = hour(8) + 3 * one_minute,
                         .settlements = {{hour(8), 20 * one_second}}};
  const auto recording = script.record(hour(8) - 2 * one_minute);
  REQUIRE(recording->bars.size() == 5);
  for (const Bar& bar : recording->bars) {
    CHECK(bar.age == 0);
    CHECK(bar.contracts.at(0).mark == Candle{bar.time, 2, 3, 2, 3, 0});
  }
  CHECK(settlements_listed(*recording) == Listed{{hour(8), hour(8)}});
  REQUIRE(recording->announced.size() == 1);
  CHECK(recording->announced[0].second.time == hour(8));
  CHECK(script.mark_calls == 0);
  CHECK(script.funding_calls.size() == 2);
  CHECK(recording->marks.back().candle == candle_open(recording->marks.back().time, one_minute));
}

TEST_CASE("a mark candle with a break in it is fetched", "[usdm]") {
  const Millis broken = hour(3) + 11 * one_minute;
  const Millis into = GENERATE(0, 30, 51) * one_second;
  PerpetualScript script{.start = broken - 90 * one_second,
                         .end = broken + one_minute,
                         .silence = {broken + into, broken + into + 9 * one_second}};
  const auto recording = script.record(broken - one_minute);
  CHECK(recording->contract(0).marks ==
        std::vector<Candle>{{broken - one_minute, 2, 3, 2, 3, 0}, {broken, 1, 1, 1, 1, 0}});
}

TEST_CASE("the marks within a gap in the candles come with the next bar", "[usdm]") {
  const Millis gap = hour(3) + 11 * one_minute;
  const bool is_heard = GENERATE(true, false);
  PerpetualScript script{.start = gap - 90 * one_second,
                         .end = gap + 4 * one_minute,
                         .silence = {gap + 9 * one_second, is_heard ? 0 : gap + 90 * one_second},
                         .gap = {gap, gap + 2 * one_minute}};
  const auto recording = script.record(gap - one_minute);
  REQUIRE(recording->bars.size() == 3);
  const auto mark = [&](Millis open) {
    return is_heard ? Candle{open, 2, 3, 2, 3, 0} : Candle{open, 1, 1, 1, 1, 0};
  };
  CHECK(recording->bars[1].contracts.at(0).skipped_marks ==
        std::vector{mark(gap), mark(gap + one_minute)});
  CHECK(recording->bars[2].contracts.at(0).skipped_marks.empty());
}

TEST_CASE("a settlement that is published late is listed once, in its own bar if it can be",
          "[usdm]") {
  const auto [lag, bars_late] = GENERATE(table<Millis, Millis>({{59, 0}, {100, 0}, {200, 6}}));
  const bool starts_after = GENERATE(false, true);
  CAPTURE(lag, starts_after);
  PerpetualScript script{.start = hour(8) + (starts_after ? 6 : -6) * one_second,
                         .end = hour(8) + 8 * one_minute,
                         .settlements = {{hour(8), lag * one_second}}};
  const auto recording = script.record(hour(8));
  const Listed listed = settlements_listed(*recording);
  REQUIRE(listed.size() == 1);
  CHECK(listed[0].second == hour(8));
  CHECK(listed[0].first <= hour(8) + bars_late * one_minute);
  CHECK(recording->bars.size() == 8);
  CHECK(recording->outages.empty());
}

TEST_CASE("no settlement is lost to a new interval, a break, a failure or an absence", "[usdm]") {
  // The interval becomes an hour at 08:10, and the stream may be silent from before then until
  // 09:00 has passed.
  const TimeSpan silence = GENERATE(TimeSpan{}, TimeSpan{hour(8) + one_minute, hour(9) + 6000});
  PerpetualScript script{.start = hour(8) - 3 * one_minute,
                         .end = hour(9) + 4 * one_minute,
                         .settlements = {{hour(-8)},
                                         {hour(0)},
                                         {hour(8), 15 * one_second},
                                         {hour(9), 70 * one_second, hour(8) + 10 * one_minute}},
                         .silence = silence,
                         .funding_fails = {hour(8), hour(8) + 40 * one_second}};
  const auto recording = script.record(hour(0));
  CHECK(settlements_listed(*recording) ==
        Listed{{hour(0), hour(0)}, {hour(8), hour(8)}, {hour(9), hour(9)}});
  CHECK(recording->contract(0).marks.size() == 9 * 60 + 4);
  CHECK(recording->outages.empty());
}

TEST_CASE("bars go on while funding rates fail, and the rate comes once afterwards", "[usdm]") {
  PerpetualScript script{
      .start = hour(8) + GENERATE(-6, 6) * one_second,
      .end = hour(8) + 22 * one_minute,
      .settlements = {{hour(8)}},
      .funding_fails = {0, hour(8) + 20 * one_minute},
      .failure = GENERATE(HttpResponse{.status = 503}, HttpResponse{.body = "<html>"})};
  const auto recording = script.record(hour(8));
  CHECK(recording->bars.size() == 22);
  // A feed that starts inside a candle has to fetch its marks.
  CHECK(longest_delay(*recording) == (script.start > hour(8) ? 2500 : 0));
  CHECK(pairs_with(*recording, {hour(8)}) == 1);
  REQUIRE(recording->outages.size() == 1);
  CHECK_THAT(recording->outages[0], has("candles go on without its funding rates"));
  CHECK_FALSE(recording->is_in_outage);
  CHECK(script.most_funding_calls_in_five_minutes() < 30);
}

TEST_CASE("missed bars are caught up on while marks and funding both fail", "[usdm]") {
  PerpetualScript script{.start = hour(8) + 30 * one_minute,
                         .end = hour(8) + 33 * one_minute,
                         .settlements = {{hour(8)}},
                         .funding_fails = {0, end_of_time},
                         .marks_fail = {0, end_of_time}};
  const auto recording = script.record(hour(8));
  REQUIRE(recording->bars.size() == 33);
  CHECK(recording->bars[29].age <= 10 * one_second);
  CHECK(recording->bars.back().age == 0);
  CHECK(recording->is_in_outage);
}

TEST_CASE("bars go on while mark candles fail, with the marks that were heard", "[usdm]") {
  const Millis first = hour(3) + 10 * one_minute;
  PerpetualScript script{.start = first - 30 * one_second,
                         .end = first + 6 * one_minute,
                         .silence = {first + 30 * one_second, first + 150 * one_second},
                         .marks_fail = {0, first + 4 * one_minute}};
  const auto recording = script.record(first);
  REQUIRE(recording->bars.size() == 6);
  CHECK(longest_delay(*recording) <= 13 * one_second);
  CHECK(recording->bars[0].contracts[0].mark == Candle{first, 2, 3, 2, 3, 0});
  CHECK_FALSE(recording->bars[1].contracts[0].mark);
  REQUIRE(recording->outages.size() == 1);
  CHECK_THAT(recording->outages[0], has("candles go on without its mark prices"));
  CHECK_FALSE(recording->is_in_outage);
}

TEST_CASE("a moment's failure costs the missed bars neither marks nor funding", "[usdm]") {
  const Millis start = hour(8) + 30 * one_minute;
  PerpetualScript script{.start = start,
                         .end = start + one_minute,
                         .settlements = {{hour(8)}},
                         .funding_fails = {0, start + 2 * one_second},
                         .marks_fail = {0, start + 2 * one_second}};
  const auto recording = script.record(hour(8));
  CHECK(recording->contract(0).marks.size() == 31);
  CHECK(settlements_listed(*recording) == Listed{{hour(8), hour(8)}});
  CHECK(recording->outages.empty());
}

TEST_CASE("one pair whose rates fail does not keep the others from theirs", "[usdm]") {
  PerpetualScript script{.start = hour(8) - 6 * one_second,
                         .end = hour(8) + 4 * one_minute,
                         .settlements = {{hour(8)}},
                         .funding_fails = {0, end_of_time},
                         .failing_symbol = PerpetualScript::symbol(0),
                         .pairs = 3};
  const auto recording = script.record(hour(8));
  CHECK(longest_delay(*recording) == 0);
  for (const int pair : {1, 2})
    CHECK(settlements_listed(*recording, pair) == Listed{{hour(8), hour(8)}});
  CHECK(recording->outages.size() == 1);
  CHECK(recording->is_in_outage);
}

TEST_CASE("no rate is asked for while the venue wants a pause, and bars go on", "[usdm]") {
  PerpetualScript script{.start = hour(8) - 6 * one_second,
                         .end = hour(8) + 5 * one_minute,
                         .settlements = {{hour(8)}},
                         .funding_fails = {0, end_of_time},
                         .failure = {.status = GENERATE(429U, 503U)}};
  script.failure.headers["retry-after"] = "600";
  const auto recording = script.record(hour(8));
  CHECK(script.funding_calls.size() == 1);
  CHECK(longest_delay(*recording) == 0);
  CHECK(recording->is_in_outage);
}

TEST_CASE("a rate that was still owed at a restart comes with the first bar", "[usdm]") {
  const Millis first = hour(8) + 10 * one_minute;
  PerpetualScript script{.start = first + 6 * one_second,
                         .end = first + 2 * one_minute,
                         .settlements = {{hour(0)}, {hour(8)}}};
  const auto recording = script.record(first, {hour(0) + one_second});
  CHECK(settlements_listed(*recording) == Listed{{first, hour(8)}});
}

TEST_CASE("no rate is asked for between the hours, even without a stream of marks", "[usdm]") {
  PerpetualScript script{.start = hour(8) + 10 * one_minute,
                         .end = hour(8) + 25 * one_minute,
                         .silence = GENERATE(TimeSpan{}, TimeSpan{0, end_of_time}),
                         .pairs = 50};
  const auto recording = script.record(script.start);
  CHECK(recording->bars.size() == 15);
  CHECK(script.funding_calls.empty());
}

TEST_CASE("many pairs keep well within the limit on calls for rates", "[usdm]") {
  // These are on time, published late, and missed during an absence.
  const auto [pairs, lag, started] = GENERATE(
      table<int, Millis, Millis>({{50, 20, -6}, {50, 170, -6}, {320, 0, -6}, {320, 0, 300}}));
  CAPTURE(pairs, lag, started);
  const Millis start = hour(8) + started * one_second;
  PerpetualScript script{.start = start,
                         .end = candle_open(start, one_minute) + 9 * one_minute,
                         .settlements = {{hour(8), lag * one_second}},
                         .silence = {hour(8) + one_minute, end_of_time},
                         .pairs = pairs};
  const auto recording = script.record(hour(8));
  CAPTURE(script.funding_calls.size());
  CHECK(script.most_funding_calls_in_five_minutes() <= 300);
  CHECK(pairs_with(*recording, {hour(8)}) == pairs);
  for (const Bar& bar : recording->bars) {
    if (bar.time >= start) CHECK(bar.age <= (lag < 60 ? 3 : 60) * one_second);
  }
  CHECK(recording->outages.empty());
}

TEST_CASE("a venue refuses the other kind of pair, and says how to write its own", "[usdm]") {
  const auto [venue, pair, error] = GENERATE(table<std::string, std::string, std::string>({
      {"binance-usdm", "BTC/USDT", "as BTC/USDT:USDT"},
      {"binance-usdm", "BTCUSDT", "like BTC/USDT:USDT"},
      {"binance-usdm", "BTC/USD:BTC", "inverse"},
      {"binance-usdm", "BTC/USDT:USDT-240329", "dated"},
      {"binance", "BTC/USDT:USDT", "write BTC/USDT, or"},
      {"oanda", "EUR/USD:USD", "write EUR/USD, or"},
  }));
  VenueConfig config = VenueConfig::named(venue);
  config.pairs = {pair};
  config.timeframe = one_minute;
  CHECK_THROWS_WITH(check_venue(config), has(error));
}

TEST_CASE("USD-M has two hosts, and no candles of seconds", "[usdm]") {
  VenueConfig config = VenueConfig::named("binance-usdm");
  config.pairs = {"币安人生/USDT:USDT"};
  config.timeframe = one_minute;
  config.use_host("demo");
  CHECK_NOTHROW(check_venue(config));
  CHECK(config.source() != "binance-usdm");
  CHECK_THROWS_WITH(config.use_host("testnet"), has("demo"));
  config.timeframe = one_second;
  CHECK_THROWS_WITH(check_venue(config), has("no 1s candles"));
}

TEST_CASE("only perpetuals are listed, with any delisting that is announced", "[usdm]") {
  const std::vector<std::string> symbols{"AX", "BX", "CX"};
  const auto listed = binance::usdm::parse_contracts(R"({"symbols":[{"symbol":"ODD"},
      {"symbol":"AX","contractType":"PERPETUAL","status":"TRADING","filters":[],
       "deliveryDate":1704067200000},
      {"symbol":"BX","contractType":"TRADIFI_PERPETUAL","status":"TRADING","filters":[]},
      {"symbol":"CX","contractType":"PERPETUAL","status":"SETTLING","filters":[]}]})",
                                                     symbols)
                          .symbols;
  CHECK((listed.at("AX").trades() && listed.at("AX").delisting_at == 1'704'067'200'000));
  CHECK((!listed.at("BX").is_listed && !listed.at("BX").trades()));
  CHECK((listed.at("CX").is_listed && !listed.at("CX").trades()));
  for (const char* body :
       {R"([{"fundingTime":1,"fundingRate":"NaN"}])", R"({"code":-1})",
        R"([{"fundingTime":9000,"fundingRate":"0"},{"fundingTime":1,"fundingRate":"0"}])"})
    CHECK_THROWS_AS(binance::usdm::parse_funding_rates(body), BadPayload);
}

TEST_CASE("USD-M's recorded market payloads are understood", "[usdm]") {
  const auto folder = outside_data("venues/recorded/binance-usdm/");
  if (!folder) return;
  const std::vector<std::string> symbols{"BTCUSDT"};
  const auto info =
      binance::usdm::parse_contracts(read_file(*folder + "real_2021_exchange_info.json"), symbols);
  const Listing& btc = info.symbols.at("BTCUSDT");
  CHECK(btc.instrument == Instrument{Step::of(0.01), Step::of(0.001), 0.001, 5});
  CHECK((btc.trades() && btc.max_quantity == 1000 && btc.max_stops == 10));
  CHECK((btc.liquidation_fee == 0.012 && btc.delisting_at == 0 && btc.takes_stop(1000, 30'000)));
  CHECK((info.limits.at(0).most == 2400 && info.limits.at(2).header == "x-mbx-order-count-10s"));

  CHECK(binance::usdm::parse_funding_rates(read_file(*folder + "fixture_rest_funding_rate.json")) ==
        std::vector<FundingRate>{{1'698'768'000'000, 0.0001, 34287.54619963},
                                 {1'698'796'800'000, 0.0001, 34651.4}});
  const MarkPrice mark =
      std::get<binance::MarkFrame>(
          binance::parse_frame(read_file(*folder + "fixture_ws_mark_price.json")))
          .mark;
  CHECK((mark.price == 11794.15 && mark.time == 1'562'305'380'000 &&
         mark.next_funding == 1'562'306'400'000));

  std::size_t quotes = 0;
  std::size_t closed = 0;
  const std::string stream = read_file(*folder + "real_2021_combined_stream.jsonl");
  for (const std::string_view line : split(trim(stream), '\n')) {
    const binance::Frame frame = binance::parse_frame(line);
    quotes += std::holds_alternative<binance::QuoteFrame>(frame) ? 1 : 0;
    if (const auto* kline = std::get_if<binance::KlineFrame>(&frame))
      closed += kline->closed ? 1 : 0;
  }
  CHECK(quotes == 613);
  CHECK(closed == 4);
}

}  // namespace lockstep::test
