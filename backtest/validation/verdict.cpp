#include "backtest/validation/verdict.hpp"

#include <cmath>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"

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
  Json failed = Json::array();
  for (const Reason& reason : reasons) {
    if (!reason.passed) failed.push_back(reason.check);
    list.push_back({{"check", reason.check}, {"passed", reason.passed}, {"text", reason.text}});
  }
  return {{"approved", approves()}, {"failed", failed}, {"reasons", list}};
}

std::string verdict_headline(const Json& verdict, std::string_view subject) {
  std::vector<std::string> failed;
  for (const Json& reason : verdict.at("reasons")) {
    if (reason.at("passed") == false) failed.push_back(reason.at("check"));
  }
  if (failed.empty()) return fmt::format("Verdict: approved. {} passes every check.", subject);
  return fmt::format("Verdict: not approved. {} fails {}: {}.", subject,
                     counted(failed.size(), "check"), join(failed));
}

std::string describe_chance(double chance) {
  if (std::isnan(chance)) return "undefined";
  if (chance > 0 && chance < 0.01) return "under 1%";
  // Rounded down, so that 94.9% does not read as the 95% that it misses.
  return chance > 0.99 ? "over 99%" : fmt::format("{}%", std::floor(100 * chance + 1e-9));
}

}  // namespace lockstep
