#include <algorithm>

#include "base/error.hpp"
#include "exchange/data/candle_check.hpp"
#include "exchange/data/candle_csv.hpp"
#include "exchange/data/generated.hpp"
#include "exchange/data/number_style.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"

namespace lockstep::test {
namespace {

std::string with_header(const std::string& rows) {
  return "timestamp,open,high,low,close,volume\n" + rows;
}

}  // namespace

TEST_CASE("a candle file reads the same however it was saved") {
  const std::string content = GENERATE(
      with_header("1704067200000,2,4,1,3.5,9\n1704070800000,3,5,2,4,0"),
      with_header("1704070800,3,5,2,4,0\n1704070800,3,5,2,4,0\n\n,,,,,\n1704067200,2,4,1,3.5,9\n"),
      std::string("\xEF\xBB\xBFTime;Open;High;Low;Close;Volume;\r\n2024-01-01;2;4;1;3.5;9;\r\n"
                  "2024-01-01T02:00:00+01:00;3;5;2;4;0;\r\n"),
      std::string("Prices\r\r\"close\",note,low,high,open,volume,date\r"
                  "\"3.5\",\"a, b\",1,4,2,9,2024-01-01 00:00\r 4 ,,2,5,3,0,2024-01-01 01:00\r"),
      std::string("<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<VOL>\n"
                  "2024.01.01\t00:00:00\t2\t4\t1\t3.5\t9\n2024.01.01\t01:00:00\t3\t5\t2\t4\t0\n"));
  CAPTURE(content);
  const Scratch scratch;
  CHECK(read_candle_csv(scratch.write("a.csv", content)) ==
        std::vector<Candle>{{hour(0), 2, 4, 1, 3.5, 9}, {hour(1), 3, 5, 2, 4, 0}});
}

TEST_CASE("a file's numbers keep to one style, and are never guessed") {
  const auto read = [](const std::vector<std::string>& texts) {
    NumberStyle style;
    std::vector<double> values;
    values.reserve(texts.size());
    for (const std::string& text : texts) values.push_back(style.read(text));
    return values;
  };
  CHECK(read({"7", "16,541.77", "1,234", "1.234"}) == std::vector{7.0, 16541.77, 1234.0, 1.234});
  CHECK(read({"7", "16541,77", "1,234", "1.234"}) == std::vector{7.0, 16541.77, 1.234, 1234.0});
  CHECK(read({"0,125", "1.000.000,5", "1,5E-3"}) == std::vector{0.125, 1000000.5, 0.0015});
  CHECK_THROWS_WITH(read({"7", "1,234"}), has("could be 1.234 or 1234"));
  CHECK_THROWS_WITH(read({"1.234", "2,5"}), has("use one style"));
  CHECK_THROWS_WITH(read({"2,5", "2.5"}), has("use one style"));
  CHECK_THROWS_WITH(read({"1,23,4"}), has("not a number"));
}

TEST_CASE("a broken candle file is refused with its line and the mend") {
  const std::string good = "1704067200,2,4,1,3,9\n";
  const auto [content, message] = GENERATE_COPY(table<std::string, std::string>({
      {with_header(good + "1704070800,2,1,4,3,9"), ":3: high 1 is under low 4; correct or remove"},
      {with_header("1704067200,2,4,1,abc,9"), ":2: close 'abc' is not a number; correct"},
      {with_header("1704067200,nan,4,1,3,9"), ":2: open 'nan' is not a number"},
      {with_header("1704067200,2,4,1,3,"), ":2: volume '' is not a number"},
      {with_header("1704067200,2,4,1,5,9"), ":2: close 5 lies outside"},
      {with_header("1704067200,2,4,0,3,9"), ":2: low 0 is not above 0"},
      {with_header("1704067200,2,4,1,3,-1"), ":2: volume -1 is negative"},
      {with_header("1704067200,2,4,1"), ":2: the row has 4 cells and the header 6"},
      {with_header("1704067200,2,4,1,3,5,9"), ":2: the row has 7 cells"},
      {with_header("01/02/2024,2,4,1,3,9"), ":2: '01/02/2024' is not a time; write it as"},
      {with_header(good + "1704067200,2,4,1,2,9"), ":3: 2024-01-01T00:00:00Z comes twice"},
      {with_header(good + "1704074400,2,4,1,3,9\n1704070800,2,4,1,3,9"), ":4: 2024-01-01T01"},
      {with_header(std::string(70'000, '1')), ":2: the line is longer than"},
      {with_header(""), ":1: there are no candles"},
      {"time,open,high,low\n", ":1: the header lacks a column; name one close"},
      {"time,open,high,low,close,Close\n", ":1: the header has two columns named close"},
      {good, ":1: there is no header"},
      {"", ":1: there is no header"},
      {"\xFF\xFEt", ": is UTF-16"},
  }));
  const Scratch scratch;
  const std::string file = scratch.write("a.csv", content);
  CHECK_THROWS_AS(read_candle_csv(file), InputError);
  CHECK_THROWS_WITH(read_candle_csv(file), has(file + message));
}

TEST_CASE("a gzipped file is read whole, and refused when it is cut short") {
  const Scratch scratch;
  const std::vector<Candle> candles = rough_series(1, "A", 20'000).candles;
  REQUIRE(run_program({scratch.write_candles("a.csv", candles)}, "gzip").status == 0);
  CHECK(read_candle_csv(scratch / "a.csv.gz") == candles);

  const std::string packed = read_file(scratch / "a.csv.gz");
  const std::size_t lost = GENERATE(3, 5000);
  CHECK_THROWS_WITH(
      read_candle_csv(scratch.write("b.csv.gz", packed.substr(0, packed.size() - lost))),
      has("cut short"));
}

TEST_CASE("a file's name tells its pair") {
  CHECK(pair_of_file("data/BTC_USDT-5m.csv.gz") == "BTC/USDT");
  CHECK(pair_of_file("eth_btc-1h.csv") == "ETH/BTC");
  CHECK(pair_of_file("SOL_USDT.csv") == "SOL/USDT");
  CHECK(pair_of_file("XAUUSD-1h.csv.gz") == "XAUUSD");
  CHECK(pair_of_file("my_prices.csv") == "my_prices");
}

TEST_CASE("files must share a timeframe and a wallet") {
  const Scratch scratch;
  const auto file = [&](const std::string& name, Millis hours) {
    return scratch.write_candles(name, {{hour(0), 1, 1, 1, 1}, {hour(hours), 1, 1, 1, 1}});
  };
  const auto load_with = [&](const std::string& second) {
    return load_dataset(std::vector<std::filesystem::path>{file("A_USD-1h.csv", 1), second});
  };
  CHECK(load_with(file("B_USD-1h.csv", 1)).timeframe == millis_per_hour);
  CHECK_THROWS_WITH(load_with(file("B_USD-4h.csv", 4)), has("one timeframe"));
  CHECK_THROWS_WITH(load_with(file("B_EUR-1h.csv", 1)), has("one quote currency"));
  CHECK_THROWS_WITH(load_with(file("A_USD.csv", 1)), has("given twice"));
}

TEST_CASE("the timeframe is found in thin markets and across summer time") {
  const auto hours_of = [](const std::vector<Millis>& opens) {
    std::vector<Candle> candles;
    candles.reserve(opens.size());
    for (const Millis open : opens) candles.push_back({hour(open), 1, 1, 1, 1});
    const Scratch scratch;
    const std::filesystem::path file = scratch.write_candles("a.csv", candles);
    return load_dataset({&file, 1}).timeframe / millis_per_hour;
  };
  CHECK(hours_of({0, 3, 6, 7, 10}) == 1);
  CHECK(hours_of({0, 24, 48, 71, 95}) == 24);
}

TEST_CASE("gaps are filled flat at the previous close") {
  Dataset data{{{"A", {{hour(0), 1, 3, 1, 2, 5}, {hour(3), 4, 4, 4, 4, 5}}}}, millis_per_hour};
  fill_gaps(data);
  REQUIRE(data.series[0].candles.size() == 4);
  CHECK(data.series[0].candles[2] == Candle{hour(2), 2, 2, 2, 2, 0});
}

TEST_CASE("a generated market is sound, and depends on its seed alone") {
  const auto candles = [](unsigned seed) {
    return generate_market(seed, 20'000).series[0].candles;
  };
  CHECK(candles(7) == candles(7));
  CHECK(candles(7) != candles(8));
  CHECK(std::ranges::none_of(candles(7),
                             [](const Candle& one) { return candle_fault(one).has_value(); }));
}

}  // namespace lockstep::test
