#include "backtest/settings.hpp"

#include <string>

#include "backtest/compiler/bundled.hpp"
#include "backtest/compiler/loader.hpp"
#include "backtest/compiler/python.hpp"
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

void StrategyChoice::set_text(std::string_view name, std::string_view text) {
  const std::size_t index = param_index(*module, name);
  params[index] = value_of_text(module->params[index], text);
}

void StrategyChoice::set_json(std::string_view name, const Json& value) {
  const std::size_t index = param_index(*module, name);
  params[index] = value_of_json(module->params[index], value);
}

std::string text_of_path(const StrategyPath& path) {
  return path.file.string() + (path.selection.empty() ? "" : ':' + path.selection);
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

}  // namespace lockstep
