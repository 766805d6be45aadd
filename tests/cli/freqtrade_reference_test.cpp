// Compares backtests with freqtrade's trades on ten pairs, as an outside check of the fill rules.
#include <algorithm>

#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace lockstep::test {

TEST_CASE("freqtrade's trades are reproduced") {
  const auto [file, strategy, odd_targets] = GENERATE(table<std::string, std::string, int>(
      {{"trades_1_signals.csv", "ema_cross", 0}, {"trades_2_stop_roi.csv", "ema_roi", 1}}));
  const auto reference = outside_data("data/reference/" + file);
  const auto market = outside_data("data/market/freqtrade_5m");
  if (!reference || !market) return;

  const Scratch scratch;
  Words words{"backtest",   "--strategy", strategy,   "--fill-gaps",
              "--cash",     "10",         "--stake",  "0.1001",
              "--slippage", "0",          "--trades", scratch / "trades.csv",
              "--data"};
  for (const auto& entry : std::filesystem::directory_iterator(*market)) {
    words.push_back(entry.path().string());
  }
  run_for_json(words);
  std::map<std::string, CsvRow> ours;
  for (const CsvRow& row : read_csv(scratch / "trades.csv"))
    ours[row.at("pair") + row.at("entry_time")] = row;
  const std::vector<CsvRow> theirs = read_csv(*reference);
  REQUIRE(theirs.size() == 1378);
  REQUIRE(ours.size() == theirs.size());

  const std::map<std::string, std::string> reasons{{"exit_signal", "signal"},
                                                   {"roi", "target"},
                                                   {"stop_loss", "stop"},
                                                   {"force_exit", "end_of_data"}};
  std::map<std::string, int> other_prices;
  for (const CsvRow& their : theirs) {
    const auto time = [&](const char* column) { return format_time(std::stoll(their.at(column))); };
    const CsvRow& our = ours.at(their.at("pair") + time("open_timestamp"));
    const auto ratio = [&](const char* our_column, const char* their_column) {
      return std::stod(our.at(our_column)) / std::stod(their.at(their_column));
    };
    REQUIRE(our.at("exit_time") == time("close_timestamp"));
    REQUIRE(our.at("exit_reason") == reasons.at(their.at("exit_reason")));
    REQUIRE(ratio("entry_price", "open_rate") == about(1));
    REQUIRE(ratio("quantity", "amount") == Approx(1).epsilon(1e-7));
    if (std::abs(ratio("exit_price", "close_rate") - 1) > 1e-9)
      ++other_prices[our.at("exit_reason")];
    // freqtrade rounds a stop up to the tick, and fills there even after a gap.
    if (our.at("exit_reason") == "stop") REQUIRE(ratio("exit_price", "close_rate") <= 1 + 1e-9);
  }
  CHECK(other_prices["signal"] == 0);
  CHECK(other_prices["target"] == odd_targets);
}

}  // namespace lockstep::test
