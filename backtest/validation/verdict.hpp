// The verdict on a result: a list of checks, all of which it must pass to be approved.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"

namespace lockstep {

/// Fewer days or trades than this cannot tell skill from luck.
inline constexpr double fewest_observations = 30;
inline constexpr double wanted_confidence = 0.95;

struct Verdict {
  struct Reason {
    std::string check;
    bool passed;
    std::string text;
  };

  std::vector<Reason> reasons;

  bool approves() const { return std::ranges::all_of(reasons, &Reason::passed); }
  /// Adds the check that there were enough trades and days for the others to mean anything.
  void check_evidence(double trades, double days);
  Json json() const;
};

/// Returns a line that names the failed checks. `verdict` comes from Verdict::json().
std::string verdict_headline(const Json& verdict, std::string_view subject);

/// Writes a probability as "97%", and those near the ends as "under 1%" and "over 99%".
std::string describe_chance(double chance);

}  // namespace lockstep
