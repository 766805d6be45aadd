// Which pairs may open positions, and in what order. See docs/portfolios.md.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "base/json_fwd.hpp"
#include "base/names.hpp"
#include "strategy/candle.hpp"
#include "strategy/param.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(PairOrder, listed, volume, shuffle, round_robin);

/// What a pair's stakes are scaled by, where that is not 1. A pair with 0 may not enter.
using PairWeights = std::map<std::string, double>;

struct PairListRules {
  PairOrder order = PairOrder::listed;
  int top = 0;  ///< Only the first `top` pairs of the order may enter. 0 lets all enter.
  Millis min_age = 0;
  Millis volume_window = 7 * millis_per_day;
  Millis refresh = millis_per_day;
  std::uint64_t seed = 1;
  PairWeights weights;  ///< Set by a policy's Feedback.

  double weight_of(const std::string& pair) const {
    const auto found = weights.find(pair);
    return found == weights.end() ? 1 : found->second;
  }
  bool is_static() const {
    return order == PairOrder::listed && top == 0 && min_age == 0 && weights.empty();
  }
  bool operator==(const PairListRules&) const = default;
};

inline constexpr Param top_range = int_param("top", 0, 0, 100'000);
inline constexpr Param seed_range{"seed", 1, 0, 9e15, true};

Json pair_list_json(const PairListRules& rules);
PairListRules pair_list_from_json(const Json& json);
std::string describe_pair_list(const PairListRules& rules);

}  // namespace lockstep
