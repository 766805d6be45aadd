#include "support/paper.hpp"

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {

void check_against_backtest(const std::string& state, const Words& flags) {
  const Scratch scratch;
  run_for_json(Words{"backtest", "--trades", scratch / "trades.csv"} + flags);
  auto expected = read_csv(scratch / "trades.csv");
  std::erase_if(expected, [](const CsvRow& row) { return row.at("exit_reason") == "end_of_data"; });
  REQUIRE(expected.size() > 20);

  JournalReader journal(state);
  Rows live = journal.database().query(
      "SELECT t.pair, t.entry_time, t.exit_time, t.entry_price, t.exit_price, t.exit_reason,"
      " bought.price, sold.price, bought.quantity = sold.quantity FROM trades t"
      " JOIN fills bought ON bought.order_id = t.position"
      " JOIN orders o ON o.position = t.position AND o.role != 'entry' AND o.state = 'filled'"
      " JOIN fills sold ON sold.order_id = o.id ORDER BY t.id");
  for (const CsvRow& row : expected) {
    REQUIRE(live.next());
    REQUIRE(live.text(0) == row.at("pair"));
    REQUIRE(format_time(live.integer(1)) == row.at("entry_time"));
    REQUIRE(format_time(live.integer(2)) == row.at("exit_time"));
    REQUIRE(live.real(3) == std::stod(row.at("entry_price")));
    REQUIRE(live.real(4) == std::stod(row.at("exit_price")));
    REQUIRE(live.text(5) == row.at("exit_reason"));
    REQUIRE((live.real(6) == live.real(3) && live.real(7) == live.real(4) && live.integer(8) == 1));
  }
  CHECK_FALSE(live.next());

  const Json alignment = journal.latest_evaluation()["alignment"];
  CHECK(alignment["matched"] == expected.size());
  CHECK(alignment["identical"] == expected.size());
  CHECK((alignment["live_only"] == 0 && alignment["backtest_only"] == 0));
}

Words generated_data(const Scratch& scratch, int hours) {
  return {"--data",
          scratch.write_candles("A_USDT-1h.csv", rough_series(1, "", hours, 0.02).candles),
          scratch.write_candles("B_USDT-1h.csv", rough_series(2, "", hours, 0.02).candles)};
}

Words full_speed_demo(const Scratch& scratch) {
  return {"demo",        "--speed",          "max",     "--listen",
          "127.0.0.1:0", "--exit-when-done", "--state", scratch / "state"};
}

std::string configure(const Scratch& scratch, Process& exchange, const std::string& market_keys) {
  exchange.await("stream_url");
  return scratch.write("bot.toml", R"(
    api.listen = "127.0.0.1:0"
    paper.fills = "candle"
    strategy = {name = "ema_cross", params = {fast = 20, slow = 100, stop = 0.02, target = 0.04}}
  )" + exchange.out() + market_keys);
}

}  // namespace lockstep::test
