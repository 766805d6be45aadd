// Times a job on the GPU beside all cores, transfers and the check on the CPU included.
#pragma once

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <random>

#include "support/rough.hpp"

namespace lockstep::test {

inline constexpr int candles = 176'585;
inline constexpr Millis timeframe = 5 * millis_per_minute;

/// A walk that moves about as much as Bitcoin does, since the number of fills affects the speed.
inline Series random_walk(unsigned seed, int length) {
  std::mt19937 random(seed);
  std::normal_distribution<double> move(0, 0.0015);
  Series series{std::to_string(seed)};
  double close = 30'000;
  for (Millis index = 0; index < length; ++index) {
    const double open = close;
    close = open * (1 + move(random));
    const double wick = open * std::abs(move(random)) / 2;
    series.candles.push_back({new_year + index * timeframe, open, std::max(open, close) + wick,
                              std::min(open, close) - wick, close, 10});
  }
  return series;
}

struct Timed {
  std::vector<Summary> summaries;
  double rate;  ///< Million candles a second.
};

inline Timed timed(const StrategyModule& strategy, BackendRequest request, const Job& job,
                   const ParamSets& sets) {
  const Backend backend = choose_backend(strategy, {request}, sets.size());
  const auto started = std::chrono::steady_clock::now();
  std::vector<Summary> summaries = run_sets(backend, job, sets);
  const std::chrono::duration<double, std::micro> taken =
      std::chrono::steady_clock::now() - started;
  return {std::move(summaries),
          static_cast<double>(sets.size() * job.rows * job.pairs) / taken.count()};
}

/// Prints one line of the table. Throws if the GPU's results differ from the CPU's.
inline void race(const StrategyModule& strategy, const Market& market, const ParamSets& sets,
                 const AccountSettings& terms = {}) {
  constexpr std::size_t most_on_cpu = 32'768;
  const Job job = market.job(terms, 0, market.rows());
  ParamSets first = sets;
  first.values.resize(std::min(sets.size(), most_on_cpu) * sets.params);
  const Timed gpu = timed(strategy, BackendRequest::cuda, job, sets);
  const Timed cpu = timed(strategy, BackendRequest::simd, job, first);
  if (!std::equal(cpu.summaries.begin(), cpu.summaries.end(), gpu.summaries.begin(), same_bits)) {
    throw std::runtime_error("the GPU's bits differ from the CPU's");
  }
  std::cout << std::fixed << std::setprecision(0) << std::setw(16) << strategy.name << std::setw(7)
            << job.pairs << std::setw(10) << sets.size() << std::setw(10) << gpu.rate
            << std::setw(10) << cpu.rate << std::setprecision(2) << std::setw(10)
            << gpu.rate / cpu.rate << '\n'
            << std::flush;
}

inline void print_heading(const StrategyModule& strategy) {
  std::cout << "GPU: " << choose_backend(strategy, {BackendRequest::cuda}, 1).detail
            << "\nCPU: " << choose_backend(strategy, {BackendRequest::simd}, 1'000'000).detail
            << ", on the first 32,768 sets\nMillion candles a second, on " << candles
            << " candles in all\n        strategy  pairs      sets       GPU       CPU     ratio\n";
}

}  // namespace lockstep::test
