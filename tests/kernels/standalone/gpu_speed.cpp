// Times the bundled strategies on the GPU. Usage: lockstep_gpu_speed [MOST_SETS]
#include "kernels/standalone/race.hpp"

namespace lockstep::test {
namespace {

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

void race_all(int most_sets) {
  const StrategyModule& ema_cross = bundled_strategies().front();
  print_heading(ema_cross);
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
