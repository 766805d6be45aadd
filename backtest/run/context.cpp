#include "backtest/run/context.hpp"

#include <algorithm>

#include "backtest/run/sweep.hpp"
#include "base/error.hpp"
#include "kernels/sweep/scheduler.hpp"

namespace lockstep {

std::size_t rows_in(const Period& period) {
  std::size_t rows = 0;
  for (const RowRange& range : period) rows += range.size();
  return rows;
}

std::vector<Period> split_period(const Period& period, std::size_t parts) {
  const std::size_t rows = rows_in(period);
  if (rows < parts) throw InputError("{} candles cannot make {} folds", rows, parts);
  std::vector<Period> split(parts);
  std::size_t before = 0;
  for (const RowRange& range : period) {
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t first = std::max(rows * part / parts, before);
      const std::size_t end = std::min(rows * (part + 1) / parts, before + range.size());
      if (first < end)
        split[part].push_back({range.first + first - before, range.first + end - before});
    }
    before += range.size();
  }
  return split;
}

ParamSets one_set(std::span<const double> params) {
  return {params.size(), {params.begin(), params.end()}};
}

Backend BacktestContext::backend_for(std::size_t sets, std::size_t rows) const {
  return schedule_backend(*strategy.module, compute, sets, rows * market->pairs().size());
}

std::vector<Metrics> BacktestContext::evaluate(Backend& backend, const ParamSets& sets,
                                               const Period& period) const {
  std::vector<Summary> all;
  Extent extent;
  for (const RowRange& range : period) {
    std::vector<Summary> part =
        run_or_fall_back(backend, *strategy.module, compute, job(range), sets, {.stop = stop});
    for (std::size_t set = 0; set < all.size(); ++set) {
      part[set] = chained(all[set], part[set], terms.cash);
    }
    all = std::move(part);
    extent = extent + Extent::of(job(range));
  }
  std::vector<Metrics> metrics;
  metrics.reserve(all.size());
  for (const Summary& summary : all) metrics.push_back(derive_metrics(summary, extent));
  return metrics;
}

std::vector<Metrics> BacktestContext::evaluate(const ParamSets& sets, const Period& period) const {
  Backend backend = backend_for(sets.size(), rows_in(period));
  return evaluate(backend, sets, period);
}

Metrics BacktestContext::evaluate(std::span<const double> params, const Period& period) const {
  Backend scalar{.kernel = &strategy.module->scalar};
  return evaluate(scalar, one_set(params), period).front();
}

DailyReturns BacktestContext::daily(const ParamSets& sets, const RowRange& range) const {
  Compute on_cpu = compute;
  if (on_cpu.backend == BackendRequest::cuda) on_cpu.backend = BackendRequest::automatic;
  // The count of candles is left at 0, so that `automatic` never chooses a GPU.
  return daily_returns(choose_backend(*strategy.module, on_cpu, sets.size()), job(range), sets,
                       {.stop = stop});
}

}  // namespace lockstep
