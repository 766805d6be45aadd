#include <algorithm>
#include <random>

#include "base/error.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/candle_file.hpp"
#include "data/formats/rows/candle_check.hpp"
#include "data/formats/text/number_style.hpp"
#include "data/generated.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"

namespace lockstep::test {
namespace {

std::string with_header(const std::string& rows) {
  return "timestamp,open,high,low,close,volume\n" + rows;
}

std::vector<Candle> candles_in(const std::string& file, const ReadRules& rules = {},
                               std::string* said = nullptr) {
  Reading reading{file, rules};
  std::vector<Candle> candles = read_candle_file(file, reading);
  if (said != nullptr) *said = join(describe_notes(reading.notes), "\n");
  return candles;
}

std::vector<std::string> opens_in(const std::string& rows, const ReadRules& rules = {}) {
  const Scratch scratch;
  std::vector<std::string> opens;
  for (const Candle& candle : candles_in(scratch.write("a.csv", with_header(rows)), rules))
    opens.push_back(format_time(candle.time));
  return opens;
}

std::string utf16(std::string_view ascii, bool is_little, std::string mark) {
  for (const char letter : ascii)
    mark += is_little ? std::string{letter, '\0'} : std::string{'\0', letter};
  return mark;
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
                  "2024.01.01\t00:00:00\t2\t4\t1\t3.5\t9\n2024.01.01\t01:00:00\t3\t5\t2\t4\t0\n"),
      with_header("1/1/2024\u00A012:00\u202FAM,2,4,1,3.5,9\n1704070800,3,5,2,4,NaN"),
      with_header("202401010000,2,4,1,3.5,9\n202401010100,3,5,2,4,0"),
      with_header("2024010100,2,4,1,3.5,9\n2024010101,3,5,2,4,0"),
      std::string(
          "date,time,open,high,low,close,vol\n20240101,0,2,4,1,3.5,9\n20240101,0100,3,5,2,4,0"),
      std::string("2024.01.01,00:00,2,4,1,3.5,9\n2024.01.01,01:00,3,5,2,4,0\n"),
      std::string(
          "1704067200000000,2,4,1,3.5,9,1,2,3,4,5,0\n1704070800000,3,5,2,4,0,1,2,3,4,5,0\n"),
      std::string("20231231 190000;2;4;1;3.5;9\n20231231 200000;3;5;2;4;0\n"),
      std::string("sep=;\nDate;Open;High;Low;Close;Volume\n01.01.2024;2,000;4;1;3,5;9\n1/1/2024 "
                  "1:00 AM;3;5;2;4;0\n"),
      std::string(
          "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\n"
          "2024.01.01\t00:00:00\t2\t4\t1\t3.5\t9\t0\n2024.01.01\t01:00:00\t3\t5\t2\t4\t0\t0\n"),
      std::string(
          "date,symbol,open,high,low,close,volume,Volume BTC\nUTC,text,USD,USD,USD,USD,USD,BTC\n"
          "2024-01-01 01-AM,BTCUSD,3,5,2,4,0,0\n2024-01-01 12-AM,BTCUSD,2,4,1,3.5,31.5,9\n"),
      std::string("Price,Close,High,Low,Open,Volume\nTicker,X,X,X,X,X\nDatetime,,,,,\n"
                  "2024-01-01 00:00:00+00:00,3.5,4,1,2,9\n2024-01-01 01:00:00+00:00,4,5,2,3,0\n"),
      std::string("Time (EET),Open,High,Low,Close,Volume,Note\n2024.01.01 "
                  "02:00:00,$2,$4,$1,$3.50,9,\"a\n\"\"b\"\",\"\n"
                  "2024.01.01 03:00:00,3,5,2,4,0,5\" disk\n"),
      std::string("[[1704067200000, 2, 4, 1, 3.5, 9.0],\n [1704070800000, \"3\", \"5\", \"2\", "
                  "\"4\", \"0\"]]"),
      std::string(R"([{"date":"2024-01-01","open":2,"high":4,"low":1,"close":3.5,"volume":9},
                      {"volume":0,"close":4,"low":2,"high":5,"open":3,"date":1704070800}])"),
      utf16(with_header("1704067200,2,4,1,3.5,9\r\n1704070800,3,5,2,4,0\r\n"), true, "\xFF\xFE"),
      utf16(with_header("1704067200,2,4,1,3.5,9\n1704070800,3,5,2,4,0"), false, "\xFE\xFF"),
      utf16(with_header("1704067200,2,4,1,3.5,9\n1704070800,3,5,2,4,0"), true, ""));
  CAPTURE(content);
  const Scratch scratch;
  CHECK(candles_in(scratch.write("a.csv", content)) ==
        std::vector<Candle>{{hour(0), 2, 4, 1, 3.5, 9}, {hour(1), 3, 5, 2, 4, 0}});
}

