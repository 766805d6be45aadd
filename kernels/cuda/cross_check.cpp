#include "kernels/cuda/cross_check.hpp"

#include <numeric>
#include <random>

#include "kernels/cuda/gpus.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

void cross_check(const SharedWork& work, std::span<const std::size_t> sets) {
  for (const std::size_t set : sets) {
    Job job = work.job;
    job.paths.first += low_word(set);
    ParamSets chosen{.params = work.sets.params};
    chosen.add(work.sets[set]);
    const Summary expected =
        run_sets({.kernel = &work.strategy.scalar}, job, chosen, {.stop = work.stop}).front();
    demand_same_bits(work.strategy, work.sets[set], work.summaries[set], expected);
  }
}

std::vector<std::size_t> sample_of(std::size_t sets) {
  constexpr std::size_t count = 6;
  std::vector<std::size_t> sample(std::min(sets, count));
  std::iota(sample.begin(), sample.end(), 0);
  if (sets <= count) return sample;
  std::mt19937_64 random(sets);
  for (std::size_t& set : sample) set = random() % sets;
  sample.front() = 0;
  sample.back() = sets - 1;
  return sample;
}

void probe(GpuEvaluator& evaluator) {
  Series series{"probe"};
  for (Millis index = 0; index < 500; ++index) {
    const auto price = [](Millis at) { return 100 + static_cast<double>(at * at % 101) / 7; };
    series.candles.push_back({index * millis_per_hour, price(index), 120, 95, price(index + 1), 1});
  }
  const Market market({series}, millis_per_hour);
  const Job job = market.job({}, 0, market.rows());
  const StrategyModule& ema_cross = bundled_strategies().front();
  ParamSets sets{.params = ema_cross.params.size()};
  for (int fast = 2; fast < 42; ++fast) {
    sets.values.insert(sets.values.end(), {1.0 * fast, 50, 0.1, 0.15});
  }

  SharedWork work{ema_cross, bundled_cuda_code(ema_cross, {}), job, sets};
  evaluator.run(work);
  std::vector<std::size_t> all(sets.size());
  std::iota(all.begin(), all.end(), 0);
  cross_check(work, all);
}

}  // namespace lockstep
