#include "backtest/adapt/warming.hpp"

#include <algorithm>

#include "kernels/states.hpp"

namespace lockstep {

Context context_at(const Market& market, const StrategyModule& strategy, std::size_t row,
                   std::size_t pair) {
  const std::size_t cell = row * market.pairs().size() + pair;
  return {market.row(row)[pair], market.timeframe(),
          market.extras.others.data() + row * strategy.other_pairs.size(),
          market.extras.columns.data() + cell * strategy.columns.size()};
}

Warmed warm_up(const Market& market, const StrategyChoice& strategy, const Terms& terms,
               std::span<const Holdings<double>> held) {
  StrategyStates states(*strategy.module, strategy.params, market.timeframe(), held.size());
  std::vector<double> stances(held.size(), undefined);
  for (std::size_t row = 0; row < market.rows(); ++row) {
    for (std::size_t pair = 0; pair < held.size(); ++pair) {
      if (!exists(market.row(row)[pair])) continue;
      const bool was_open = static_cast<double>(market.time(row)) >= held[pair].entry_time;
      const Asked asked = states.decide(pair, context_at(market, *strategy.module, row, pair),
                                        was_open ? held[pair] : Holdings<double>{}, terms);
      if (asked.entry.side != 0 || asked.exit) stances[pair] = asked.entry.side;
    }
  }
  return {states.save(), std::move(stances)};
}

void hand_over(Plan& plan, const Holdings<double>& held, double stance) {
  if (!is_defined(stance)) return;
  if (plan.entry.side != stance) plan.drop_entry();
  if (held.quantity == 0 || held.side == stance || (plan.exit && plan.keep == 0)) return;
  plan.leave_whole(-1);
}

void take_over(Progress& progress, const Market& market, const StrategyChoice& strategy,
               const Terms& terms, bool is_promotion) {
  std::vector<Holdings<double>> held(progress.books.size());
  std::ranges::transform(progress.books, held.begin(),
                         [](const Book& book) { return book.trip.held; });
  Warmed warmed = warm_up(market, strategy, terms, held);
  progress.states = std::move(warmed.states);
  for (std::size_t pair = 0; is_promotion && pair < held.size(); ++pair) {
    hand_over(progress.books[pair].plan, held[pair], warmed.stances[pair]);
  }
}

}  // namespace lockstep