TEST_CASE("a UTF-16 character is read whole where one piece of the file ends inside it") {
  const bool is_little = GENERATE(true, false);
  const std::string chart = is_little ? "\x3D\xD8\xC8\xDC" : "\xD8\x3D\xDC\xC8";
  // After a mark of two bytes, these characters of four straddle every multiple of four.
  std::string saved = is_little ? "\xFF\xFE" : "\xFE\xFF";
  std::string expected;
  for (int count = 0; count < 100'000; ++count) {
    saved += chart;
    expected += "\U0001F4C8";
  }
  TextSource text(bytes_in_memory(saved), "a.csv");
  while (text.read_more()) {
  }
  const bool is_same = text.ahead() == expected;
  CHECK(is_same);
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
  CHECK(read({"1 234,5", "1\u00A0000", "2'000,25"}) == std::vector{1234.5, 1000.0, 2000.25});
  CHECK_THROWS_WITH(read({"7", "1,234"}), has("could be 1.234 or 1234"));
  CHECK_THROWS_WITH(read({"1.234", "2,5"}), has("as the rest do"));
  CHECK_THROWS_WITH(read({"2,5", "2.5"}), has("as the rest do"));
  CHECK_THROWS_WITH(read({"1,23,4"}), has("not a number"));
}

TEST_CASE("a number is the double that strtod makes of it") {
  std::mt19937_64 random(1);
  NumberStyle style(DecimalMark::point);
  std::size_t wrong = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = std::to_string(random() >> (random() % 60));
    text.insert(random() % text.size(), ".");
    if (style.read(text) != std::strtod(text.c_str(), nullptr)) ++wrong;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a broken candle file is refused with its line and the mend") {
  const std::string good = "1704067200,2,4,1,3,9\n";
  const auto [content, message] = GENERATE_COPY(table<std::string, std::string>({
      {with_header(good + "1704070800,2,1,4,3,9"), ":3: high 1 is under low 4; correct or remove"},
      {with_header("1704067200,2,4,1,abc,9"), ":2: close 'abc' is not a number; correct"},
      {with_header("1704067200,nan,4,1,3,9"), ":2: open 'nan' is not a number"},
      {with_header("1704067200,2,4,1,3,x"), ":2: volume 'x' is not a number"},
      {with_header("1704067200,2,4,1,5,9"), ":2: close 5 lies outside"},
      {with_header("1704067200,2,4,0,3,9"), ":2: low 0 is not above 0"},
      {with_header("1704067200,2,4,1,3,-1"), ":2: volume -1 is negative"},
      {with_header("1704067200,2,4,1"), ":2: the row has 4 cells and the header 6"},
      {with_header("1704067200,2,4,1,3,5,9"), ":2: the row has 7 cells"},
      {with_header("01/02/2024,2,4,1,3,9"), ":2: the date may have its day or its month first"},
      {with_header("01/02/2024,2,4,1,3,9\n13/02/2024,2,4,1,3,9\n02/14/2024,2,4,1,3,9"),
       ":4: the date has its month first"},
      {with_header("1.70407E+12,2,4,1,3,9"), ":2: '1.70407E+12' is not a time"},
      {with_header(good + "1704067200,2,4,1,2,9"), ": 2024-01-01T00:00:00Z comes twice"},
      {with_header(good + "1704070800,\"2,4,1,3,9\n" + good),
       ":3: a quote is opened and never closed"},
      {with_header(good + "time,close,high,low,open,volume\n" + good), ":3: a second header"},
      {"time;open;high;low;close\n1704067200;1,200;1,400;1,100;1,300",
       ":2: '1,200' could be 1.2 or 1200; give --decimal"},
      {"time,symbol,open,high,low,close\n1704067200,A,2,4,1,3\n1704070800,B,2,4,1,3",
       ":3: has candles of 'B'"},
      {"Datum,Schluss,Hoch,Tief,Start,Menge\n" + good, ":1: the header does not name open"},
      {"[[1704067200,2,4,1,3,9],[1704070800,2", ": row 2: the JSON is cut short"},
      {"[[1704067200,2,4,1,3,NaN]]",
       ": row 1: the JSON is cut short or damaged at byte 22; remove any NaN"},
      {"[[1704067200,2,4,1,null,9]]", ": row 1: close '' is not a number"},
      {std::string(100'000, '['), ": row 1: a row holds a list"},
      {"[[\"" + std::string(100'000, 'a'), ": a row is longer than"},
      {with_header(std::string(70'000, '1')), ":2: the line is longer than"},
      {with_header(""), ": there are no candles"},
      {"time,open,high,low\n", ":1: the header lacks a column; name one close"},
      {"time,open,high,low,close,Close\n", ":1: the header has two columns named close"},
      {"", ":1: there is no header"},
      {"\xFF\xFEt", ": the UTF-16 is cut short"},
      {"\xFF\xFE\xC8\xDC\xC8\xDC", ": is damaged UTF-16"},
      {std::string("t\0\0\0", 4), ": is not text in UTF-8 or UTF-16"},
  }));
  const Scratch scratch;
  const std::string file = scratch.write("a.csv", content);
  CHECK_THROWS_AS(candles_in(file), InputError);
  CHECK_THROWS_WITH(candles_in(file), has(file + message));
}

TEST_CASE("a gzipped file is read whole, and refused when it is cut short") {
  const Scratch scratch;
  const std::vector<Candle> candles = rough_series(1, "A", 20'000).candles;
  REQUIRE(run_program({scratch.write_candles("a.csv", candles)}, "gzip").status == 0);
  CHECK(candles_in(scratch / "a.csv.gz") == candles);

  const std::string packed = read_file(scratch / "a.csv.gz");
  const std::size_t lost = GENERATE(3, 5000);
  CHECK_THROWS_WITH(candles_in(scratch.write("b.csv.gz", packed.substr(0, packed.size() - lost))),
                    has("cut short"));
}

TEST_CASE("a file that unpacks far more than candles can is refused") {
  const Scratch scratch;
  const std::string file = scratch.write("a.csv", with_header(std::string(40 << 20, '\n')));
  REQUIRE(run_program({"-1", file}, "gzip").status == 0);
  CHECK_THROWS_WITH(candles_in(file + ".gz"), has("more than 200 times its size"));
}

TEST_CASE("what is passed over or assumed is said") {
  const Scratch scratch;
  const std::string file = scratch.write(
      "a.csv", with_header("2024-01-01 02:00,2,4,1,3,9\n2024-01-01 00:00,2,4,1,3,9\n2024-01-01 "
                           "01:00,null,null,null,null,null\n"
                           "2024-01-01 03:00,2,1,4,3,9\n2024-01-01 02:00,2,4,1,4,9\n2024-01-01 "
                           "00:00,2,4,1,3,9\nEnd of report\n"));
  const auto [duplicates, close] =
      GENERATE(table<Duplicates, double>({{Duplicates::first, 3}, {Duplicates::last, 4}}));
  std::string said;
  CHECK(candles_in(file, {.duplicates = duplicates, .skip_bad_rows = true}, &said) ==
        std::vector<Candle>{{hour(0), 2, 4, 1, 3, 9}, {hour(2), 2, 4, 1, close, 9}});
  for (const char* part :
       {"1 row with no prices (row 4)", "1 row with a fault (row 5: high 1 is under low 4)",
        "1 row of words (row 8", "read as UTC", "sorted by time", "1 repeat", "dropped 1"}) {
    CHECK_THAT(said, has(part));
  }
}

TEST_CASE("rows in any order are sorted") {
  const std::vector<Candle> candles = rough_series(2, "A", 500).candles;
  std::vector<Candle> shuffled = candles;
  std::ranges::shuffle(shuffled, std::mt19937(GENERATE(1, 2, 3)));
  const Scratch scratch;
  CHECK(candles_in(scratch.write_candles("a.csv", shuffled)) == candles);
}

TEST_CASE("any row, or a flag, settles the order of day and month") {
  using Opens = std::vector<std::string>;
  const std::string doubtful = "01/02/2024,2,4,1,3,9\n";
  CHECK(opens_in(doubtful + "13/02/2024,2,4,1,3,9") ==
        Opens{"2024-02-01T00:00:00Z", "2024-02-13T00:00:00Z"});
  CHECK(opens_in(doubtful + "01/13/2024,2,4,1,3,9") ==
        Opens{"2024-01-02T00:00:00Z", "2024-01-13T00:00:00Z"});
  CHECK(opens_in(doubtful, {.date_order = DateOrder::mdy}) == Opens{"2024-01-02T00:00:00Z"});
  CHECK(opens_in(doubtful, {.date_order = DateOrder::dmy}) == Opens{"2024-02-01T00:00:00Z"});
  CHECK_THROWS_WITH(opens_in("13/02/2024,2,4,1,3,9", {.date_order = DateOrder::mdy}),
                    has("against --date-order"));
}

TEST_CASE("a broker's clock is followed through summer time") {
  using Opens = std::vector<std::string>;
  // The expected times come from `date -u -d 'TZ="Europe/Athens" 2024-07-01 12:00'`, and so on.
  const ReadRules athens{.zone = TimeZone("Europe/Athens")};
  CHECK(opens_in(
            "2024-01-15 12:00,2,4,1,3,9\n2024-07-01 12:00,2,4,1,3,9\n2024-08-01T12:00Z,2,4,1,3,9",
            athens) ==
        Opens{"2024-01-15T10:00:00Z", "2024-07-01T09:00:00Z", "2024-08-01T12:00:00Z"});
  std::vector<std::string> rows{"2024-10-27 02:00,2,4,1,3,1", "2024-10-27 03:00,2,4,1,3,2",
                                "2024-10-27 03:00,2,4,1,3,3", "2024-10-27 04:00,2,4,1,3,4"};
  if (GENERATE(false, true)) std::ranges::reverse(rows);
  CHECK(opens_in(join(rows, "\n"), athens) == Opens{"2024-10-26T23:00:00Z", "2024-10-27T00:00:00Z",
                                                    "2024-10-27T01:00:00Z",
                                                    "2024-10-27T02:00:00Z"});
  CHECK_THROWS_WITH(opens_in("2024-03-31 03:30,2,4,1,3,9", athens),
                    has("does not exist in Europe/Athens"));
  // New York is on summer time by then, and Athens is not.
  CHECK(opens_in("2024-03-20 00:00,2,4,1,3,9", {.zone = TimeZone("America/New_York+7")}) ==
        Opens{"2024-03-19T21:00:00Z"});
  CHECK(opens_in("2024-03-20 00:00,2,4,1,3,9", {.zone = TimeZone("UTC+5:30")}) ==
        Opens{"2024-03-19T18:30:00Z"});
  CHECK_THROWS_WITH(TimeZone("Mars/Olympus"), has("not a time zone"));
}

TEST_CASE("a file's name tells its pair and its timeframe") {
  const auto [name, pair, timeframe] = GENERATE(table<std::string, std::string, std::string>({
      {"data/BTC_USDT-5m.csv.gz", "BTC/USDT", "5m"},
      {"eth_btc-1h.csv", "ETH/BTC", "1h"},
      {"STETH_IDR-1h.json", "STETH/IDR", "1h"},
      {"BTC_FDUSD-1h.json", "BTC/FDUSD", "1h"},
      {"SOL_USDT.csv", "SOL/USDT", ""},
      {"XRP_USDT_USDT-1h-futures.json.gz", "XRP/USDT:USDT", "1h"},
      {"XAUUSD-1h.csv.gz", "XAU/USD", "1h"},
      {"OPUSDT-1m-2024-01.zip", "OP/USDT", "1m"},
      {"BTCFDUSD-1d-2024-01-31.zip", "BTC/FDUSD", "1d"},
      {"DOTUSD_1440.csv", "DOT/USD", "1d"},
      {"USDTUSD_60.csv", "USDT/USD", "1h"},
      {"EURUSD240.csv", "EUR/USD", "4h"},
      {"GBPJPYm_M15_202401020000_202406282345.csv", "GBP/JPY", "15m"},
      {"BINANCE_ETHUSDT, 1D.csv", "ETH/USDT", "1d"},
      {"BTC-USD.csv", "BTC/USD", ""},
      {"USA30.IDXUSD_Candlestick_1_Hour_BID_01.01.2024-31.01.2024.csv", "USA30/USD", ""},
      {"BATS_AAPL, 60.csv", "BATS_AAPL, 60", ""},
      {"AAPL_2023.csv", "AAPL_2023", ""},
      {"SHIBUSD-1h.csv", "SHIB/USD", "1h"},
      {"OPBUSD-1h-2023-01.zip", "OP/BUSD", "1h"},
      {"SPY.csv", "SPY", ""},
      {"my_prices.csv", "my_prices", ""},
  }));
  CHECK(pair_of_file(name) == pair);
  CHECK(timeframe_in_name(name) == parse_duration(timeframe));
}

TEST_CASE("files must share a timeframe") {
  const Scratch scratch;
  const auto file = [&](const std::string& name, Millis hours) {
    return scratch.write_candles(name, {{hour(0), 1, 1, 1, 1}, {hour(hours), 1, 1, 1, 1}});
  };
  const auto load_with = [&](const std::string& second) {
    return load_dataset(std::vector<std::filesystem::path>{file("A_USD-1h.csv", 1), second});
  };
  CHECK(load_with(file("B_USD-1h.csv", 1)).timeframe == millis_per_hour);
  CHECK_THROWS_WITH(load_with(file("B_USD-4h.csv", 4)), has("one timeframe"));

  CHECK(load_with(file("A_USD.csv", 1)).series.size() == 1);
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
  std::vector<Millis> two_hours(100);
  std::ranges::generate(two_hours, [at = 0]() mutable { return at += at == 50 ? 1 : 2; });
  CHECK(hours_of(two_hours) == 2);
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
