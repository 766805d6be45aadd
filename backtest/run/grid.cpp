#include "backtest/run/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/decimal.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

double count_sets(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

void check_size(double sets) {
  if (sets > most_sets) {
    throw InputError("the grid has {:.6g} sets, and the limit is {}; take larger steps", sets,
                     most_sets);
  }
}

Axis values_around(std::size_t index, const Param& param, double centre) {
  std::set<double> values;
  for (const double steps : {-2, -1, 0, 1, 2}) {
    const double value =
        param.whole ? centre + steps * std::max(1.0, std::round(std::abs(centre) / 10))
                    : (Decimal::from(centre) * Decimal::from((10 + steps) / 10)).to_double();
    if (value >= param.min && value <= param.max) values.insert(value);
  }
  return {index, {values.begin(), values.end()}};
}

/// Reads the values of a switch or a choice. With none given, it takes them all.
std::vector<double> named_values(const Param& param, std::string_view text) {
  if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
    return values_of_list(param, text.substr(equals + 1));
  std::vector<double> all(value_names(param).size());
  std::iota(all.begin(), all.end(), 0.0);
  return all;
}

}  // namespace

Axis parse_axis(const StrategyModule& strategy, std::string_view text) {
  const auto sides = split(text, '=');
  for (std::size_t index = 0; index < strategy.params.size(); ++index) {
    const Param& param = strategy.params[index];
    if (has_named_values(param) && param.name == trim(sides.front()))
      return {index, named_values(param, text)};
  }
  const bool is_list = sides.back().find(':') == std::string_view::npos;
  const auto parts = split(sides.back(), is_list ? ',' : ':');
  std::vector<double> numbers;
  for (const std::string_view part : parts) {
    if (const auto number = parse_number(trim(part))) numbers.push_back(*number);
  }
  if (sides.size() != 2 || (!is_list && parts.size() > 3) || numbers.size() != parts.size()) {
    throw InputError(
        "write a grid as name=first:last, name=first:last:step or name=a,b,c, such as fast=5:50");
  }

  Axis axis{.param = param_index(strategy, trim(sides.front()))};
  const Param& param = strategy.params[axis.param];
  if (is_list) {
    for (const double value : numbers) check_param(param, value);
    return {axis.param, numbers};
  }
  const double first = numbers[0];
  const double last = numbers[1];
  const double step = numbers.size() == 3 ? numbers[2] : 1;
  check_param(param, first);
  check_param(param, last);
  if (last < first) throw InputError("{} is less than {}; put the smaller first", last, first);
  if (step <= 0) throw InputError("the step cannot be {}; give one above 0", step);
  if (numbers.size() == 2 && last > first && last - first < step) {
    throw InputError(
        "the default step of 1 is larger than the range; add one, as in {}={}:{}:{:.3g}",
        param.name, first, last, (last - first) / 4);
  }
  check_size(std::floor((last - first) / step) + 1);

  // Decimal steps land on 0.03 and on the last value, where doubles would miss both by a hair.
  const Decimal exact_step = Decimal::from(step);
  const Decimal exact_last = Decimal::from(last);
  for (Decimal value = Decimal::from(first); value <= exact_last; value += exact_step) {
    axis.values.push_back(value.to_double());
    check_param(param, axis.values.back());
  }
  return axis;
}

ParamSets expand_grid(const StrategyChoice& base, const std::vector<Axis>& axes) {
  std::set<std::size_t> swept;
  for (const Axis& axis : axes) {
    if (!swept.insert(axis.param).second) {
      throw InputError("{} has two grids; keep one", base.module->params[axis.param].name);
    }
  }
  check_size(count_sets(axes));

  const auto count = static_cast<std::size_t>(count_sets(axes));
  ParamSets sets{.params = base.params.size()};
  sets.values.reserve(count * sets.params);
  std::vector<double> set = base.params;
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t rest = index;
    for (std::size_t place = axes.size(); place-- > 0;) {
      const Axis& axis = axes[place];
      set[axis.param] = axis.values[rest % axis.values.size()];
      rest /= axis.values.size();
    }
    sets.add(set);
  }
  return sets;
}

ParamSets neighbourhood(const StrategyChoice& centre, std::span<const std::size_t> varied) {
  constexpr double most_combinations = 4096;
  std::vector<Axis> axes;
  std::vector<Axis> unordered;
  for (std::size_t index = 0; index < centre.params.size(); ++index) {
    if (!varied.empty() && std::ranges::count(varied, index) == 0) continue;
    const Param& param = centre.module->params[index];
    if (has_named_values(param)) {
      unordered.push_back({index, named_values(param, param.name)});
    } else {
      axes.push_back(values_around(index, param, centre.params[index]));
    }
  }

  ParamSets sets{.params = centre.params.size(), .values = centre.params};
  const auto add_grid = [&](const std::vector<Axis>& some_axes) {
    const ParamSets grid = expand_grid(centre, some_axes);
    for (std::size_t index = 0; index < grid.size(); ++index) {
      if (std::ranges::equal(grid[index], centre.params)) continue;
      sets.add(grid[index]);
    }
  };
  if (count_sets(axes) <= most_combinations) {
    add_grid(axes);
  } else {
    for (const Axis& axis : axes) add_grid({axis});
  }
  for (const Axis& axis : unordered) add_grid({axis});
  return sets;
}

}  // namespace lockstep
