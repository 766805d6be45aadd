#include "backtest/settings.hpp"

#include <cmath>
#include <string>

#include "backtest/compiler/bundled.hpp"
#include "backtest/compiler/loader.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {

StrategyChoice StrategyChoice::named(std::string_view name) {
  if (is_strategy_path(name)) return of(load_strategy(name));
  std::vector<std::string> known;
  for (const StrategyModule& module : runnable_bundled_strategies()) {
    known.emplace_back(module.name);
    if (module.name == name) return of(module);
  }
  throw InputError("there is no strategy {}; {}", excerpt(name), suggest(name, known));
}

StrategyChoice StrategyChoice::of(const StrategyModule& module) {
  StrategyChoice choice{.module = &module};
  for (const Param& param : module.params) choice.params.push_back(param.initial);
  return choice;
}

void StrategyChoice::set(std::string_view name, double value) {
  const std::size_t index = param_index(*module, name);
  check_param(module->params[index], value);
  params[index] = value;
}

std::size_t param_index(const StrategyModule& strategy, std::string_view name) {
  std::vector<std::string> known;
  for (const Param& param : strategy.params) {
    if (param.name == name) return known.size();
    known.emplace_back(param.name);
  }
  throw InputError("{} has no parameter {}; {}", strategy.name, excerpt(name),
                   suggest(name, known));
}

void check_param(const Param& param, double value) {
  const bool in_range = value >= param.min && value <= param.max;
  if (in_range && (!param.whole || value == std::floor(value))) return;
  throw InputError("{} cannot be {}; give a {}number from {} to {}", param.name, value,
                   param.whole ? "whole " : "", param.min, param.max);
}

}  // namespace lockstep
