#pragma once

namespace lockstep {

/// A strategy's parameter, with its default and the inclusive range that users may choose from.
struct Param {
  const char* name;
  double initial;
  double min;
  double max;
  bool whole;
};

constexpr Param int_param(const char* name, int initial, int min, int max) {
  return {name, static_cast<double>(initial), static_cast<double>(min), static_cast<double>(max),
          true};
}

constexpr Param float_param(const char* name, double initial, double min, double max) {
  return {name, initial, min, max, false};
}

}  // namespace lockstep
