#include "kernels/cuda/blueprint.hpp"

#include <algorithm>

namespace lockstep {
namespace {

/// `slots_of(index)` measures with a window plan, and enlarges it. The first pass makes the plan
/// fit all, and the second measures with the full plan.
template <class Measure>
std::size_t most_slots(std::size_t count, const Measure& slots_of) {
  std::size_t slots = slots_of(0);
  for (int pass = 0; slots > 0 && pass < 2; ++pass) {
    for (std::size_t index = 0; index < count; ++index) slots = std::max(slots, slots_of(index));
  }
  return slots;
}

Launch lay_out_sets(const Kernel& kernel, const Job& job, const ParamSets& sets) {
  Launch launch;
  const std::size_t slots = most_slots(sets.size(), [&](std::size_t set) {
    return kernel.window_slots({.params = sets[set].data(),
                                .sets = 1,
                                .windows = &launch.windows,
                                .series_are_given = true},
                               job.timeframe);
  });
  const std::size_t pairs = job.pairs;
  const std::size_t path = room_for_path(job);
  Layout& layout = launch.layout;
  layout.states = pairs * slots;
  layout.path = layout.states + pairs * words_of(kernel.state_size);
  launch.strategies.words =
      layout.path + (job.paths.model == PathModel::real ? 0 : words_of(sizeof(Job)) + path);

  layout.due_lanes = pairs * Field::count;
  layout.progress = layout.due_lanes + pairs * words_of(sizeof(DueLanes));
  layout.pending = words_of(sizeof(ThreadProgress));
  layout.slots = layout.pending + pairs * words_of(sizeof(PendingOrders<double>));
  layout.due_pairs = layout.slots + pairs * words_of(sizeof(PositionSlot));
  launch.books.words = layout.progress + layout.due_pairs + words_of(pairs * sizeof(int));
  return launch;
}

SeriesShare lay_out_series(const Kernel& kernel, const Job& job, const SeriesPool& pool) {
  SeriesShare share{.setting_count = pool.setting_count()};
  share.state = most_slots(pool.sources(), [&](std::size_t source) {
    return kernel.call_series(job, {.function = pool.kind().start,
                                    .settings = pool.settings_of(source),
                                    .setting_count = pool.setting_count(),
                                    .windows = &share.windows});
  });
  share.memory.words = share.state + words_of(pool.kind().state_size);
  return share;
}

}  // namespace

Blueprint::Blueprint(const StrategyModule& strategy, const Job& job, const ParamSets& all_sets)
    : sets(all_sets),
      pairs(job.pairs),
      has_paths(job.paths.model != PathModel::real),
      trader(job.is_one_real_pair() ? GpuKernel::one_pair : GpuKernel::portfolio),
      launch(lay_out_sets(strategy.scalar, job, sets)) {
  for (int pair = 0; pair < pairs; ++pair) ticks.push_back(job.instruments[pair].tick.size());
  for (std::size_t set = 0; set < sets.size(); ++set) {
    add_to_pools(strategy.scalar, {.params = sets[set].data(), .sets = 1}, job.timeframe, set == 0,
                 pools);
    if (pools.empty()) break;
  }
  for (const SeriesPool& pool : pools) shares.push_back(lay_out_series(strategy.scalar, job, pool));
}

}  // namespace lockstep
