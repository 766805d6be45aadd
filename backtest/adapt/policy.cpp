#include "backtest/adapt/policy.hpp"

#include <algorithm>
#include <cmath>

#include "backtest/search/groups.hpp"
#include "base/time/time.hpp"

namespace lockstep {

std::vector<std::string> keeping_order(const StrategyChoice& configured,
                                       std::ptrdiff_t most_ordered) {
  const auto is_period = [](const Param& param) {
    return param.whole && param.is_searched && !has_named_values(param) &&
           std::ranges::count(metric_fields, param.name, &MetricField::name) == 0;
  };
  const std::span<const Param> params = configured.module->params;
  std::vector<std::string> constraints;
  if (std::ranges::count_if(params, is_period) > most_ordered) return constraints;
  for (std::size_t low = 0; low < params.size(); ++low) {
    for (std::size_t high = 0; high < params.size(); ++high) {
      if (is_period(params[low]) && is_period(params[high]) &&
          configured.params[low] < configured.params[high]) {
        constraints.push_back(fmt::format("{} < {}", params[low].name, params[high].name));
      }
    }
  }
  return constraints;
}

/// The default ranges leave a switch alone, and keep a 0 at 0 and other numbers away from it, so a
/// promotion neither adds nor removes a stop.
std::vector<std::string> Policy::ranges(const StrategyChoice& configured) const {
  if (!space.empty()) return space;
  std::vector<std::string> around;
  for (std::size_t index = 0; index < configured.params.size(); ++index) {
    const Param& param = configured.module->params[index];
    if (!is_searched_by_default(param) || param.is_bool) continue;
    if (param.choices != nullptr) {
      around.emplace_back(param.name);
      continue;
    }
    const double value = configured.params[index];
    const Interval allowed = param.search.is_given ? Interval{param.search.low, param.search.high}
                                                   : Interval{param.min, param.max};
    const double half = param.whole ? std::round(value / 2) : value / 2;
    const double low = std::max(allowed.low, std::min(half, 2 * value));
    const double high = std::min(allowed.high, std::max(half, 2 * value));
    if (low < high) around.push_back(fmt::format("{}={}:{}", param.name, low, high));
  }
  return around;
}

StudyPlan Policy::plan(const StrategyChoice& configured) const {
  constexpr std::ptrdiff_t most_ordered = 7;
  StudyPlan made(
      {.space = ranges(configured),
       .searches = {search},
       .constraints = space.empty() && constraints.empty() ? keeping_order(configured, most_ordered)
                                                           : constraints,
       .seed = seed},
      configured);
  made.settings.grid_levels = made.space.levels_within(trials);
  return made;
}

std::string describe_policy(const Policy& policy, const StrategyChoice& configured) {
  const std::vector<std::string> ranges = policy.ranges(configured);
  std::string text =
      policy.mode == AdaptMode::off || ranges.empty()
          ? "no search"
          : fmt::format(
                "{}; every {}, {} trials of {} in {} on {}, then {} of probation and a lag of {}",
                name_of(policy.mode), format_duration(policy.every), policy.trials, policy.search,
                join(ranges, " "), format_duration(policy.train), format_duration(policy.probation),
                format_duration(policy.lag));
  if (const Feedback& feedback = policy.feedback; feedback.window > 0) {
    text += fmt::format("; a pair that loses over {} has weight {}, and is dropped below {:g}%",
                        format_duration(feedback.window), feedback.losing_weight,
                        100 * feedback.drop_below);
  }
  return text;
}

StrategyChoice Policy::slowest_challenger(const StrategyChoice& configured) const {
  const StudyPlan whole = plan(configured);
  return {configured.module, whole.space.params_at(Point(whole.space.size(), 1))};
}

Millis Policy::reach(const StrategyChoice& configured, Millis timeframe) const {
  if (mode == AdaptMode::off || ranges(configured).empty())
    return feedback.window > 0 ? every + feedback.window : 0;
  return every + std::max(probation + train, feedback.window) +
         takeover_warmup(slowest_challenger(configured), timeframe);
}

Millis takeover_warmup(const StrategyChoice& strategy, Millis timeframe) {
  constexpr std::size_t fewest_candles = 1000;
  return timeframe * static_cast<Millis>(std::max(fewest_candles, strategy.warmup(timeframe)));
}

}  // namespace lockstep
