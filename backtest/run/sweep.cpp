#include "backtest/run/sweep.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <numeric>

#include "backtest/run/backtest.hpp"
#include "base/digest.hpp"
#include "kernels/cuda/gpus.hpp"
#include "kernels/sweep/scheduler.hpp"

namespace lockstep {
namespace {

/// A sort key on which better sets come first, and ruined sets after all others.
std::pair<bool, double> badness(const Metrics& metrics, const MetricField& objective) {
  const double value = for_ranking(objective, metrics);
  if (!is_defined(value)) return {metrics.is_ruined(), std::numeric_limits<double>::infinity()};
  return {metrics.is_ruined(), objective.lower_is_better ? value : -value};
}

bool may_move_to_cpu(const Compute& compute, const DeviceError& error) {
  const bool wrong_bits = dynamic_cast<const BitsDiffer*>(&error) != nullptr;
  return compute.must_finish || (compute.backend == BackendRequest::automatic && !wrong_bits);
}

}  // namespace

std::vector<Summary> run_or_fall_back(Backend& backend, const StrategyModule& strategy,
                                      const Compute& compute, const Job& job, const ParamSets& sets,
                                      const Supervision& supervision) {
  if (backend.scheduler) return backend.scheduler->run(backend, job, sets, supervision);
  try {
    return run_sets(backend, job, sets, supervision);
  } catch (const DeviceError& error) {
    if (!may_move_to_cpu(compute, error)) throw;
    backend = in_place_of_gpu(strategy, compute, sets.size(), error.what());
    return run_sets(backend, job, sets, supervision);
  }
}

SweepResult sweep(const StrategyModule& strategy, const ParamSets& sets, const Job& job,
                  const Compute& compute, const MetricField& objective, Supervision supervision) {
  using Clock = std::chrono::steady_clock;
  SweepResult result{.backend =
                         schedule_backend(strategy, compute, sets.size(), traded_candles(job))};
  const auto derive = [&](std::span<const Summary> summaries) {
    result.metrics.clear();
    result.metrics.reserve(summaries.size());
    for (const Summary& summary : summaries) result.metrics.push_back(derive_metrics(summary, job));
  };
  supervision.winner = [&](std::span<const Summary> summaries) {
    derive(summaries);
    return best_sets(result, objective, 1).front();
  };

  const auto started = Clock::now();
  const std::vector<Summary> summaries =
      run_or_fall_back(result.backend, strategy, compute, job, sets, supervision);
  // On a GPU alone, `supervision.winner` has already derived the metrics.
  if (!result.backend.gpu) derive(summaries);
  result.seconds = std::chrono::duration<double>(Clock::now() - started).count();

  result.digest = digest_of(result.metrics);
  return result;
}

std::string digest_of(std::span<const Metrics> all) {
  Digest digest;
  for (const Metrics& metrics : all) add_to(digest, metrics);
  return digest.finish();
}

std::vector<std::size_t> best_sets(const SweepResult& result, const MetricField& objective,
                                   std::size_t count) {
  std::vector<std::size_t> order(result.metrics.size());
  std::iota(order.begin(), order.end(), 0);
  const auto cut = order.begin() + static_cast<std::ptrdiff_t>(std::min(count, order.size()));
  std::ranges::partial_sort(order, cut, {}, [&](std::size_t set) {
    return std::pair(badness(result.metrics[set], objective), set);
  });
  order.erase(cut, order.end());
  return order;
}

std::size_t rank_of(const SweepResult& result, const MetricField& objective, std::size_t set) {
  const auto own = badness(result.metrics[set], objective);
  return 1 + std::ranges::count_if(result.metrics, [&](const Metrics& other) {
           return badness(other, objective) < own;
         });
}

}  // namespace lockstep
