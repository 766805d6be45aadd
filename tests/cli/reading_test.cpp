// Tests what a strategy sees of close times, dates and columns, and that a result records how its
// files were read.
#include "base/json.hpp"
#include "base/time/time.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr const char* onlooker = R"(#include "strategy/strategy.hpp"
using namespace lockstep;
struct Onlooker {
  static constexpr const char* name = "onlooker";
  static constexpr auto columns = column_names("score");
  static constexpr auto traces = trace_names("score", "hours");
  double warmup() const { return 0; }
  void on_candle(const Context& candle, const Position<double>&, Orders<double>& orders) {
    orders.trace(traces["score"], candle.column(columns["score"]));
    orders.trace(traces["hours"], double(candle.close_time() - candle.time) / millis_per_hour);
  }
};
LOCKSTEP_STRATEGY(Onlooker);
)";

std::string flat_candles_at(const Words& times) {
  std::string text = "time,open,high,low,close,volume\n";
  for (const std::string& time : times) text += time + ",5,5,5,5,1\n";
  return text;
}

}  // namespace

TEST_CASE("no candle sees a value from after its real close") {
  const Author author;
  author.folder.write("onlooker.hpp", onlooker);
  // Returns the trace `name` of a backtest whose column has the values 1, 2, 3... at `stamps`.
  const auto traced = [&](const char* name, const Words& stamps, const Words& flags) {
    std::string text = "time,score\n";
    for (std::size_t row = 0; row < stamps.size(); ++row)
      text += fmt::format("{},{}\n", stamps[row], row + 1);
    author.folder.write("scores.csv", text);
    author.json(Words{"backtest", "--strategy", "onlooker.hpp", "--columns", "scores.csv",
                      "--traces", "seen.csv"} +
                flags);
    Words seen;
    for (const CsvRow& row : read_csv(author.folder / "seen.csv")) seen.push_back(row.at(name));
    return seen;
  };
  const auto file_of = [&](const Words& times) {
    return Words{"--data", author.folder.write("A_USD.csv", flat_candles_at(times))};
  };

  const Words months{"2023-02-01", "2023-03-01", "2023-04-01"};
  CHECK(traced("score", months, file_of(months)) == Words{"1", "2", "3"});
  CHECK(traced("hours", months, file_of(months)) == Words{"672", "744", "744"});

  const Words local{"2024-01-08 10:00", "2024-01-08 11:00", "2024-01-08 12:00"};
  CHECK(traced("score", local, file_of(local) + Words{"--timezone", "America/New_York"}) ==
        Words{"1", "2", "3"});

  // Seoul's days end at 15:00 in UTC.
  const Words seoul{"2024-01-08 00:00+09:00", "2024-01-09 00:00+09:00", "2024-01-10 00:00+09:00"};
  CHECK(traced("score", seoul, file_of(seoul)) == Words{"1", "2", "3"});
  CHECK(traced("score", {"2024-01-08T14:59Z", "2024-01-08T15:01Z"}, file_of(seoul)) ==
        Words{"1", "2", "2"});
  CHECK_THAT(author.run({"data", "import", "A_USD.csv", "--store", "store"}).err,
             has("end 9h before"));
  CHECK(traced("score", seoul, {"--pairs", "A/USD", "--store", "store"}) == Words{"1", "2", "3"});

  author.folder.write("slip.csv", "time,pair,score\n2024-01-08,A/USD,1\n2024-01-09,A-USD,2\n");
  CHECK_THAT(author
                 .run({"backtest", "--strategy", "onlooker.hpp", "--data", "A_USD.csv", "--columns",
                       "slip.csv"})
                 .err,
             has("'A-USD' are not used"));
}

TEST_CASE("daily candles of two exchanges trade together, and line up with finer ones") {
  const Author author;
  author.folder.write("EAST.csv",
                      flat_candles_at({"2024-01-08 00:00+01:00", "2024-01-09 00:00+01:00"}));
  author.folder.write("WEST.csv",
                      flat_candles_at({"2024-01-08 00:00-05:00", "2024-01-09 00:00-05:00"}));
  const Json both =
      author.json({"backtest", "--data", "EAST.csv", "WEST.csv", "--from", "2024-01-09"});
  CHECK(both["first"] == "2024-01-09T00:00:00Z");
  CHECK(both["candles"] == 2);

  const std::string header = "time,open,high,low,close,volume\n";
  author.folder.write("A_USD-1d.csv", header + "2024-01-08,5,6,4,5,2\n2024-01-09,8,9,7,8,2\n");
  author.folder.write("A_USD-12h.csv",
                      header +
                          "2024-01-08 00:00,5,6,5,5,1\n2024-01-08 12:00,5,5,4,5,1\n"
                          "2024-01-09 00:00,8,9,8,8,1\n2024-01-09 12:00,8,8,7,8,1\n");
  CHECK_THAT(author
                 .run({"backtest", "--data", "A_USD-1d.csv", "--detail", "A_USD-12h.csv",
                       "--timezone", "America/New_York+7"})
                 .out,
             has("0 candles lack them"));
}

TEST_CASE("a layout, close times, adjusted prices and a session reach rerun and the store") {
  const Author author;
  std::string text = "Zeit,open,high,low,close,Bereinigt\n";
  const Millis start = *parse_time("2024-01-07T22:00Z");
  for (Millis at = 1; at <= 48; ++at)
    text += format_time(start + at * millis_per_hour) + ",8.5,8.25,7,8,4\n";
  author.folder.write("A_USD.csv", text);
  const Words rules{"--layout",    "time=Zeit,adj_close=Bereinigt",
                    "--times",     "closes",
                    "--adjusted",  "--widen-range",
                    "--timeframe", "1d",
                    "--session",   "17:00 America/New_York"};
  const Json result = author.json(Words{"backtest", "--data", "A_USD.csv"} + rules);
  CHECK(result["candles"] == 2);
  author.folder.write("result.json", to_text(result));
  const Json again = author.json({"rerun", "result.json"});
  CHECK(again["rerun"]["same"] == true);
  CHECK(again["manifest"]["reading"] == result["manifest"]["reading"]);

  author.json(Words{"data", "import", "A_USD.csv", "--store", "store"} + rules);
  const Json stored = author.json({"data", "show", "--pairs", "A/USD", "--store", "store"});
  CHECK(stored["first"] == "2024-01-08T00:00:00Z");
  CHECK(stored["last_close"] == 4);
}

TEST_CASE("an export does not overwrite what it reads") {
  const Author author;
  const std::string before = read_file(author.folder / "ETH_USDT-1h.csv");
  const std::string out = GENERATE("./ETH_USDT-1h.csv", "./");
  CHECK_THAT(
      author.refusal({"data", "export", "ETH_USDT-1h.csv", "--to", "2024-01-02", "--out", out}),
      has("also an input"));
  CHECK(read_file(author.folder / "ETH_USDT-1h.csv") == before);
}

}  // namespace lockstep::test
