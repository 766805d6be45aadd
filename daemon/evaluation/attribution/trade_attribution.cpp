#include "daemon/evaluation/attribution/trade_attribution.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "backtest/names.hpp"
#include "base/digest.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

std::optional<Trade> bare(const std::optional<NamedTrade>& named) {
  return named ? std::optional(named->trade) : std::nullopt;
}

double profit_of(const std::optional<NamedTrade>& named) { return named ? named->trade.profit : 0; }

Json trade_json(const std::optional<NamedTrade>& named) {
  if (!named) return nullptr;
  const Trade& trade = named->trade;
  return {{"side", side_name(trade.side)},
          {"entry_time", format_time(trade.entry_time)},
          {"exit_time", format_time(trade.exit_time)},
          {"entry_price", trade.entry_price},
          {"exit_price", trade.exit_price},
          {"quantity", trade.quantity},
          {"fees", trade.fees},
          {"profit", trade.profit},
          {"exit_reason", name_of(trade.reason)}};
}

Json match_json(const Signal& signal, const Case& settled) {
  Json causes = Json::array();
  for (const CauseStep& step : settled.all_steps()) {
    if (step.text.empty()) continue;
    causes.push_back(
        {{"cause", name_of(step.cause)}, {"amount", step.amount}, {"text", step.text}});
  }
  const char* one_sided = settled.live ? "live_only" : "backtest_only";
  return {{"pair", signal.first},
          {"signal_time", format_time(signal.second)},
          {"verdict", settled.live && settled.backtest ? "matched" : one_sided},
          {"identical", settled.identical()},
          {"trade_id", settled.live ? Json(settled.live->id) : Json()},
          {"live", trade_json(settled.live)},
          {"backtest", trade_json(settled.backtest)},
          {"gap", profit_of(settled.live) - profit_of(settled.backtest)},
          {"causes", causes}};
}

bool has_adopted_orders(JournalReader& journal, std::int64_t trade) {
  return journal.database()
      .integer(
          "SELECT 1 FROM trades t CROSS JOIN orders o ON o.position = t.position CROSS JOIN "
          "order_events e ON e.order_id = o.id WHERE t.id = ? AND e.note = ?",
          trade, std::string_view(adopted_order))
      .has_value();
}

void explain(const ReplayContext& bench, const Signal& signal, Case& own) {
  const std::vector<Rerun> reruns =
      rerun_trade(bench, signal, own.live || own.followed ? own.anchor : Anchor(), own.followed,
                  own.closed().value_or(signal.second));
  if (reruns.empty()) return;
  std::optional<Trade> before = bare(own.followed);
  for (const Rerun& rerun : reruns) {
    own.steps.push_back(CauseStep::between(rerun.cause, before, rerun.trade, rerun.remark));
    before = rerun.trade;
  }
  // The journal has no record of why such orders were sent.
  if (own.live && has_adopted_orders(bench.journal, own.live->id)) {
    own.steps.push_back(CauseStep::between(Cause::downtime, before, bare(own.live),
                                           "its orders were " + std::string(adopted_order)));
    before = bare(own.live);
  }
  own.steps.push_back(CauseStep::between(Cause::unexplained, before, bare(own.live)));
  own.anchor = {};
}

}  // namespace

bool Case::identical() const {
  if (!live || !backtest) return false;
  const auto facts = [](const Trade& trade) {
    return std::tuple(trade.side, trade.entry_time, trade.exit_time, trade.reason);
  };
  // An average over several fills is weighted by quantities, and the exact ledger's differ from the
  // backtest's in their last digits.
  const auto same = [&](double Trade::* price) {
    constexpr double last_digits = 1e-12;
    return std::abs(live->trade.*price - backtest->trade.*price) <=
           last_digits * live->trade.*price;
  };
  return facts(live->trade) == facts(backtest->trade) && same(&Trade::entry_price) &&
         same(&Trade::exit_price);
}

