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

/// One or more ranges of rows. Each is traded on its own: it begins with the starting cash, and
/// closes what is open at its end.
using Period = std::vector<RowRange>;

std::size_t rows_in(const Period& period);
/// Splits a period into parts whose lengths differ by at most a row. Throws an InputError if it has
/// too few rows.
std::vector<Period> split_period(const Period& period, std::size_t parts);

/// All that a backtest needs besides its parameter sets and its period: the strategy, the market,
/// the account and the hardware.
struct BacktestContext {
  StrategyChoice strategy;  ///< Holds the values of the parameters that are not searched.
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
  /// Backtests each set. Throws Cancelled when stopped. `backend` changes if a GPU fails.
  std::vector<Metrics> evaluate(Backend& backend, const ParamSets& sets,
                                const Period& period) const;
  std::vector<Metrics> evaluate(const ParamSets& sets, const Period& period) const;
  Metrics evaluate(std::span<const double> params, const Period& period) const;
  DailyReturns daily(const ParamSets& sets, const RowRange& range) const;
};

/// Does the work of BacktestContext::evaluate() on other machines, and sets the Backend to what
/// ran.
using RemoteEvaluator = std::function<std::vector<Metrics>(const BacktestContext&, Backend&,
                                                           const ParamSets&, const Period&)>;

ParamSets one_set(std::span<const double> params);

}  // namespace lockstep
