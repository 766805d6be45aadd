#include "daemon/evaluation/attribution/trade_attribution.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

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
  Json json{{"side", side_name(trade.side)},
            {"entry_time", format_time(trade.entry_time)},
            {"exit_time", format_time(trade.exit_time)},
            {"entry_price", trade.entry_price},
            {"exit_price", trade.exit_price},
            {"quantity", trade.quantity},
            {"fees", trade.fees},
            {"profit", trade.profit},
            {"exit_reason", name_of(trade.reason)}};
  if (trade.leverage > 0) json.update({{"funding", trade.funding}, {"leverage", trade.leverage}});
  return json;
}

Json match_json(const Signal& signal, const TradeComparison& settled) {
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

void add_to(Alignment& totals, const TradeComparison& settled) {
  totals.live_profit += profit_of(settled.live);
  totals.backtest_profit += profit_of(settled.backtest);
  if (settled.identical()) ++totals.identical;
  if (settled.live && settled.backtest) {
    ++totals.matched;
  } else if (settled.live || settled.backtest) {
    ++(settled.live ? totals.live_only : totals.backtest_only);
  }
  for (const CauseStep& step : settled.all_steps())
    totals.causes[std::string(name_of(step.cause))] += step.amount;
}

void explain(const ReplayContext& context, const Signal& signal, TradeComparison& comparison) {
  const std::vector<Rerun> reruns =
      rerun_trade(context, signal,
                  comparison.live || comparison.followed ? comparison.anchor : SignalSnapshot(),
                  comparison.followed, comparison.closed().value_or(signal.second));
  if (reruns.empty()) return;
  std::optional<Trade> before = bare(comparison.followed);
  for (const Rerun& rerun : reruns) {
    comparison.steps.push_back(CauseStep::between(rerun.cause, before, rerun.trade, rerun.remark));
    before = rerun.trade;
  }
  // The journal has no record of why adopted orders were sent, so what is left counts as downtime.
  if (comparison.live && has_adopted_orders(context.journal, comparison.live->id)) {
    comparison.steps.push_back(CauseStep::between(Cause::downtime, before, bare(comparison.live),
                                                  "its orders were " + std::string(adopted_order)));
    before = bare(comparison.live);
  }
  comparison.steps.push_back(CauseStep::between(Cause::unexplained, before, bare(comparison.live)));
  comparison.anchor = {};
}

}  // namespace

bool TradeComparison::identical() const {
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

std::vector<CauseStep> TradeComparison::all_steps() const {
  std::vector<CauseStep> all{
      CauseStep::between(Cause::late_promotion, bare(backtest), bare(informed)),
      CauseStep::between(Cause::late_column, bare(informed), bare(revised)),
      CauseStep::between(Cause::revised_candle, bare(revised), bare(followed))};
  all.insert(all.end(), steps.begin(), steps.end());
  return all;
}

std::optional<Millis> TradeComparison::closed() const {
  std::optional<Millis> latest;
  for (const auto* side : {&backtest, &informed, &revised, &followed, &live}) {
    if (*side) latest = std::max(latest.value_or(0), (*side)->trade.exit_time);
  }
  return latest;
}

void TradeAttribution::file(Side side, std::span<const NamedTrade> trades) {
  for (const NamedTrade& named : trades) cases[{named.pair, named.trade.signal_time}].*side = named;
}

std::int64_t TradeAttribution::first_live_trade(std::int64_t otherwise) const {
  for (const auto& [signal, comparison] : cases) {
    if (comparison.live) otherwise = std::min(otherwise, comparison.live->id);
  }
  return otherwise;
}

std::set<Millis> TradeAttribution::followed_liquidations() const {
  std::set<Millis> times;
  for (const auto& [signal, comparison] : cases) {
    if (comparison.followed && comparison.followed->trade.reason == ExitReason::liquidation)
      times.insert(comparison.followed->trade.exit_time);
  }
  return times;
}

void TradeAttribution::amend(const NamedTrade& live) {
  const auto found = cases.find({live.pair, live.trade.signal_time});
  if (found == cases.end() || !found->second.live || found->second.live->id != live.id) return;
  TradeComparison& comparison = found->second;
  const Trade filed = std::exchange(comparison.live, live)->trade;
  if (comparison.steps.empty()) return;
  Trade funded = filed;
  funded.funding = live.trade.funding;
  funded.profit += funded.funding - filed.funding;
  const std::string remark = "it was booked late";
  if (funded.funding != filed.funding)
    comparison.steps.push_back(CauseStep::between(Cause::funding, filed, funded, remark));
  if (live.trade.fees != filed.fees)
    comparison.steps.push_back(CauseStep::between(Cause::liquidation, funded, live.trade, remark));
}

void TradeAttribution::rewind(Side side, Millis time) {
  for (auto& [signal, comparison] : cases) {
    if (comparison.*side && (comparison.*side)->trade.exit_time >= time) (comparison.*side).reset();
  }
}

std::vector<EvaluationRecord::Match> TradeAttribution::settle(
    const ReplayContext& context, const std::set<Signal>& open,
    const std::set<Signal>& open_elsewhere) {
  std::vector<EvaluationRecord::Match> changed;
  for (auto& [signal, comparison] : cases) {
    if (comparison.steps.empty() && !open.contains(signal)) explain(context, signal, comparison);
    comparison.is_settled = !comparison.steps.empty() && !open_elsewhere.contains(signal);
    const bool is_shown = comparison.is_settled && (comparison.live || comparison.backtest);
    std::string result = is_shown ? to_text(match_json(signal, comparison)) : "";
    Digest digest;
    digest.add_text(result);
    const std::string fingerprint = is_shown ? digest.finish() : "";
    if (std::exchange(comparison.published, fingerprint) == fingerprint) continue;
    changed.push_back({signal.first, signal.second, comparison.live ? comparison.live->id : 0,
                       std::move(result)});
  }
  std::ranges::sort(changed, {},
                    [](const auto& match) { return std::tie(match.signal_time, match.pair); });
  return changed;
}

void TradeAttribution::retire(Millis time) {
  std::erase_if(cases, [&](const auto& entry) {
    const auto& [signal, comparison] = entry;
    const bool is_final =
        comparison.is_settled && comparison.closed().value_or(signal.second) < time;
    if (is_final) add_to(retired, comparison);
    return is_final;
  });
}

Alignment TradeAttribution::totals() const {
  Alignment all = retired;
  for (const auto& [signal, comparison] : cases) {
    if (comparison.is_settled) add_to(all, comparison);
  }
  return all;
}

std::int64_t TradeAttribution::waiting() const {
  return std::ranges::count_if(cases, [](const auto& entry) {
    const TradeComparison& comparison = entry.second;
    return !comparison.is_settled && (comparison.live || comparison.backtest);
  });
}

}  // namespace lockstep
