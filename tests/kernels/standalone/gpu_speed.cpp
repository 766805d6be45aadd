// Times the GPU beside all cores, transfers and the check on the CPU included.
// Usage: lockstep_gpu_speed [MOST_SETS]
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <random>

#include "support/rough.hpp"

namespace lockstep::test {
namespace {

constexpr int candles = 176'585;
constexpr Millis timeframe = 5 * millis_per_minute;

/// A walk that moves about as much as Bitcoin does, since the number of fills affects the speed.
Series random_walk(unsigned seed, int length) {
  std::mt19937 random(seed);
  std::normal_distribution<double> move(0, 0.0015);
  Series series{"W" + std::to_string(seed)};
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

/// Sets in the order of a sweep: 64 slow periods for each of 64 fast ones, and then other stops.
ParamSets ema_grid(int count) {
  ParamSets sets{.params = 4};
  for (int set = 0; set < count; ++set) {
    const int stop = set / 4096;
    sets.values.insert(sets.values.end(),
                       {5.0 + set / 64 % 64, 70.0 + set % 64, 0.02 + 0.0001 * stop, 0.04});
  }
  return sets;
}

struct Timed {
  std::vector<Summary> summaries;
  double rate;  ///< Million candles a second.
};

Timed timed(const StrategyModule& strategy, BackendRequest request, const Job& job,
            const ParamSets& sets) {
  const Backend backend = choose_backend(strategy, {request}, sets.size());
  const auto started = std::chrono::steady_clock::now();
  std::vector<Summary> summaries = run_sets(backend, job, sets);
  const std::chrono::duration<double, std::micro> taken =
      std::chrono::steady_clock::now() - started;
  return {std::move(summaries),
          static_cast<double>(sets.size() * job.rows * job.pairs) / taken.count()};
}

void race(const StrategyModule& strategy, const Market& market, const ParamSets& sets) {
  constexpr std::size_t most_on_cpu = 32'768;
  const Job job = market.job({}, 0, market.rows());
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

void race_all(int most_sets) {
  const StrategyModule& ema_cross = bundled_strategies().front();
  std::cout << "GPU: " << choose_backend(ema_cross, {BackendRequest::cuda}, 1).detail
            << "\nCPU: " << choose_backend(ema_cross, {BackendRequest::simd}, 1'000'000).detail
            << ", on the first 32,768 sets\nMillion candles a second, on " << candles
            << " candles in all\n        strategy  pairs      sets       GPU       CPU     ratio\n";
  const Market one({random_walk(1, candles)}, timeframe);
  for (const int count : {100, 1000, 10'000, 100'000, 262'144, 1'000'000}) {
    if (count <= most_sets) race(ema_cross, one, ema_grid(count));
  }

  const int count = std::min(most_sets, 65'536);
  std::vector<Series> ten;
  for (unsigned seed = 1; seed <= 10; ++seed) ten.push_back(random_walk(seed, candles / 10));
  race(ema_cross, Market(ten, timeframe), ema_grid(count));
  for (const StrategyModule& strategy : bundled_strategies().subspan(1)) {
    race(strategy, one, scattered_sets(strategy, 1, count));
  }
}

}  // namespace
}  // namespace lockstep::test

int main(int argc, char** argv) {
  try {
    lockstep::test::race_all(argc > 1 ? std::stoi(argv[1]) : 1'000'000);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
