#include "backtest/validation/monte_carlo.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backtest/run/sweep.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "base/digest.hpp"
#include "base/time/stopwatch.hpp"
#include "kernels/loop/paths.hpp"

namespace lockstep {
namespace {

/// Undefined where the series has no candle.
double log_return(const Job& job, std::size_t row, int series) {
  if (!has_candle(job, row, series)) return undefined;
  return natural_log(series_candle(job, row, series).close / real_price_before(job, row, series));
}

/// Estimates the bootstrap's block length. Returns barely depend on earlier ones but their sizes
/// do, so it takes the longer of the two estimates.
double estimate_block(const Job& job) {
  std::vector<double> returns(job.rows - job.warmup_rows);
  for (std::size_t step = 0; step < returns.size(); ++step) {
    for (int pair = 0; pair < job.pairs; ++pair) {
      if (const double change = log_return(job, job.warmup_rows + step, pair); is_defined(change))
        returns[step] += change;
    }
  }
  const double of_returns = best_block_length(returns);
  for (double& change : returns) change = std::abs(change);
  // Round it, so that the paths do not depend on the last bits of the C library's functions.
  return std::max(1.0, std::round(std::max(of_returns, best_block_length(returns))));
}

/// Centres the returns, and gives their mean and deviation. Holes stay undefined.
std::pair<double, double> centre(std::vector<double>& returns) {
  std::vector<double> present = returns;
  std::erase_if(present, [](double change) { return !is_defined(change); });
  if (present.empty()) return {};
  const double mean = mean_of(present);
  double squares = 0;
  for (const double change : present) squares += (change - mean) * (change - mean);
  for (double& change : returns) change -= mean;
  return {mean, std::sqrt(squares / std::max(static_cast<double>(present.size()) - 1, 1.0))};
}

/// The correlation of two centred series, over the rows in which both are defined.
double correlation(std::span<const double> one, std::span<const double> other) {
  double products = 0;
  double own_squares = 0;
  double other_squares = 0;
  for (std::size_t row = 0; row < one.size(); ++row) {
    if (!is_defined(one[row] + other[row])) continue;
    products += one[row] * other[row];
    own_squares += one[row] * one[row];
    other_squares += other[row] * other[row];
  }
  return products == 0 ? 0 : products / std::sqrt(own_squares * other_squares);
}

std::vector<double> estimate_motion(const Job& job) {
  const std::size_t count = job.pairs + job.paths.others;
  const std::size_t width = RandomPaths::motion_width(count);
  std::vector<double> motion(count * width);
  std::vector<std::vector<double>> returns(count);
  for (std::size_t series = 0; series < count; ++series) {
    std::vector<double>& own = returns[series];
    for (std::size_t row = job.warmup_rows; row < job.rows; ++row)
      own.push_back(log_return(job, row, static_cast<int>(series)));
    std::tie(motion[series * width], motion[series * width + 1]) = centre(own);

    double* const factor = &motion[series * width + 2];
    for (std::size_t other = 0; other <= series; ++other) {
      const double* const others = &motion[other * width + 2];
      const double rest = correlation(own, returns[other]) -
                          std::inner_product(factor, factor + other, others, 0.0);
      // In this Cholesky factor, a series that earlier ones fully explain adds no shock.
      if (other == series) {
        factor[other] = rest > 1e-12 ? std::sqrt(rest) : 0;
      } else if (others[other] > 0) {
        factor[other] = rest / others[other];
      }
    }
    // Correlations from different periods can conflict, so rescale to keep the volatility.
    const double length = std::sqrt(std::inner_product(factor, factor + series + 1, factor, 0.0));
    for (std::size_t other = 0; other <= series && length > 1; ++other) factor[other] /= length;
  }
  return motion;
}

}  // namespace

PathJob::PathJob(const StrategyModule& strategy, const Job& real,
                 const MonteCarloSettings& settings)
    : job_(real) {
  job_.details = nullptr;
  job_.detail_starts = nullptr;
  job_.paths = {.model = settings.model,
                .seed = settings.seed,
                .others = static_cast<int>(strategy.other_pairs.size()),
                .columns = static_cast<int>(strategy.columns.size())};
  if (settings.model == PathModel::gbm) {
    motion_ = estimate_motion(job_);
  } else {
    block_ = settings.block ? *settings.block : estimate_block(job_);
    job_.paths.restart_below = static_cast<std::uint64_t>(0x1p32 / block_);
  }
}

Job PathJob::job(std::size_t first_path) const {
  Job job = job_;
  job.paths.first = low_word(first_path);
  if (!motion_.empty()) job.paths.motion = motion_.data();
  return job;
}

MonteCarlo::MonteCarlo(const BacktestContext& context, const RowRange& rows,
                       const MonteCarloSettings& given,
                       const std::function<void(std::size_t)>& progress)
    : settings(given), real(context.evaluate(context.strategy.params, {rows})) {
  const StrategyModule& strategy = *context.strategy.module;
  const PathJob drawn(strategy, context.job(rows), settings);
  block = drawn.block();
  ParamSets sets{.params = strategy.params.size(), .empty_sets = settings.paths};
  for (std::size_t path = 0; path < settings.paths; ++path) sets.add(context.strategy.params);
  backend = for_random_paths(context.backend_for(settings.paths, rows.size()), strategy,
                             context.compute, settings.paths);

  const Stopwatch running;
  Digest all;
  for (const Summary& summary : run_or_fall_back(backend, strategy, context.compute, drawn.job(),
                                                 sets, {progress, context.stop})) {
    add_to(all, paths.emplace_back(derive_metrics(summary, drawn.job())));
  }
  seconds = running.seconds();
  digest = all.finish();
}

double MonteCarlo::percentile_of(double Metrics::* metric, double share) const {
  std::vector<double> values;
  for (const Metrics& path : paths) {
    if (is_defined(path.*metric)) values.push_back(path.*metric);
  }
  return percentile(std::move(values), share);
}

double MonteCarlo::share_of_paths(const std::function<bool(const Metrics&)>& counts) const {
  return static_cast<double>(std::ranges::count_if(paths, counts)) /
         static_cast<double>(paths.size());
}

Fan::Fan(const BacktestContext& context, const RowRange& range, const MonteCarloSettings& settings)
    : paths(std::min<std::size_t>(settings.paths, 300)) {
  const std::size_t points = std::min<std::size_t>(range.size(), 300);
  for (std::size_t point = 0; point < points; ++point) {
    rows.push_back(range.first + spread_index(point, points, range.size()));
  }
  const auto equity_on = [&](const Job& job) {
    const std::vector<double> all =
        record(*context.strategy.module, job, context.strategy.params, false).equity;
    std::vector<double> some;
    some.reserve(points);
    for (const std::size_t row : rows) some.push_back(all[row - range.first]);
    return some;
  };
  real = equity_on(context.job(range));

  const PathJob drawn(*context.strategy.module, context.job(range), settings);
  const Job job = drawn.job();
  std::vector<std::byte> room(room_for_path(job) * sizeof(double));
  const LaneCode& lanes = lane_code_of(usable_simd().back());
  std::vector<std::vector<double>> by_point(points);
  for (std::size_t path = 0; path < paths; ++path) {
    if (context.stop.stop_requested()) throw Cancelled();
    const std::vector<double> equity = equity_on(lanes.draw_path(job, path, room.data()));
    for (std::size_t point = 0; point < points; ++point) {
      if (is_defined(equity[point])) by_point[point].push_back(equity[point]);
    }
  }
  for (std::size_t band = 0; band < bands.size(); ++band) {
    for (const auto& values : by_point)
      bands.at(band).push_back(percentile(values, reported_percentiles.at(band) / 100.0));
  }
}

}  // namespace lockstep
