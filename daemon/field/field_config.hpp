#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

inline constexpr std::size_t field_sets_on_a_cpu = 4096;
inline constexpr std::size_t most_field_sets = 1'000'000;

/// The configuration's [field]. What is left empty depends on the machine or on other keys.
struct FieldConfig {
  std::optional<std::size_t> sets;    ///< With the live set. 0 is off.
  std::optional<std::size_t> memory;  ///< In MiB.
  std::optional<Millis> period;
  double budget = 0.25;  ///< The largest share of the time that the field may take.
  double min_trades = 10;
  std::uint64_t seed = 1;
  std::vector<std::string> space;
  std::vector<std::string> constraints;

  bool operator==(const FieldConfig&) const = default;
};

}  // namespace lockstep
