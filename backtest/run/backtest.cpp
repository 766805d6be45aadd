#include "backtest/run/backtest.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "kernels/run.hpp"

namespace lockstep {

BacktestResult backtest(const StrategyChoice& strategy, const Job& job, const Compute& compute) {
  Backend backend = choose_backend(*strategy.module, compute, 1);
  if (backend.gpu) backend.detail += "; the trades are listed by the CPU run that checks it";
  Run run = run_set(backend, job, strategy.params);
  const Metrics metrics = derive_metrics(run.summary, job);

  Digest digest;
  add_to(digest, metrics);
  for (const Trade& trade : run.trades) {
    for (const double value :
         {static_cast<double>(trade.pair), static_cast<double>(trade.entry_time),
          static_cast<double>(trade.exit_time), trade.entry_price, trade.exit_price, trade.quantity,
          trade.fees, trade.profit, static_cast<double>(trade.reason), trade.side,
          static_cast<double>(trade.entry_tag), static_cast<double>(trade.exit_tag)}) {
      digest.add(value);
    }
  }
  return {std::move(backend), metrics, std::move(run.trades), digest.finish(), run.departures};
}

std::size_t traded_candles(const Job& job) {
  return std::count_if(job.candles + job.warmup_rows * job.pairs,
                       job.candles + job.rows * job.pairs,
                       [](const Candle& candle) { return exists(candle); });
}

}  // namespace lockstep
