#include "daemon/field/sets.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "backtest/adapt/policy.hpp"
#include "backtest/search/groups.hpp"
#include "backtest/search/study/study_plan.hpp"

namespace lockstep {

FieldSpace FieldSpace::of(const FieldConfig& config, const StrategyChoice& live) {
  FieldSpace space{config.space, config.constraints, config.seed};
  if (!space.ranges.empty()) return space;
  for (const Param& param : live.module->params) {
    if (is_searched_by_default(param)) space.ranges.emplace_back(param.name);
  }
  // An order among more would leave little of the space, and they are seldom all periods.
  constexpr std::ptrdiff_t most_ordered = 2;
  if (space.constraints.empty()) space.constraints = keeping_order(live, most_ordered);
  std::ranges::copy(constraints_among(space.ranges), std::back_inserter(space.constraints));
  return space;
}

ParamSets FieldSpace::draw(const StrategyChoice& live, std::size_t count) const {
  constexpr std::size_t batch = 4096;
  const StudyPlan plan({.space = ranges, .constraints = constraints}, live);
  const bool takes_all = plan.distinct_sets() <= static_cast<double>(count);
  const auto sampler = make_sampler(takes_all ? SamplerKind::grid : SamplerKind::sobol, plan.space,
                                    std::numeric_limits<std::size_t>::max(), {.seed = seed});
  const auto is_allowed = [&](const Point& point) {
    const std::vector<double> params = plan.space.params_at(point);
    return params != live.params && plan.allows(params);
  };
  ParamSets sets{.params = live.params.size()};
  sets.add(live.params);
  while (sets.size() < count) {
    const std::vector<Point> points =
        sampler->ask(std::min(batch, count - sets.size()), Box(plan.space.size()), is_allowed);
    if (points.empty()) break;
    for (const Point& point : points) sets.add(plan.space.params_at(point));
  }
  return sets;
}

std::string why_no_field(const FieldConfig& config, const StrategyChoice& live) {
  const StrategyModule& strategy = *live.module;
  if (config.sets == 0) return "field.sets is 0";
  if (strategy.params.empty()) return fmt::format("{} has no parameters", strategy.name);
  if (!config.space.empty() || std::ranges::any_of(strategy.params, is_searched_by_default))
    return {};
  return fmt::format("{} has no parameter that is searched unasked; name some in field.space",
                     strategy.name);
}

}  // namespace lockstep
