#include "backtest/luck/verdict.hpp"

#include <cmath>

#include <fmt/core.h>

#include "base/json.hpp"

namespace lockstep {

void Verdict::check_evidence(double trades, double days) {
  const bool is_enough = trades >= fewest_observations && days >= fewest_observations;
  reasons.push_back({"evidence", is_enough,
                     fmt::format("Trades ({}) and days ({}) are {} to judge by{}.", trades, days,
                                 is_enough ? "enough" : "too few",
                                 is_enough ? ""
                                           : fmt::format("; it takes {} of each. --min-trades, or "
                                                         "a narrower --space, gives more trades",
                                                         fewest_observations))});
}

Json Verdict::json() const {
  Json list = Json::array();
  for (const Reason& reason : reasons) {
    list.push_back({{"check", reason.check}, {"passed", reason.passed}, {"text", reason.text}});
  }
  return {{"approved", approves()}, {"reasons", list}};
}

std::string describe_chance(double chance) {
  if (std::isnan(chance)) return "undefined";
  if (chance > 0 && chance < 0.01) return "under 1%";
  // Rounded down, so that 94.9% does not read as the 95% that it misses.
  return chance > 0.99 ? "over 99%" : fmt::format("{}%", std::floor(100 * chance + 1e-9));
}

}  // namespace lockstep
