// Times one sweep on each back end, side by side. Usage: build/bench/sweep [CANDLES.csv[.gz]]
#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <iostream>

#include <fmt/core.h>

#include "backtest/run/grid.hpp"
#include "data/generated.hpp"
#include "plain_loop.hpp"

namespace lockstep::bench {
namespace {

constexpr int rounds = 5;
constexpr double wanted_ratio = 2.5;

struct Contender {
  std::string name;
  std::function<std::vector<Summary>()> run;
  double best_seconds = HUGE_VAL;
};

bool same_work(const Summary& one, const Summary& other) {
  return one.trades == other.trades && std::abs(one.final_equity / other.final_equity - 1) < 1e-9;
}

/// Times the contenders in turns, so that a machine whose speed drifts slows them all alike.
void race(std::vector<Contender>& contenders) {
  using Clock = std::chrono::steady_clock;
  const std::vector<Summary> expected = contenders.front().run();
  for (int round = 0; round < rounds; ++round) {
    for (Contender& contender : contenders) {
      const auto started = Clock::now();
      const std::vector<Summary> summaries = contender.run();
      const std::chrono::duration<double> taken = Clock::now() - started;
      contender.best_seconds = std::min(contender.best_seconds, taken.count());
      if (!std::ranges::equal(summaries, expected, same_work)) {
        throw std::runtime_error(contender.name + " gave other results");
      }
    }
  }
}

int run(const std::vector<std::filesystem::path>& files) {
  const Dataset dataset = files.empty() ? generate_market(1, 176'585) : load_dataset(files);
  const Market market(dataset.series, dataset.timeframe);
  const Job job = market.job({}, 0, market.rows());
  if (job.pairs != 1 || job.rows < 1000)
    throw std::runtime_error("give one file of 1000 candles or more");
  StrategyChoice base = StrategyChoice::named("ema_cross");
  base.set("stop", 0.02);
  base.set("target", 0.04);
  const StrategyModule& strategy = *base.module;
  const ParamSets sets =
      expand_grid(base, {parse_axis(strategy, "fast=5:68"), parse_axis(strategy, "slow=70:133")});

  const auto on = [&](const Backend& backend) {
    return Contender{fmt::format("{} ({})", backend.name, backend.detail),
                     [&, backend] { return run_sets(backend, job, sets); }};
  };
  const auto plain = [&] {
    std::vector<Summary> summaries(sets.size());
    for (std::size_t set = 0; set < sets.size(); ++set) {
      summaries[set] = plain_loop({job.candles, job.rows}, sets[set], job.terms);
    }
    return summaries;
  };
  std::vector<Contender> contenders{
      on(choose_backend(strategy, {BackendRequest::scalar, 1}, sets.size())),
      {"plain loop for this strategy alone", plain},
      on(choose_backend(strategy, {BackendRequest::simd, 1}, sets.size())),
      on(choose_backend(strategy, {BackendRequest::simd, 2}, sets.size()))};
  std::vector<Simd> slower = usable_simd();
  slower.pop_back();
  for (const Simd simd : slower) {
    contenders.push_back(
        on(choose_backend(strategy, {BackendRequest::simd, 1, simd}, sets.size())));
  }
  race(contenders);

  std::cout << fmt::format("{} sets on {} candles, best of {} rounds\n\n{:<38}{:>12}{:>12}\n",
                           sets.size(), job.rows, rounds, "", "M candles/s", "x scalar");
  for (const Contender& contender : contenders) {
    std::cout << fmt::format(
        "{:<38}{:>12.0f}{:>12.2f}\n", contender.name,
        static_cast<double>(sets.size() * job.rows) / contender.best_seconds / 1e6,
        contenders[0].best_seconds / contender.best_seconds);
  }
  const double ratio =
      std::min(contenders[0].best_seconds, contenders[1].best_seconds) / contenders[2].best_seconds;
  std::cout << fmt::format(
      "\nOn one thread SIMD is {:.2f}x the faster scalar loop; the target is {}x.\n", ratio,
      wanted_ratio);
  return ratio >= wanted_ratio ? 0 : 1;
}

}  // namespace
}  // namespace lockstep::bench

int main(int argc, char** argv) {
  try {
    return lockstep::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
