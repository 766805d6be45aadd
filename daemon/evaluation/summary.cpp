#include "daemon/evaluation/summary.hpp"

#include <algorithm>
#include <cmath>

#include "backtest/report/output.hpp"
#include "base/json_members.hpp"

namespace lockstep {

double Alignment::amount_of(Cause cause) const {
  const auto found = causes.find(std::string(name_of(cause)));
  return found == causes.end() ? 0 : found->second;
}

double Alignment::unintended_gap() const {
  double total = 0;
  for (const auto& [name, amount] : causes) {
    if (name != name_of(Cause::risk_block) && name != name_of(Cause::operator_action))
      total += amount;
  }
  return total;
}

std::vector<std::pair<std::string, double>> Alignment::ranked_causes(double cash) const {
  std::vector<std::pair<std::string, double>> ranked;
  for (const auto& [name, amount] : causes) {
    if (std::abs(amount) >= 5e-7 * cash) ranked.emplace_back(name, amount);
  }
  std::ranges::sort(ranked, {}, [](const auto& cause) {
    return std::pair(-std::abs(cause.second), cause.first);
  });
  return ranked;
}

Json Alignment::json(std::int64_t waiting) const {
  Json amounts;
  for (const char* name : enum_names<Cause>) amounts[name] = amount_of(from_name<Cause>(name));
  return {{"matched", matched},
          {"identical", identical},
          {"live_only", live_only},
          {"backtest_only", backtest_only},
          {"waiting", waiting},
          {"live_profit", live_profit},
          {"backtest_profit", backtest_profit},
          {"causes", amounts}};
}

Alignment Alignment::from_json(const Json& json) { return members_from_json<Alignment>(json); }

Json guards_json(const std::vector<GuardVerdict>& guards) {
  Json all;
  for (const GuardVerdict& guard : guards) {
    all[name_of(guard.kind)] = {{"action", name_of(guard.action)},
                                {"value", guard.value},
                                {"limit", guard.limit},
                                {"tripped", guard.is_tripped},
                                {"new", guard.is_new},
                                {"text", text_or_null(guard.text)}};
  }
  return all;
}

bool EvaluationSummary::has_recent_mismatch() const {
  return std::ranges::any_of(guards, [](const GuardVerdict& guard) {
    return guard.kind == GuardKind::mismatch && guard.value != 0;
  });
}

EvaluationSummary EvaluationSummary::from_json(const Json& result) {
  EvaluationSummary summary{
      .id = result.at("id"),
      .last_candle = parse_time(result.at("last_candle").get<std::string>()).value_or(0),
      .alignment = Alignment::from_json(result.at("alignment")),
      .decisions_checked = result.at("decisions").at("checked"),
      .mismatches = result.at("decisions").at("mismatches"),
      .revised_candles = result.at("revised_candles"),
      .backend_name = result.at("backend").at("name")};
  for (const auto& [name, guard] : result.at("guards").get_ref<const Json::object_t&>()) {
    const Json& text = guard.at("text");
    summary.guards.push_back({.kind = from_name<GuardKind>(name),
                              .action = members_from_json<GuardAction>(guard.at("action")),
                              .value = figure_in(guard.at("value")),
                              .limit = figure_in(guard.at("limit")),
                              .is_tripped = guard.at("tripped"),
                              .is_new = guard.at("new"),
                              .text = text.is_null() ? "" : text.get<std::string>()});
  }
  return summary;
}

}  // namespace lockstep
