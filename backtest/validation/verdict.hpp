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
  /// Whether there were enough trades and days for the other checks to mean anything.
  void check_evidence(double trades, double days);
  Json json() const;
};

/// From Verdict::json(). It names the checks that failed.
std::string verdict_headline(const Json& verdict, std::string_view subject);

/// As "97%", and never as 0% or 100% unless it is.
std::string describe_chance(double chance);

}  // namespace lockstep
