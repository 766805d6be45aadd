#include "backtest/search/groups.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

bool is_searched_with(const Param& param, std::string_view group) {
  if (param.min == param.max || !(param.is_searched || param.search.is_given)) return false;
  const std::string_view own = param.group;
  if (group == "all") return true;
  if (group != "default") return group == own;
  return own.empty() ? param.is_searched : own != "trailing" && own != "protection";
}

}  // namespace

std::vector<std::string> params_in_groups(const StrategyModule& strategy,
                                          std::span<const std::string> groups) {
  std::vector<std::string> known{"all", "default"};
  std::vector<std::string> names;
  for (const Param& param : strategy.params) {
    const auto takes_it = [&](std::string_view group) { return is_searched_with(param, group); };
    if (std::ranges::any_of(groups, takes_it)) names.emplace_back(param.name);
    if (*param.group != '\0' && takes_it(param.group) &&
        std::ranges::count(known, param.group) == 0)
      known.emplace_back(param.group);
  }
  for (const std::string& group : groups) {
    if (std::ranges::count(known, group) > 0) continue;
    throw InputError("{} has nothing to search in {}; it has {}", strategy.name, excerpt(group),
                     join(known));
  }
  if (names.empty()) throw InputError("{} has nothing to search there", strategy.name);
  return names;
}

std::vector<std::string> constraints_among(std::span<const std::string> params) {
  // freqtrade refuses to start with a trailing stop that would set in at a loss.
  if (std::ranges::count(params, "trailing_stop_positive") == 0 ||
      std::ranges::count(params, "trailing_stop_positive_offset") == 0)
    return {};
  return {"trailing_stop_positive_offset > trailing_stop_positive"};
}

}  // namespace lockstep