std::vector<CauseStep> Case::all_steps() const {
  std::vector<CauseStep> all{
      CauseStep::between(Cause::late_promotion, bare(backtest), bare(informed)),
      CauseStep::between(Cause::late_column, bare(informed), bare(revised)),
      CauseStep::between(Cause::revised_candle, bare(revised), bare(followed))};
  all.insert(all.end(), steps.begin(), steps.end());
  return all;
}

std::optional<Millis> Case::closed() const {
  std::optional<Millis> latest;
  for (const auto* side : {&backtest, &informed, &revised, &followed, &live}) {
    if (*side) latest = std::max(latest.value_or(0), (*side)->trade.exit_time);
  }
  return latest;
}

void Alignment::count(const Case& settled) {
  live_profit += profit_of(settled.live);
  backtest_profit += profit_of(settled.backtest);
  if (settled.identical()) ++identical;
  if (settled.live && settled.backtest) {
    ++matched;
  } else if (settled.live || settled.backtest) {
    ++(settled.live ? live_only : backtest_only);
  }
  for (const CauseStep& step : settled.all_steps())
    causes[std::string(name_of(step.cause))] += step.amount;
}

double Alignment::unintended_gap() const {
  double gap = 0;
  for (const auto& [name, amount] : causes) {
    if (name != name_of(Cause::risk_block) && name != name_of(Cause::operator_action))
      gap += amount;
  }
  return gap;
}

Json Alignment::json() const {
  Json amounts;
  for (const char* name : enum_names<Cause>)
    amounts[name] = causes.contains(name) ? causes.at(name) : 0;
  return {{"matched", matched},
          {"identical", identical},
          {"live_only", live_only},
          {"backtest_only", backtest_only},
          {"waiting", waiting},
          {"live_profit", live_profit},
          {"backtest_profit", backtest_profit},
          {"causes", amounts}};
}

void TradeAttribution::file(Side side, std::span<const NamedTrade> trades) {
  for (const NamedTrade& named : trades) cases[{named.pair, named.trade.signal_time}].*side = named;
}

void TradeAttribution::rewind(Side side, Millis time) {
  for (auto& [signal, own] : cases) {
    if (own.*side && (own.*side)->trade.exit_time >= time) (own.*side).reset();
  }
}

std::vector<EvaluationRecord::Match> TradeAttribution::settle(
    const ReplayContext& bench, const std::set<Signal>& open,
    const std::set<Signal>& open_elsewhere) {
  std::vector<EvaluationRecord::Match> changed;
  for (auto& [signal, own] : cases) {
    if (own.steps.empty() && !open.contains(signal)) explain(bench, signal, own);
    own.is_settled = !own.steps.empty() && !open_elsewhere.contains(signal);
    const bool is_shown = own.is_settled && (own.live || own.backtest);
    std::string result = is_shown ? to_text(match_json(signal, own)) : "";
    Digest digest;
    digest.add_text(result);
    const std::string fingerprint = is_shown ? digest.finish() : "";
    if (std::exchange(own.published, fingerprint) == fingerprint) continue;
    changed.push_back(
        {signal.first, signal.second, own.live ? own.live->id : 0, std::move(result)});
  }
  std::ranges::sort(changed, {},
                    [](const auto& match) { return std::tie(match.signal_time, match.pair); });
  return changed;
}

void TradeAttribution::retire(Millis time) {
  std::erase_if(cases, [&](const auto& entry) {
    const auto& [signal, own] = entry;
    const bool is_final = own.is_settled && own.closed().value_or(signal.second) < time;
    if (is_final) retired.count(own);
    return is_final;
  });
}

Alignment TradeAttribution::totals() const {
  Alignment all = retired;
  for (const auto& [signal, own] : cases) {
    if (own.is_settled) {
      all.count(own);
    } else if (own.live || own.backtest) {
      ++all.waiting;
    }
  }
  return all;
}

}  // namespace lockstep
