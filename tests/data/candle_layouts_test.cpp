// Files as vendors and spreadsheets lay them out, and rows that are not quite candles.
#include "base/time/time.hpp"
#include "data/dataset.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/text/number_style.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

Dataset laid_out(const std::string& content, const ReadRules& rules = {}) {
  const Scratch scratch;
  const std::filesystem::path file = scratch.write("ABC_USD.csv", content);
  return load_dataset({&file, 1}, {.rules = rules});
}

std::vector<Candle> candles_laid_out(const std::string& content, const ReadRules& rules = {}) {
  return laid_out(content, rules).series.front().candles;
}

std::vector<Candle> two_plain_hours() {
  return {{hour(0), 2, 4, 1, 3.5, 1100}, {hour(1), 3, 5, 2, 4, 0}};
}

/// A CSV of fifty hourly candles between 10 and 12, with `row` in the middle.
std::string quiet_hours_round(const std::string& row) {
  std::string text = "time,open,high,low,close,volume\n";
  for (Millis at = 0; at < 50; ++at)
    text += fmt::format("{},{}\n", hour(at), at == 25 ? row : "11,12,10,11,5");
  return text;
}

}  // namespace

TEST_CASE("vendors' and spreadsheets' layouts give the plain file's candles") {
  const std::string header = "date,open,high,low,close,volume\n";
  const std::string first = "2024-01-01T00:00Z,2,4,1,3.5,";
  const std::string second = "\n2024-01-01T01:00Z,3,5,2,4,";
  const std::string named = R"({"t":1704067200,"o":2,"h":4,"l":1,"c":3.5,"v":1100})";
  const std::string next = R"({"t":1704070800,"o":3,"h":5,"l":2,"c":4,"v":0})";
  const std::string content = GENERATE_COPY(values<std::string>({
      header + first + "1.1K" + second + "-",
      header + first + "0.0011M" + second + "—",
      header + first + "1100" + second + "--\nTotal,5,9,3,7.5,1100\n",
      header + first + "1100" + second + "n/a\nGrand total,,,,,1100\n",
      header + first + "1100" + second + "0\nSumme,8,9,8,7.5,1100\n",
      header + "45292,2,4,1,3.5,1100\n45292.0417,3,5,2,4,0",
      "date;time;open;high;low;close;vol\n45292;0;2;4;1;3,5;1,1k\n45292;0,04166667;3;5;2;4;0",
      "date,time,open,high,low,close,vol\n45292,00:00,2,4,1,3.5,1100\n45292,01:00,3,5,2,4,0",
      "Date,Price,Open,High,Low,Vol.\n2024-01-01 00:00,3.5,2,4,1,1100\n2024-01-01 01:00,4,3,5,2,0",
      "ts_event,open,high,low,close,VolumeUSD,VolumeABC\n" + first + "7,1100" + second + "0,0",
      R"({"status":"ok","meta":{"high":9,"low":1},"data":{"candles":[)" + next + "," + named +
          "]}}",
      named + "\n" + next + "\n",
      R"({"error":[],"rows":[[1704067200,2,4,1,3.5,1100],[1704070800,3,5,2,4,0]],"last":7})",
      R"({"columns":["open","close","high","low","volume","begin"],
          "data":[[2,3.5,4,1,1100,1704067200],[3,4,5,2,0,1704070800]]})",
      R"({"2024-01-01T00:00Z":{"open":2,"high":4,"low":1,"close":3.5,"volume":1100},
          "2024-01-01T01:00Z":{"open":3,"high":5,"low":2,"close":4,"volume":0}})",
  }));
  CAPTURE(content);
  CHECK(candles_laid_out(content) == two_plain_hours());
}

TEST_CASE("a layout that cannot be told is refused with the flag that reads it") {
  const auto [content, layout] = GENERATE(table<std::string, std::string>({
      {"Datum,Schluss,Hoch,Tief,Anfang,Menge\n1704067200,3.5,4,1,2,1100\n1704070800,4,5,2,3,0",
       "time=datum, open=Anfang,high=Hoch,low=Tief,close=Schluss,volume=Menge"},
      {"Datum,Schluss,Hoch,Tief,Anfang,Menge\n1704067200,3.5,4,1,2,1100\n1704070800,4,5,2,3,0",
       "time,close,high,low,open,volume"},
      {"when,open,high,low,settle,lots\n1704067200,2,4,1,3.5,1100\n1704070800,3,5,2,4,0",
       "time=when,close=settle,volume=6"},
      {"[[1704067200000,2,3.5,4,1,1100],[1704070800000,3,4,5,2,0]]", "time,open,close,high,low"},
      {"ABC,1704067200,2,4,1,3.5,1100\nABC,1704070800,3,5,2,4,0",
       "-,time,open,high,low,close,volume"},
  }));
  CAPTURE(content);
  CHECK_THROWS_WITH(laid_out(content), has("--layout") && !has("--skip-bad-rows"));
  CHECK(candles_laid_out(content, {.layout = FileLayout(layout)}) == two_plain_hours());
}

