#pragma once

#include <algorithm>

#include "kernels/cuda/gpus.hpp"
#include "kernels/stand_in/controls.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {

/// A fixture that ends by checking that the driver was not misused and that every resource was
/// freed.
class StandIn {
 public:
  StandIn() { reset(); }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() { reset(); }

  static stand_in::Controls& driver() { return stand_in::controls(); }
  Gpus& gpus() { return *gpus_; }
  Compute cuda() { return {.backend = BackendRequest::cuda, .gpus = &gpus()}; }

  void reset() {
    driver().failing_call = 0;
    gpus_ = std::make_unique<Gpus>(LOCKSTEP_STAND_IN);
    CHECK(driver().misuse.empty());
    CHECK(driver().resources == 0);
    driver() = {};
  }

  /// Runs the GPUs' start-up check, and then clears the record of the driver's calls.
  void probe() {
    REQUIRE(gpus().survey().problem.empty());
    driver().calls.clear();
    driver().batches.clear();
    driver().launches_on.clear();
    driver().bytes_in = driver().tiles = 0;
  }

  /// Checks that the GPU's results equal the CPU's, and returns the last set's number of trades.
  double check_same(const Scenario& scenario, int sets, const Supervision& supervision = {}) {
    const StrategyModule& strategy = *scenario.strategy.module;
    const Market market = scenario.market();
    const Job job = market.job(scenario.terms, sets % 2, market.rows());
    const ParamSets all = scattered_sets(strategy, sets, sets);
    const auto got = run_sets(choose_backend(strategy, cuda(), all.size()), job, all, supervision);
    CHECK(std::ranges::equal(got, run_sets({.kernel = &strategy.scalar}, job, all), same_bits));
    return got.back().trades;
  }

  /// Makes the device look so slow that each batch is a single block.
  static void make_slow() {
    driver().multiprocessors = 1;
    driver().double_slowdown = 1'000'000;
  }

 private:
  std::unique_ptr<Gpus> gpus_;
};

inline Scenario windowed(unsigned seed) {
  return random_scenario(*StrategyChoice::named("channel_trend").module, seed, 400);
}

}  // namespace lockstep::test
