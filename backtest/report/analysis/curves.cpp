#include "backtest/report/analysis/curves.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep {

std::vector<double> drawdowns(std::span<const double> equity, double initial) {
  std::vector<double> falls;
  falls.reserve(equity.size());
  double peak = initial;
  for (const double value : equity) {
    peak = std::max(peak, value);
    falls.push_back((peak - value) / peak);
  }
  return falls;
}

std::vector<DrawdownSpell> drawdown_spells(std::span<const double> falls, const Market& market,
                                           std::size_t first_row) {
  std::vector<DrawdownSpell> spells;
  Millis close_before = market.time(first_row);
  for (std::size_t index = 0; index < falls.size(); ++index) {
    const Millis close = market.close_time(first_row + index);
    const bool was_under = index > 0 && falls[index - 1] > 0;
    if (falls[index] > 0 && !was_under) spells.push_back({.peak = close_before});
    if (falls[index] > 0 || was_under) {
      DrawdownSpell& spell = spells.back();
      spell.end = close;
      spell.recovered = falls[index] == 0;
      if (falls[index] > spell.depth) {
        spell.depth = falls[index];
        spell.trough = close;
      }
    }
    close_before = close;
  }
  return spells;
}

BuyAndHold buy_and_hold(const Market& market, std::size_t first_row, double cash) {
  const std::size_t pairs = market.pairs().size();
  BuyAndHold held{.pair_returns = std::vector(pairs, undefined)};
  held.equity.reserve(market.rows() - first_row);
  std::vector first_opens(pairs, undefined);
  for (std::size_t row = first_row; row < market.rows(); ++row) {
    double gains = 0;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const Candle& candle = market.row(row)[pair];
      if (!is_defined(first_opens[pair])) first_opens[pair] = candle.open;
      held.pair_returns[pair] = candle.close / first_opens[pair] - 1;
      if (is_defined(first_opens[pair])) gains += held.pair_returns[pair];
    }
    held.equity.push_back(cash * (1 + gains / static_cast<double>(pairs)));
  }
  return held;
}

double exposure(std::span<const Trade> trades, const Market& market, std::size_t first_row) {
  const std::size_t rows = market.rows() - first_row;
  std::vector<int> open(rows + 1);
  for (const Trade& trade : trades) {
    const bool left_at_open = trade.reason == ExitReason::signal;
    ++open[market.row_from(trade.entry_time) - first_row];
    --open[market.row_from(trade.exit_time) - first_row + (left_at_open ? 0 : 1)];
  }
  std::partial_sum(open.begin(), open.end(), open.begin());
  const auto exposed = std::ranges::count_if(open, [](int positions) { return positions > 0; });
  return static_cast<double>(exposed) / static_cast<double>(rows);
}

}  // namespace lockstep
