#include "backtest/sweep.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <numeric>

#include "base/digest.hpp"

namespace lockstep {
namespace {

double badness(const Metrics& metrics, const MetricField& objective) {
  const double value = metrics.*objective.value;
  if (!is_defined(value)) return std::numeric_limits<double>::infinity();
  return objective.lower_is_better ? value : -value;
}

}  // namespace

SweepResult sweep(const StrategyModule& strategy, const ParamSets& sets, const Job& job,
                  const Compute& compute, const Supervision& supervision) {
  using Clock = std::chrono::steady_clock;
  SweepResult result{.backend = choose_backend(strategy, compute, sets.size())};
  const auto started = Clock::now();
  result.metrics.reserve(sets.size());
  for (const Summary& summary : run_sets(result.backend, job, sets, supervision)) {
    result.metrics.push_back(derive_metrics(summary, job));
  }
  result.seconds = std::chrono::duration<double>(Clock::now() - started).count();

  Digest digest;
  for (const Metrics& metrics : result.metrics) add_to(digest, metrics);
  result.digest = digest.finish();
  return result;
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
  const double own = badness(result.metrics[set], objective);
  return 1 + std::ranges::count_if(result.metrics, [&](const Metrics& other) {
           return badness(other, objective) < own;
         });
}

}  // namespace lockstep
