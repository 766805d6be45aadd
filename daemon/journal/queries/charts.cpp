#include "daemon/journal/queries/charts.hpp"

#include "base/json.hpp"
#include "daemon/journal/queries/listings.hpp"

namespace lockstep {

Json equity_chart(JournalReader& journal) {
  Database& database = journal.database();
  return {{"points", rows_json(database.query(R"sql(
      WITH RECURSIVE step(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM step WHERE n < 400),
        span(first, last) AS (SELECT (SELECT min(time) FROM equity), (SELECT max(time) FROM equity))
      SELECT e.time, e.equity AS live, b.equity AS backtest
      FROM equity e LEFT JOIN backtest_equity b ON b.time = e.time
      WHERE e.time IN (SELECT (SELECT max(time) FROM equity WHERE time <= first + (last - first) * n / 400) FROM step, span)
      ORDER BY e.time)sql"))}};
}

Json pair_chart(JournalReader& journal, const std::string& pair, std::int64_t timeframe) {
  Database& database = journal.database();
  constexpr Millis candles = 240;
  const Millis from =
      database.integer("SELECT max(time) FROM candles").value_or(0) - candles * timeframe;
  Json backtest = Json::array();
  for (Rows rows = database.query(
           "SELECT result FROM matches WHERE pair = ? ORDER BY signal_time DESC LIMIT ?", pair,
           candles);
       rows.next();) {
    Json trade = parse_json(rows.text(0)).at("backtest");
    if (trade.is_null()) continue;
    if (parse_time(trade.at("exit_time").get<std::string>()) <= from) break;
    backtest.push_back(std::move(trade));
  }
  return {{"pair", pair},
          {"candles", rows_json(database.query("SELECT time, open, high, low, close FROM candles "
                                               "WHERE time > ? AND pair = ? ORDER BY time",
                                               from, pair))},
          {"live", rows_json(database.query("SELECT side, entry_time, exit_time, entry_price, "
                                            "exit_price, quantity, fees, profit, exit_reason"
                                            " FROM (SELECT * FROM trades WHERE pair = ? ORDER BY "
                                            "signal_time DESC LIMIT ?) WHERE exit_time > ?",
                                            pair, candles, from))},
          {"backtest", backtest}};
}

}  // namespace lockstep
