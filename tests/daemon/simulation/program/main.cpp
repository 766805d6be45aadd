// Usage: lockstep_simulation FIRST_SEED LAST_SEED [VENUE]. One seed alone also prints its journal.
#include <iostream>

#include <fmt/core.h>

#include "base/text.hpp"
#include "daemon/simulation/life.hpp"

int main(int argc, char** argv) try {
  using namespace lockstep;
  const auto first = argc >= 3 ? parse_integer(argv[1]) : std::nullopt;
  const auto last = argc >= 3 ? parse_integer(argv[2]) : std::nullopt;
  if (!first || !last || *first > *last) {
    std::cerr << "usage: lockstep_simulation FIRST_SEED LAST_SEED [VENUE]\n";
    return 2;
  }
  test::Life total;
  int failures = 0;
  for (std::int64_t seed = *first; seed <= *last; ++seed) {
    const test::Life life = test::live_a_life(
        {.seed = static_cast<std::uint32_t>(seed), .venue = argc > 3 ? argv[3] : "binance"});
    if (first == last) std::cout << life.journal;
    for (const std::string& fault : life.faults)
      std::cout << fmt::format("seed {}: {}\n", seed, fault) << std::flush;
    failures += life.faults.empty() ? 0 : 1;
    total.crashes += life.crashes;
    total.acts += life.acts;
    total.orders += life.orders;
    total.fills += life.fills;
  }
  std::cout << fmt::format("seeds {} to {}: {} failed; {} orders, {} fills, {} crashes, {} acts\n",
                           *first, *last, failures, total.orders, total.fills, total.crashes,
                           total.acts);
  return failures == 0 && total.fills > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
