#include "daemon/api/pages.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/describe.hpp"

namespace lockstep {

std::string prometheus_page(const Json& status) {
  std::string page;
  const auto metric = [&](std::string_view name, std::string_view help, const Json& value) {
    page += fmt::format("# HELP lockstep_{0} {1}\n# TYPE lockstep_{0} {2}\nlockstep_{0} {3}\n",
                        name, help, name.ends_with("_total") ? "counter" : "gauge", to_text(value));
  };
  const Json& alignment = status.at("alignment");
  metric("connected", "1 while candles are arriving.", status.at("state") == "running" ? 1 : 0);
  metric("entries_blocked", "1 while no pair may enter.",
         status.at("entry_blocks").empty() ? 0 : 1);
  metric("alerts", "Matters that an operator should look into.", status.at("alerts").size());
  metric("outages_total", "Times that the venue was lost in this run.", status.at("outages"));
  metric("candles_total", "Candles decided, over all pairs.", status.at("candles"));
  metric("equity", "Cash and open positions, in the quote currency.", status.at("equity"));
  metric("cash", "Cash, in the quote currency.", status.at("cash"));
  metric("open_positions", "Positions open now.", status.at("open_positions"));
  metric("closed_trades_total", "Trades closed.", status.at("closed_trades"));
  metric("evaluations_total", "Self-evaluations finished.", status.at("evaluations"));
  metric("matched_trades_total", "Trades that the backtest made too.", alignment.at("matched"));
  metric("live_only_trades_total", "Trades that the backtest did not make.",
         alignment.at("live_only"));
  metric("backtest_only_trades_total", "Trades that only the backtest made.",
         alignment.at("backtest_only"));
  metric("live_profit", "Profit of the evaluated live trades.", alignment.at("live_profit"));
  metric("backtest_profit", "Profit of the backtest's trades.", alignment.at("backtest_profit"));
  return page;
}

std::string status_page(const Json& status, const std::vector<std::string>& paths) {
  std::string links;
  for (const std::string& path : paths) {
    links += fmt::format("<li><a href=\"{0}\">{0}</a></li>", escape_html(path));
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="2">
<title>Lockstep</title>
<h1>Lockstep</h1>
<pre>{}</pre>
<ul>{}</ul>
</html>
)",
                     escape_html(describe_status(status)), links);
}

}  // namespace lockstep
