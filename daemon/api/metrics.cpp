#include "daemon/api/metrics.hpp"

#include <fmt/core.h>

#include "base/json.hpp"

namespace lockstep {

namespace {

std::string heading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP lockstep_{0} {1}\n# TYPE lockstep_{0} {2}\n", name, help,
                     name.ends_with("_total") ? "counter" : "gauge");
}

/// A sample for each member that has a value at `path`. Their names are Lockstep's own.
std::string family(std::string_view name, std::string_view help, std::string_view label,
                   const Json& members, const char* path) {
  std::string text = heading(name, help);
  for (const auto& [member, whole] : members.get_ref<const Json::object_t&>()) {
    const Json& value = whole.at(Json::json_pointer(path));
    if (value.is_null()) continue;
    text += fmt::format("lockstep_{}{{{}=\"{}\"}} {}\n", name, label, member,
                        value.is_boolean() ? to_text(value == true ? 1 : 0) : to_text(value));
  }
  return text;
}

}  // namespace

std::string prometheus_page(const Json& status) {
  std::string page;
  const auto metric = [&](std::string_view name, std::string_view help, const Json& value) {
    page += heading(name, help) + fmt::format("lockstep_{} {}\n", name, to_text(value));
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
  metric("unprotected_positions",
         "Real positions that have been without a whole stop for 5 seconds.",
         status.at("unprotected_positions"));
  metric("faults", "Matters that put money at risk just now.", status.at("faults").size());
  metric("closed_trades_total", "Trades closed.", status.at("closed_trades"));
  metric("evaluations_total", "Self-evaluations finished.", status.at("evaluations"));
  metric("matched_trades_total", "Trades that the backtest made too.", alignment.at("matched"));
  metric("live_only_trades_total", "Trades that the backtest did not make.",
         alignment.at("live_only"));
  metric("backtest_only_trades_total", "Trades that only the backtest made.",
         alignment.at("backtest_only"));
  metric("live_profit", "Profit of the evaluated live trades.", alignment.at("live_profit"));
  metric("backtest_profit", "Profit of the backtest's trades.", alignment.at("backtest_profit"));
  metric("revised_candles_total", "Candles that the venue has changed since they were traded on.",
         status.at("revised_candles"));
  metric("proposal_waiting", "1 while a challenger waits for approval.",
         status.at("adaptation").at("round").contains("state") &&
                 status.at("adaptation").at("round").at("state") == "proposed"
             ? 1
             : 0);
  page += family("profit_gap", "Live less backtest profit, by cause.", "cause",
                 alignment.at("causes"), "");
  if (status.at("decisions").is_null()) return page;
  metric("decisions_checked_total", "Decisions replayed in the backtester.",
         status.at("decisions").at("checked"));
  metric("decision_mismatches_total", "Those in which it decided otherwise.",
         status.at("decisions").at("mismatches"));
  page += family("guard_tripped", "1 while the guard is past its limit.", "guard",
                 status.at("guards"), "/tripped");
  page += family("measured_cost_ratio", "Costs as measured on the latest fills.", "cost",
                 status.at("calibration").at("estimates"), "/value");
  return page;
}

}  // namespace lockstep
