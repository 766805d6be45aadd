#include "backtest/compiler/diagnostics/declarations.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "backtest/compiler/diagnostics/place.hpp"
#include "backtest/settings.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& main, std::string_view name, const std::string& message) {
  const std::string literal = fmt::format("\"{}\"", name);
  const auto place = Place::find(main, [&](auto line) { return mentions(line, literal); });
  throw InputError("{}", place.value_or(Place::of_strategy(main)).report(message));
}

void check_distinct(const fs::path& main, std::string_view list, NameList names) {
  std::set<std::string_view> seen;
  for (const std::string_view name : names) {
    if (name.empty()) refuse(main, name, fmt::format("{} has an empty name", list));
    if (seen.insert(name).second) continue;
    refuse(main, name, fmt::format("{} has {} twice; rename one", list, excerpt(name)));
  }
}

/// The name must fit into --set, --grid, a TOML key and a CSV header.
void check_usable(const fs::path& main, const Param& param) {
  const std::string_view name = param.name;
  if (!std::ranges::all_of(name,
                           [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; })) {
    refuse(main, name,
           fmt::format("the parameter {} needs a name of letters, digits and _", excerpt(name)));
  }
  if (!std::isfinite(param.min) || !std::isfinite(param.max) || param.min > param.max) {
    refuse(main, name,
           fmt::format("{} cannot range from {} to {}; write its default, then the least and then "
                       "the greatest value",
                       name, param.min, param.max));
  }
  try {
    check_param(param, param.initial);
  } catch (const InputError& error) {
    refuse(main, name, fmt::format("the default of {}", error.what()));
  }
}

}  // namespace

void check_declarations(const StrategyModule& strategy, const fs::path& main) {
  if (strategy.name.empty()) refuse(main, "", "the strategy's name is empty");
  std::vector<const char*> params;
  for (const Param& param : strategy.params) {
    check_usable(main, param);
    params.push_back(param.name);
  }
  check_distinct(main, "params", params);
  check_distinct(main, "tags", strategy.tags);
  check_distinct(main, "traces", strategy.traces);
  check_distinct(main, "other_pairs", strategy.other_pairs);
  check_distinct(main, "columns", strategy.columns);
}

}  // namespace lockstep
