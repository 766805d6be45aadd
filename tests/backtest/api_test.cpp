#include "backtest/api.hpp"

#include "backtest/api/options.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/markets.hpp"

namespace lockstep::test {

TEST_CASE("a request gives one result, whether it is filled by member, by name or by manifest") {
  const Scratch scratch;
  const std::string file =
      scratch.write_candles("A_USDT-1h.csv", walking_series(1, 1000, {}).candles);
  BacktestRequest typed;
  typed.data.files = {file};
  typed.trading.strategy.set("fast", 5);
  typed.trading.account.slippage = 0.002;
  const BacktestOutcome outcome = run_backtest(typed);
  REQUIRE_FALSE(outcome.analysis.result.trades.empty());
  CHECK(outcome.analysis.rows() == 1000);

  BacktestRequest named;
  OptionTable table;
  add_options(table, named);
  const std::map<std::string, std::string> given{
      {"data", file}, {"set", "fast=5"}, {"slippage", "0.002"}};
  for (const Option& option : table.options()) {
    if (given.contains(option.name)) option.take(given.at(option.name));
  }
  CHECK(run_backtest(named).report.json == outcome.report.json);

  const RerunOutcome again =
      run_again({scratch.write("result.json", to_text(outcome.report.json))});
  CHECK(again.is_same());
  CHECK(again.report.digest == outcome.analysis.result.digest);
}

}  // namespace lockstep::test
