#include "daemon/api/metrics.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "daemon/field/standing.hpp"

namespace lockstep {
namespace {

/// Builds the text of /metrics. Values pass through Json, which prints numbers as the API does.
class MetricsPage {
 public:
  void add(std::string_view name, std::string_view help, const Json& value) {
    add_heading(name, help);
    text_ += fmt::format("lockstep_{} {}\n", name, to_text(value));
  }

  /// Adds a sample for each member of `values` that is not null. Their keys are Lockstep's own
  /// names, so they need no escaping.
  void add_family(std::string_view name, std::string_view help, std::string_view label,
                  const Json& values) {
    add_heading(name, help);
    for (const auto& [key, value] : values.get_ref<const Json::object_t&>()) {
      if (value.is_null()) continue;
      text_ += fmt::format("lockstep_{}{{{}=\"{}\"}} {}\n", name, label, key, to_text(value));
    }
  }

  const std::string& text() const { return text_; }

 private:
  void add_heading(std::string_view name, std::string_view help) {
    text_ += fmt::format("# HELP lockstep_{0} {1}\n# TYPE lockstep_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
  }

  std::string text_;
};

void add_account_metrics(MetricsPage& page, const Status& status) {
  const AccountView& account = status.account;
  page.add("connected", "1 while candles are arriving.", status.state == RunState::running ? 1 : 0);
  page.add("entries_blocked", "1 while no pair may enter.", account.entry_blocks.empty() ? 0 : 1);
  page.add("alerts", "Matters that an operator should look into.", status.alerts().size());
  page.add("outages_total", "Times that the venue was lost in this run.", status.outages);
  page.add("candles_total", "Candles decided, over all pairs.", account.candles);
  page.add("equity", "Cash and open positions, in the quote currency.", account.equity);
  page.add("cash", "Cash, in the quote currency.", account.cash);
  page.add("open_positions", "Positions open now.", account.positions.size());
  page.add("unprotected_positions",
           "Real positions that have been without a whole stop for 5 seconds.",
           account.unprotected_positions);
  page.add("faults", "Matters that put money at risk just now.", account.faults.size());
  page.add("closed_trades_total", "Trades closed.", account.closed_trades);
}

void add_alignment_metrics(MetricsPage& page, const EvaluationSummary& summary, bool has_proposal) {
  const Alignment& alignment = summary.alignment;
  page.add("evaluations_total", "Self-evaluations finished.", summary.id);
  page.add("matched_trades_total", "Trades that the backtest made too.", alignment.matched);
  page.add("live_only_trades_total", "Trades that the backtest did not make.", alignment.live_only);
  page.add("backtest_only_trades_total", "Trades that only the backtest made.",
           alignment.backtest_only);
  page.add("live_profit", "Profit of the evaluated live trades.", alignment.live_profit);
  page.add("backtest_profit", "Profit of the backtest's trades.", alignment.backtest_profit);
  page.add("revised_candles_total", "Candles that the venue has changed since they were traded on.",
           summary.revised_candles);
  page.add("proposal_waiting", "1 while a challenger waits for approval.", has_proposal ? 1 : 0);
  page.add_family("profit_gap", "Live less backtest profit, by cause.", "cause",
                  alignment.json(0).at("causes"));
}

void add_evaluation_metrics(MetricsPage& page, const ShownEvaluation& evaluation) {
  const EvaluationSummary& summary = evaluation.summary;
  page.add("decisions_checked_total", "Decisions replayed in the backtester.",
           summary.decisions_checked);
  page.add("decision_mismatches_total", "Those in which it decided otherwise.", summary.mismatches);
  Json tripped = Json::object();
  for (const GuardVerdict& guard : summary.guards)
    tripped[name_of(guard.kind)] = guard.is_tripped ? 1 : 0;
  page.add_family("guard_tripped", "1 while the guard is past its limit.", "guard", tripped);
  Json costs = Json::object();
  for (const auto& estimate : evaluation.result->at("calibration").at("estimates").items())
    costs[estimate.key()] = estimate.value().at("value");
  page.add_family("measured_cost_ratio", "Costs as measured on the latest fills.", "cost", costs);
}

void add_field_metrics(MetricsPage& page, const ShownField& field) {
  page.add("field_failed", "1 once the standing field has stopped on a fault.",
           field.state == FieldState::failed ? 1 : 0);
  page.add("field_sets", "Parameter sets in the standing field.",
           field.figures ? field.figures->at("sets") : Json(0));
  if (!field.figures) return;
  const Json& whole = *field.figures;
  const Json& recent = whole.at("recent");
  const auto add_both = [&](const char* name, const char* help, const char* key) {
    page.add_family(name, help, "period", {{"whole", whole.at(key)}, {"recent", recent.at(key)}});
  };
  add_both("field_rank", "The rank of the live parameters in the field, where 1 is the best.",
           "rank");
  add_both("field_gaining_ratio", "The share that gained, of the other sets that traded.",
           "gaining");
  add_both("field_median_return_ratio", "The median return of those sets.", "median_return");
  Json verdicts = Json::object();
  for (const char* level : enum_names<FieldVerdict>)
    verdicts[level] = whole.at("verdict").at("level") == level ? 1 : 0;
  page.add_family("field_verdict", "1 for what the field says of the live parameters.", "level",
                  verdicts);
  page.add("field_update_seconds", "The work of the field's latest update.", whole.at("seconds"));
}

}  // namespace

std::string prometheus_page(const Status& status) {
  MetricsPage page;
  add_account_metrics(page, status);
  add_alignment_metrics(page, status.evaluation ? status.evaluation->summary : EvaluationSummary(),
                        status.has_proposal);
  if (status.evaluation) add_evaluation_metrics(page, *status.evaluation);
  add_field_metrics(page, status.field);
  return page.text();
}

}  // namespace lockstep
