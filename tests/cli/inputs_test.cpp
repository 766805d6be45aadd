// Pair files, watched pairs and files that do not belong together.
#include "base/json.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/rough.hpp"

namespace lockstep::test {

TEST_CASE("a pair file chooses and orders the pairs") {
  const Author author;
  const Words both =
      backtest_of("ema_cross") + Words{"--data", "BTC_USDT-1h.csv", "--pair-file", "pairs.txt"};
  author.folder.write("pairs.txt",
                      "\xEF\xBB\xBF# mine\r\nbtc/usdt  # first\r\n\r\n\"ETH/USDT\"\r\n");
  CHECK(author.json(both)["pairs"] == Json::array({"BTC/USDT", "ETH/USDT"}));
  author.folder.write("pairs.txt", "BTC/USDT\nETH/USD\n");
  CHECK_THAT(author.refusal(both), has("did you mean 'ETH/USDT'"));
  author.folder.write("ETH_EUR-1h.csv", read_file(author.folder / "ETH_USDT-1h.csv"));
  CHECK_THAT(author.refusal(backtest_of("ema_cross") + Words{"--data", "ETH_EUR-1h.csv"}),
             has("one quote currency"));
}

TEST_CASE("pairs whose candles overlap are refused") {
  const Author author;
  std::vector<Candle> shifted = rough_series(3, "", 50).candles;
  for (Candle& candle : shifted) candle.time += 30 * millis_per_minute;
  author.folder.write_candles("SOL_USDT-1h.csv", shifted);
  CHECK_THAT(author.refusal(backtest_of("ema_cross") + Words{"--data", "SOL_USDT-1h.csv"}),
             has("begin together"));
}

TEST_CASE("a watched pair that ends early is warned of") {
  const Author author;
  author.folder.write("watcher.hpp", R"(#include "strategy/strategy.hpp"
using namespace lockstep;
struct Watcher {
  static constexpr const char* name = "watcher";
  static constexpr auto other_pairs = pair_names("SOL/USDT");
  double warmup() const { return 0; }
  void on_candle(const Candle&, const Position<double>&, Orders<double>&) {}
};
LOCKSTEP_STRATEGY(Watcher);
)");
  author.folder.write_candles("SOL_USDT-1h.csv", rough_series(3, "", 25).candles);
  CHECK_THAT(author.refusal(backtest_of("watcher.hpp")), has("--watch"));
  CHECK_THAT(author.run(backtest_of("watcher.hpp") + Words{"--watch", "SOL_USDT-1h.csv"}).err,
             has("SOL/USDT ends at 2024-01-02T00:00:00Z"));
}

}  // namespace lockstep::test
