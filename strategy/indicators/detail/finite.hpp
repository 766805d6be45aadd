#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// Makes an infinity undefined. pandas' windows skip both alike.
template <class Input>
LOCKSTEP_FN Input finite_or_undefined(const Input& input) {
  return input - 0.0 * (input - input);  // NOLINT(misc-redundant-expression): NaN for an infinity
}

template <class Input>
LOCKSTEP_FN Mask<Input> is_finite_number(const Input& input) {
  return is_defined(input - input);  // NOLINT(misc-redundant-expression): NaN for an infinity
}

/// 1 for a defined value, and otherwise 0.
template <class Real>
LOCKSTEP_FN Real one_if_defined(const Real& value) {
  return select(is_defined(value), 1.0, 0.0);
}

}  // namespace lockstep
