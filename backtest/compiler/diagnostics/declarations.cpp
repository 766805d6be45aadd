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

/// Each value must be known by its name alone, also once JSON has turned the name into a number.
void check_choices(const fs::path& main, const Param& param) {
  std::set<std::string> seen;
  for (const std::string& name : value_names(param)) {
    const std::optional<double> number = parse_number(name);
    if (seen.insert(number ? fmt::format("{}", *number) : name).second) continue;
    refuse(main, param.name,
           fmt::format("{} has the choice {} twice; keep one", param.name, excerpt(name)));
  }
}

void check_search_range(const fs::path& main, const Param& param) {
  constexpr int most_decimals = 15;
  const SearchRange& search = param.search;
  if (!search.is_given) return;
  if (search.low > search.high || search.decimals > most_decimals) {
    refuse(main, param.name,
           fmt::format("{} cannot be searched so; write the least value, the greatest, and at most "
                       "{} decimals",
                       param.name, most_decimals));
  }
  try {
    check_param(param, search.low);
    check_param(param, search.high);
  } catch (const InputError& error) {
    refuse(main, param.name, fmt::format("an end of the search of {}", error.what()));
  }
}

}  // namespace

void check_declarations(const StrategyModule& strategy, const fs::path& main) {
  if (strategy.name.empty()) refuse(main, "", "the strategy's name is empty");
  if (const Millis timeframe = strategy.requirements.timeframe;
      timeframe < 0 || timeframe % millis_per_second != 0) {
    refuse(
        main, strategy.name,
        fmt::format("the timeframe cannot be {} milliseconds; write it like 15 * millis_per_minute",
                    timeframe));
  }
  std::vector<const char*> params;
  for (const Param& param : strategy.params) {
    check_usable(main, param);
    check_choices(main, param);
    check_search_range(main, param);
    params.push_back(param.name);
  }
  check_distinct(main, "params", params);
  check_distinct(main, "tags", strategy.tags);
  check_distinct(main, "traces", strategy.traces);
  check_distinct(main, "other_pairs", strategy.other_pairs);
  check_distinct(main, "columns", strategy.columns);
}

}  // namespace lockstep
