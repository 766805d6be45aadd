#include "backtest/luck/sampling.hpp"

#include <algorithm>

#include "backtest/search/draws.hpp"
#include "backtest/search/optimiser.hpp"

namespace lockstep {

std::vector<Trial> spread_sample(const Testbed& testbed, const StudyPlan& plan, std::size_t count,
                                 const RowRange& rows) {
  const SearchSettings& settings = plan.settings;
  const StudyPlan spread({.space = settings.space,
                          .searches = {"sobol:trades"},
                          .constraints = settings.constraints,
                          .seed = settings.seed},
                         testbed.strategy);
  std::vector<Trial> sample;
  Optimiser(testbed, spread, {rows}).run(count, [&](std::vector<Trial> trials) {
    for (Trial& trial : trials) {
      if (trial.metrics.trades > 0) sample.push_back(std::move(trial));
    }
  });
  // Every fourth Sobol point lies in one corner of the space.
  Draws draws{settings.seed, ~0U};
  for (std::size_t place = 1; place < sample.size(); ++place)
    std::swap(sample[place], sample[draws.below(place + 1)]);
  return sample;
}

ParamSets sets_of(std::span<const Trial> trials) {
  ParamSets sets{.params = trials.front().params.size()};
  for (const Trial& trial : trials) sets.add(trial.params);
  return sets;
}

BestByLuck luck_of_space(const Testbed& testbed, const StudyPlan& plan, const RowRange& rows,
                         double trials) {
  const auto count = static_cast<std::size_t>(std::min<double>(trials, quick_sample));
  const std::vector<Trial> sample = spread_sample(testbed, plan, count, rows);
  if (sample.empty()) return {};
  LuckMeter meter(MarketDays(*testbed.market, rows));
  meter.add(testbed.daily(sets_of(sample), rows));
  return meter.best_of(trials * static_cast<double>(sample.size()) / static_cast<double>(count));
}

BestByLuck luck_of_sets(const Testbed& testbed, const ParamSets& sets, const RowRange& rows) {
  ParamSets sample{.params = sets.params};
  Draws draws{1, ~0U};
  for (std::size_t taken = 0; taken < std::min(sets.size(), quick_sample); ++taken)
    sample.add(sets[sets.size() > quick_sample ? draws.below(sets.size()) : taken]);
  LuckMeter meter(MarketDays(*testbed.market, rows));
  meter.add(testbed.daily(sample, rows));
  return meter.best_of(static_cast<double>(sets.size()));
}

}  // namespace lockstep