TEST_CASE("a wrong layout, or JSON that is no one list of candles, is refused by its cause") {
  const std::string plain = quiet_hours_round("11,12,10,11,5");
  CHECK_THROWS_WITH(laid_out(plain, {.layout = FileLayout("volume=lots")}), has("'lots'"));
  CHECK_THROWS_WITH(laid_out(plain, {.layout = FileLayout("volume=9")}), has("there are 6"));
  CHECK_THROWS_WITH(FileLayout("clse=Price"), has("did you mean 'close'"));
  CHECK_THROWS_WITH(FileLayout("close=1,close=2"), has("twice"));
  CHECK_THROWS_WITH(laid_out(R"({"pairs":["A/B"],"fee":0.1})"), has("JSON has no rows"));
  CHECK_THROWS_WITH(laid_out(R"({"A":[[1704067200,2,4,1,3]],"B":[[1704070800,2,4,1,3]]})"),
                    has("a second list"));
}

TEST_CASE("a volume's suffix gives the number that is written out") {
  NumberStyle style;
  CHECK(style.read_volume("105.76K") == 105'760);
  CHECK(style.read_volume("8.2M") == 8'200'000);
  CHECK(style.read_volume("1,250.5 B") == 1'250'500'000'000);
  CHECK_THROWS_WITH(style.read_volume("1.2X"), has("not a number"));
}

TEST_CASE("a negative number is read as accountants and typesetters write it") {
  const std::string text =
      GENERATE("-120,000.5", "\u2212120000.5", "(120,000.50)", "120.000,5-", "-$120000.5");
  CHECK(NumberStyle().read(text) == -120'000.5);
  CHECK_THROWS_WITH(NumberStyle().read("(-5)"), has("not a number"));
}

TEST_CASE("a year of two digits is placed by how the dates run") {
  const auto first_of = [](const std::vector<std::string>& dates, const ReadRules& rules = {}) {
    std::string text = "date,open,high,low,close\n";
    for (const std::string& date : dates) text += date + ",2,4,1,3\n";
    return format_time(candles_laid_out(text, rules).front().time).substr(0, 10);
  };
  CHECK(first_of({"12-06-15", "13-06-15", "14-06-15"}) == "2015-06-12");
  CHECK(first_of({"15-06-12", "15-06-13", "15-06-14"}) == "2015-06-12");
  CHECK(first_of({"20-11-01", "20-12-01", "21-01-01", "21-02-01"}) == "2020-11-01");
  CHECK(first_of({"12/30/99", "12/31/99", "01/03/00"}) == "1999-12-30");
  CHECK(first_of({"Dec 30 99", "Jan 3 00"}) == "1999-12-30");
  CHECK_THROWS_WITH(first_of({"Jan 2024", "Feb 2024"}), has("not a time") && has("--layout"));
  CHECK(first_of({"12/31/69", "01/02/70", "01/05/70"}) == "1970-01-02");
  CHECK_THROWS_WITH(first_of({"15/06/12", "15/06/13", "15/06/14"}), has("dmy, mdy or ymd"));
  CHECK(first_of({"15/06/12", "15/06/13"}, {.date_order = DateOrder::ymd}) == "2015-06-12");
}

TEST_CASE("rows before 1970 are passed over with their date") {
  const Dataset read = laid_out(
      "date,open,high,low,close,volume\n1962-01-02,0,4,1,3,9\n1969-12-31,2,4,1,3,9\n"
      "1970-01-01,2,4,1,3,9\n1970-01-02,2,4,1,3,9\n");
  CHECK(read.series.front().candles.size() == 2);
  REQUIRE(read.warnings.size() == 1);
  CHECK_THAT(read.warnings.front(), has("2 rows from 1962-01-02"));
}

TEST_CASE("a price outside the range is rounding, an auction or a fault") {
  const Dataset rounded = laid_out(quiet_hours_round("11,11.299999999999999,10,11.3,5"));
  CHECK(rounded.series.front().candles[25].close == 11.3);
  CHECK(rounded.warnings.empty());

  const std::string auction = quiet_hours_round("11.6,11.5,10.5,11,5");
  CHECK_THROWS_WITH(laid_out(auction), has(":27: open 11.6") && has("--widen-range"));
  const Dataset widened = laid_out(auction, {.widen_range = true});
  CHECK(widened.series.front().candles[25] == Candle{hour(25), 11.6, 11.6, 10.5, 11, 5});
  CHECK(widened.warnings.size() == 1);
  CHECK_THROWS_WITH(laid_out(quiet_hours_round("116,11.5,10.5,11,5"), {.widen_range = true}),
                    has("open 116 lies outside"));
}

TEST_CASE("skipping is advised only where it drops little, and no extreme") {
  const auto skipping = has("--skip-bad-rows");
  CHECK_THROWS_WITH(laid_out(quiet_hours_round("11,11.5,10.5,11,many")), skipping);
  const std::string crash = quiet_hours_round("11,11.5,4,11,many");
  CHECK_THROWS_WITH(laid_out(crash), has(":27: volume") && !skipping);
  CHECK_THAT(laid_out(crash, {.skip_bad_rows = true}).warnings.at(0), has("most extreme"));

  std::string many = quiet_hours_round("11,12,10,11,5");
  for (Millis at = 50; at < 60; ++at) many += fmt::format("{},11,11,11,11,many\n", hour(at));
  CHECK_THROWS_WITH(laid_out(many), has("10 of 60 rows") && !skipping);

  const bool skips = GENERATE(false, true);
  CHECK_THROWS_WITH(laid_out(quiet_hours_round("11,12,-3,-2,5"), {.skip_bad_rows = skips}),
                    has("negative prices are not supported") && !skipping);
}

TEST_CASE("adjusted closes are used on request, and warned of where they part") {
  const std::string header = "Date,Open,High,Low,Close,Adj Close,Volume\n";
  const std::string split = header + "2024-01-01,80,120,60,100,25,7\n2024-01-02,24,28,20,26,26,9\n";
  CHECK_THAT(laid_out(split).warnings.at(0), has("Adj Close") && has("--adjusted"));
  const Dataset adjusted = laid_out(split, {.adjusted = true});
  CHECK(adjusted.series.front().candles ==
        std::vector<Candle>{{hour(0), 20, 30, 15, 25, 7}, {hour(24), 24, 28, 20, 26, 9}});
  CHECK(adjusted.warnings.empty());
  CHECK(laid_out(header + "2024-01-01,2,4,1,3,1.5,7\n2024-01-02,2,4,1,4,2,9\n").warnings.empty());
  CHECK_THAT(laid_out(quiet_hours_round("11,12,10,11,5"), {.adjusted = true}).warnings.at(0),
             has("no adjusted close"));
}

TEST_CASE("quote currencies with a digit or a prefix, and bases in any script, are told") {
  const auto [name, pair] = GENERATE(table<std::string, std::string>({
      {"ETHFDUSD-5m.csv", "ETH/FDUSD"},
      {"ETHUSD1-5m-2025-06.zip", "ETH/USD1"},
      {"ETHUSD1-5m.csv", "ETH/USD1"},
      {"ETH_USD1.csv", "ETH/USD1"},
      {"USD1USDT-5m.csv", "USD1/USDT"},
      {"EURUSD1.csv", "EUR/USD"},
      {"SPYUSD-1h.csv", "SPY/USD"},
      {"HAPPYUSD_1440.csv", "HAPPY/USD"},
      {"XBTPYUSD_1440.csv", "XBT/PYUSD"},
      {"小狗USDT-5m-2025-06.csv", "小狗/USDT"},
  }));
  CHECK(pair_of_file(name) == pair);
}

TEST_CASE("a mistyped year is not filled with candles") {
  const Millis typo = hour(20 * 366 * 24);
  Dataset data{{{"A", {{hour(0), 1, 1, 1, 1}, {hour(1), 1, 1, 1, 1}, {typo, 1, 1, 1, 1}}}},
               millis_per_minute};
  CHECK_THROWS_WITH(fill_gaps(data), has("the limit is 1000000") && has(format_time(typo)));
}

}  // namespace lockstep::test
