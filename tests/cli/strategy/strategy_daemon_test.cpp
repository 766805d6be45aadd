// Users' strategies in the daemon.
#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/json.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* reader = R"(#include "strategy/strategy.hpp"
using namespace lockstep;
template <class Real>
struct Reader {
  static constexpr const char* name = "reader";
  static constexpr std::array params{int_param("period", 3, 2, 50)};
  static constexpr auto other_pairs = pair_names("BTC/USDT");
  static constexpr auto columns = column_names("mood");
  Resample four_hours{4 * millis_per_hour};
  Sma<Real> average;
  Real trend = undefined;

  LOCKSTEP_FN Reader(Setup<Real>& setup, Real period) : average(setup, period) {}
  LOCKSTEP_FN Real warmup() const { return four_hours.warmup(average.warmup(), millis_per_hour); }
  LOCKSTEP_FN void on_candle(const Context& candle, const Position<Real>&, Orders<Real>& orders) {
    for (const Candle& closed : four_hours(candle)) trend = average(closed.close);
    const Candle& bitcoin = candle.other(other_pairs["BTC/USDT"]);
    orders.enter_long(candle.close > trend && bitcoin.close > bitcoin.open &&
                      candle.column(columns["mood"]) > 0);
    orders.exit(candle.close < trend);
  }
};
LOCKSTEP_STRATEGY(Reader);
)";

/// A column file whose mood is 1 on even days from new_year, and -1 on the others.
std::string moods() {
  std::string text = "timestamp,mood\n";
  for (Millis day = 0; day < 130; ++day) {
    text += fmt::format("{},{}\n", format_time(hour(24 * day)), day % 2 == 0 ? 1 : -1);
  }
  return text;
}

/// Checks against the files alone that, at the close before each entry, the mood was positive and
/// Bitcoin had risen.
void check_entries(const Author& author, const std::vector<CsvRow>& trades) {
  const auto candle_before = [&](const std::string& file) {
    return [rows = read_csv(author.folder / file)](Millis time) {
      return *std::prev(std::ranges::partition_point(
          rows, [&](const CsvRow& row) { return std::stoll(row.at("timestamp")) < time; }));
    };
  };
  const auto ether = candle_before("ETH_USDT-1h.csv");
  const auto bitcoin = candle_before("BTC_USDT-1h.csv");
  for (const CsvRow& trade : trades) {
    const Millis signal = std::stoll(ether(*parse_time(trade.at("entry_time"))).at("timestamp"));
    REQUIRE((signal - new_year) / millis_per_day % 2 == 0);
    const CsvRow seen = bitcoin(signal + 1);
    REQUIRE(std::stod(seen.at("close")) > std::stod(seen.at("open")));
  }
}

const Words demo{"demo",        "--speed",       "max",    "--listen",
                 "127.0.0.1:0", "--paper-fills", "candle", "--exit-when-done"};

}  // namespace

TEST_CASE(
    "a strategy on other pairs, columns and a higher timeframe trades live as in a backtest") {
  const Author author;
  author.folder.write("reader.hpp", reader);
  author.folder.write("moods.csv", moods());
  const Words inputs{"--data",    "ETH_USDT-1h.csv", "--watch",    "BTC_USDT-1h.csv",
                     "--columns", "moods.csv",       "--strategy", "reader.hpp"};
  author.json(Words{"backtest", "--trades", "backtest.csv"} + inputs);
  auto expected = read_csv(author.folder / "backtest.csv");
  std::erase_if(expected, [](const CsvRow& row) { return row.at("exit_reason") == "end_of_data"; });
  REQUIRE(expected.size() > 50);
  check_entries(author, expected);

  const Json status = author.json(demo + inputs + Words{"--trades", "live.csv"});
  CHECK(status["backend"]["name"] == "simd");
  CHECK(status["alignment"]["matched"] == expected.size());
  const auto live = read_csv(author.folder / "live.csv");
  REQUIRE(live.size() == expected.size());
  for (std::size_t index = 0; index < live.size(); ++index) {
    for (const char* column : {"entry_time", "exit_time", "entry_price", "exit_price"}) {
      REQUIRE(live[index].at(column) == expected[index].at(column));
    }
  }
}

TEST_CASE("the daemon keeps each version of a strategy, and outlives one that has gone stale") {
  const Author author;
  const auto trade = [&](const std::string& strategy, Millis hours) {
    return author.json(demo + Words{"--data", "ETH_USDT-1h.csv", "--state", "state", "--backend",
                                    "scalar", "--strategy", strategy, "--to",
                                    format_time(hour(hours))});
  };
  author.json({"strategy", "new", "my.hpp"});
  const Json first = trade("my.hpp", 1000);
  const std::string code_id =
      author.json({"strategy", "list", "my.hpp"})["strategies"][0]["code_id"];
  const Json digest = author.json(backtest_of("my.hpp"))["digest"];
  fs::remove(author.folder / "my.hpp");
  fs::remove_all(author.folder / "cache");

  const std::string kept = "state/strategies/" + code_id + ".so";
  CHECK(author.json(no_compiler + backtest_of(kept))["digest"] == digest);
  CHECK_THAT(author.json(sweep_of(kept, "fast=5:9"))["backend"]["fallback_reason"],
             has("no SIMD variant"));
  const Json second = trade("ema_cross", 2000);
  CHECK(second["closed_trades"] > first["closed_trades"]);
  CHECK(second["alignment"]["matched"] == second["closed_trades"]);

  std::string older = read_file(author.folder / kept);
  older[older.find(R"("recipe":")") + 10] = 'x';
  author.folder.write(kept, older);
  CHECK_THAT(author.refusal(backtest_of(kept)), has("another version of Lockstep"));
  CHECK(trade("ema_cross", 3000)["closed_trades"] > second["closed_trades"]);
}

}  // namespace lockstep::test
