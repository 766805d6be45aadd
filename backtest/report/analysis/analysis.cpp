#include "backtest/report/analysis/analysis.hpp"

#include <utility>

namespace lockstep {

Analysis::Analysis(const StrategyChoice& choice, const Market& traded, const Job& job,
                   BacktestResult backtest, bool with_traces)
    : strategy(*choice.module),
      market(traded),
      first_row(job.warmup_rows),
      terms(job.terms),
      result(std::move(backtest)),
      curves(record(strategy, job, choice.params, with_traces)),
      falls(drawdowns(curves.equity, terms.cash)),
      held(buy_and_hold(market, first_row, terms.cash)) {
  excursions.reserve(result.trades.size());
  for (const Trade& trade : result.trades) excursions.push_back(excursion_of(trade, market));
}

}  // namespace lockstep
