#pragma once

#include <stop_token>
#include <vector>

#include "backtest/run/metrics.hpp"
#include "backtest/settings.hpp"
#include "kernels/model/market.hpp"
#include "kernels/run.hpp"

namespace lockstep {

struct RowRange {
  std::size_t first = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - first; }
};

/// Each range is traded on its own: from the starting cash, and closing what is open at its end.
using Period = std::vector<RowRange>;

std::size_t rows_in(const Period& period);
/// Into parts that differ by a row at most. Throws an InputError if it has too few rows.
std::vector<Period> split_period(const Period& period, std::size_t parts);

/// What parameter sets are tried on.
struct BacktestContext {
  StrategyChoice strategy;  ///< With the values of the parameters that are not searched.
  const Market* market = nullptr;
  AccountSettings terms;
  Compute compute;
  std::stop_token stop;

  Job job(const RowRange& range) const { return market->job(terms, range.first, range.end); }
  /// The close of the range's last candle.
  Millis end_time(const RowRange& range) const {
    return market->time(range.end - 1) + market->timeframe();
  }

  Backend backend_for(std::size_t sets, std::size_t rows) const;
  /// Throws Cancelled when stopped. `backend` changes if a GPU fails.
  std::vector<Metrics> evaluate(Backend& backend, const ParamSets& sets,
                                const Period& period) const;
  std::vector<Metrics> evaluate(const ParamSets& sets, const Period& period) const;
  Metrics evaluate(std::span<const double> params, const Period& period) const;
  DailyReturns daily(const ParamSets& sets, const RowRange& range) const;
};

/// BacktestContext::evaluate() on other machines. It says in the Backend what ran.
using RemoteEvaluator = std::function<std::vector<Metrics>(const BacktestContext&, Backend&,
                                                           const ParamSets&, const Period&)>;

ParamSets one_set(std::span<const double> params);

}  // namespace lockstep
