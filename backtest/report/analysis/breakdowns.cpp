#include "backtest/report/analysis/breakdowns.hpp"

#include <map>

#include "backtest/names.hpp"
#include "backtest/report/analysis/tally.hpp"
#include "base/time/time.hpp"
#include "kernels/loop/equity_stats.hpp"

namespace lockstep {
namespace {

template <class KeyOf>
auto tally_by(const Analysis& analysis, const KeyOf& key_of) {
  std::map<decltype(key_of(Trade{})), Tally> groups;
  for (std::size_t index = 0; index < analysis.excursions.size(); ++index) {
    const Trade& trade = analysis.result.trades[index];
    groups[key_of(trade)].add(trade, analysis.excursions[index]);
  }
  return groups;
}

FigureGroup row_of(std::string title, const Tally& tally) {
  return {std::move(title),
          {{"trades", "Trades", Unit::count, tally.profits.count},
           {"win_rate", "Win rate", Unit::fraction, ratio(tally.wins.count, tally.profits.count)},
           {"profit", "Profit", Unit::money, tally.profits.sum},
           {"expectancy", "Expectancy", Unit::money, tally.profits.mean()},
           {"profit_factor", "P. factor", Unit::ratio, ratio(tally.wins.sum, -tally.losses.sum)},
           {"mean_r", "Mean R", Unit::ratio, tally.r_multiples.mean()},
           {"fees", "Fees", Unit::money, tally.fees}}};
}

Figure held_figure(double held_return) {
  return {"buy_and_hold_return", "Buy and hold", Unit::fraction, held_return};
}

/// Makes a row for each name that trades have, or no rows if all have the name `usual`.
template <class NameOf>
std::vector<FigureGroup> rows_by(const Analysis& analysis, const NameOf& name_of_trade,
                                 std::string_view usual = {}) {
  std::vector<FigureGroup> rows;
  for (const auto& [name, tally] : tally_by(analysis, name_of_trade)) {
    rows.push_back(row_of(std::string(name), tally));
  }
  if (rows.size() == 1 && rows.front().title == usual) rows.clear();
  return rows;
}

std::vector<FigureGroup> rows_by_pair(const Analysis& analysis) {
  auto groups = tally_by(analysis, [](const Trade& trade) { return trade.pair; });
  std::vector<FigureGroup> rows;
  for (int pair = 0; pair < std::ssize(analysis.market.pairs()); ++pair) {
    rows.push_back(row_of(analysis.market.pairs()[pair], groups[pair]));
    rows.back().figures.push_back(held_figure(analysis.held.pair_returns[pair]));
  }
  return rows;
}

std::string month_of(Millis time) { return format_time(time).substr(0, sizeof "2024-01" - 1); }

std::vector<FigureGroup> rows_by_month(const Analysis& analysis) {
  std::map<std::string, std::size_t> last_rows;
  for (std::size_t index = 0; index < analysis.rows();) {
    const Millis time = analysis.time(index);
    index = analysis.market.row_from(end_of_day(time)) - analysis.first_row;
    last_rows[month_of(time)] = index - 1;
  }
  auto groups = tally_by(analysis, [](const Trade& trade) { return month_of(trade.exit_time); });
  std::vector<FigureGroup> rows;
  double equity = analysis.terms.cash;
  double held = analysis.terms.cash;
  for (const auto& [month, last] : last_rows) {
    auto& figures = rows.emplace_back(row_of(month, groups[month])).figures;
    figures.push_back(
        {"return", "Return", Unit::fraction, ratio(analysis.curves.equity[last], equity) - 1});
    figures.push_back(held_figure(analysis.held.equity[last] / held - 1));
    equity = analysis.curves.equity[last];
    held = analysis.held.equity[last];
  }
  return rows;
}

}  // namespace

std::vector<Breakdown> breakdowns_of(const Analysis& analysis) {
  const auto side = [](const Trade& trade) { return side_name(trade.side); };
  const auto reason = [](const Trade& trade) { return name_of(trade.reason); };
  const auto tag = [&](int Trade::* which) {
    return [&, which](const Trade& trade) { return tag_name(analysis.strategy, trade.*which); };
  };
  return {{"pair", "Pair", rows_by_pair(analysis)},
          {"side", "Side", rows_by(analysis, side, side_name(1))},
          {"exit_reason", "Exit reason", rows_by(analysis, reason)},
          {"entry_tag", "Entry tag", rows_by(analysis, tag(&Trade::entry_tag))},
          {"exit_tag", "Exit tag", rows_by(analysis, tag(&Trade::exit_tag))},
          {"month", "Month", rows_by_month(analysis)}};
}

}  // namespace lockstep
