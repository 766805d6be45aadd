#include "backtest/validation/sampling.hpp"

#include <algorithm>
#include <set>

#include "backtest/search/optimiser.hpp"
#include "backtest/search/samplers/draws.hpp"
#include "base/error.hpp"

namespace lockstep {

std::vector<Trial> spread_sample(const BacktestContext& context, const StudyPlan& plan,
                                 std::size_t count, const RowRange& rows) {
  const SearchSettings& settings = plan.settings;
  const StudyPlan spread({.space = settings.space,
                          .searches = {"sobol:trades"},
                          .constraints = settings.constraints,
                          .seed = settings.seed},
                         context.strategy);
  std::vector<Trial> sample;
  try {
    Optimiser(context, spread, {rows}).run(count, [&](std::vector<Trial> trials) {
      for (Trial& trial : trials) {
        if (trial.metrics.trades > 0) sample.push_back(std::move(trial));
      }
    });
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a grid may meet what Sobol cannot
  }
  // Every fourth Sobol point lies in one corner of the space.
  Draws draws{settings.seed, ~0U};
  for (std::size_t place = 1; place < sample.size(); ++place)
    std::swap(sample[place], sample[draws.below(place + 1)]);
  return sample;
}

BestByLuck luck_of_space(const BacktestContext& context, std::span<const Trial> sample,
                         const RowRange& rows, double trials) {
  if (sample.empty()) return {};
  const double traded = trials * static_cast<double>(sample.size()) / quick_sample;
  if (traded < static_cast<double>(sample.size()))
    sample = sample.first(static_cast<std::size_t>(traded) + 1);
  LuckMeter meter(MarketDays(*context.market, rows));
  meter.add(context.daily(sets_of(sample), rows));
  return meter.best_of(traded);
}

BestByLuck luck_of_sets(const BacktestContext& context, const ParamSets& sets,
                        const RowRange& rows) {
  ParamSets sample{.params = sets.params};
  Draws draws{1, ~0U};
  for (std::set<std::size_t> taken; taken.size() < std::min(sets.size(), quick_sample);) {
    const std::size_t set = draws.below(sets.size());
    if (taken.insert(set).second) sample.add(sets[set]);
  }
  LuckMeter meter(MarketDays(*context.market, rows));
  meter.add(context.daily(sample, rows));
  return meter.best_of(static_cast<double>(sets.size()));
}

}  // namespace lockstep
