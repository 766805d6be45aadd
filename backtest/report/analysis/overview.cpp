#include "backtest/report/analysis/overview.hpp"

#include <algorithm>

#include "backtest/report/analysis/breakdowns.hpp"
#include "backtest/report/analysis/tally.hpp"
#include "backtest/report/output.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

Figure metric(const Analysis& analysis, std::string_view name, std::string_view label) {
  const MetricField& field = metric_named(name);
  return {field.name, label, field.unit, analysis.result.metrics.*field.value};
}

FigureGroup returns_section(const Analysis& analysis) {
  return {"Returns",
          {metric(analysis, "final_equity", "Final equity"),
           metric(analysis, "total_return", "Total return"),
           metric(analysis, "cagr", "CAGR"),
           {"buy_and_hold_return", "Buy and hold", Unit::fraction,
            analysis.held.equity.back() / analysis.terms.cash - 1},
           metric(analysis, "sharpe", "Sharpe"),
           metric(analysis, "sortino", "Sortino"),
           metric(analysis, "calmar", "Calmar"),
           metric(analysis, "profit_factor", "Profit factor"),
           metric(analysis, "fees", "Fees")}};
}

FigureGroup risk_section(const Analysis& analysis, const Tally& all, Millis deepest,
                         Millis longest) {
  return {"Risk",
          {metric(analysis, "max_drawdown", "Max drawdown"),
           {"max_drawdown_seconds", "Its length", Unit::seconds, seconds_of(deepest)},
           {"longest_drawdown_seconds", "Longest drawdown", Unit::seconds, seconds_of(longest)},
           {"buy_and_hold_max_drawdown", "Buy-and-hold drawdown", Unit::fraction,
            std::ranges::max(drawdowns(analysis.held.equity, analysis.terms.cash))},
           {"exposure", "Exposure", Unit::fraction,
            exposure(analysis.result.trades, analysis.market, analysis.first_row)},
           {"mean_mfe", "Mean MFE", Unit::fraction, all.favourable.mean()},
           {"mean_mae", "Mean MAE", Unit::fraction, all.adverse.mean()},
           {"worst_mae", "Worst MAE", Unit::fraction, all.adverse.most},
           {"mean_seconds_held", "Mean time held", Unit::seconds, all.seconds_held.mean()}}};
}

FigureGroup trades_section(const Analysis& analysis, const Tally& all) {
  return {"Trades",
          {metric(analysis, "trades", "Trades"),
           metric(analysis, "skipped_entries", "Skipped entries"),
           metric(analysis, "win_rate", "Win rate"),
           metric(analysis, "expectancy", "Expectancy"),
           {"mean_win", "Mean win", Unit::money, all.wins.mean()},
           {"mean_loss", "Mean loss", Unit::money, all.losses.mean()},
           {"mean_r", "Mean R", Unit::ratio, all.r_multiples.mean()},
           {"best_r", "Best R", Unit::ratio, all.r_multiples.most},
           {"worst_r", "Worst R", Unit::ratio, all.r_multiples.least}}};
}

/// Adds one figure to each section.
void add_contract_figures(std::vector<FigureGroup>& sections, const std::vector<Trade>& trades) {
  double funding = 0;
  double liquidations = 0;
  Sample leverage;
  for (const Trade& trade : trades) {
    funding += trade.funding;
    liquidations += trade.reason == ExitReason::liquidation ? 1 : 0;
    leverage.add(trade.leverage);
  }
  sections.at(0).figures.push_back({"funding", "Funding", Unit::money, funding});
  sections.at(1).figures.push_back({"liquidations", "Liquidations", Unit::count, liquidations});
  sections.at(2).figures.push_back(
      {"mean_leverage", "Mean leverage", Unit::ratio, leverage.mean()});
}

void add_figures(Json& json, const FigureGroup& group) {
  for (const Figure& figure : group.figures) {
    json[std::string(figure.name)] = figure_json(figure.value, figure.unit);
  }
}

Json spell_json(const std::optional<DrawdownSpell>& spell) {
  if (!spell) return nullptr;
  return {{"peak", format_time(spell->peak)},
          {"trough", format_time(spell->trough)},
          {"recovery", spell->recovered ? Json(format_time(spell->end)) : Json()}};
}

}  // namespace

Overview overview_of(const Analysis& analysis) {
  Tally all;
  for (std::size_t trade = 0; trade < analysis.excursions.size(); ++trade) {
    all.add(analysis.result.trades[trade], analysis.excursions[trade]);
  }
  std::optional<DrawdownSpell> deepest;
  Millis longest = 0;
  for (const DrawdownSpell& spell :
       drawdown_spells(analysis.falls, analysis.market, analysis.first_row)) {
    if (!deepest || spell.depth > deepest->depth) deepest = spell;
    longest = std::max(longest, spell.length());
  }
  Overview overview{
      .cash = analysis.terms.cash,
      .sections = {returns_section(analysis),
                   risk_section(analysis, all, deepest ? deepest->length() : 0, longest),
                   trades_section(analysis, all)},
      .deepest_drawdown = deepest,
      .breakdowns = breakdowns_of(analysis)};
  if (analysis.terms.trades_perpetuals())
    add_contract_figures(overview.sections, analysis.result.trades);
  return overview;
}

Json overview_json(const Overview& overview) {
  Json figures;
  for (const FigureGroup& section : overview.sections) add_figures(figures, section);
  for (const MetricField& field : metric_fields) figures.erase(std::string(field.name));
  figures["deepest_drawdown"] = spell_json(overview.deepest_drawdown);

  Json by;
  for (const Breakdown& breakdown : overview.breakdowns) {
    const std::string name(breakdown.name);
    Json& rows = by[name] = Json::array();
    for (const FigureGroup& row : breakdown.rows) {
      add_figures(rows.emplace_back(Json{{name, text_or_null(row.title)}}), row);
    }
  }
  return {{"analysis", figures}, {"by", by}};
}

}  // namespace lockstep
