#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// Comparisons for the instruction sets whose masks are whole vectors. `Isa` only keeps each set's
/// copy of the code apart.
template <class Isa, class VectorType, class BitsType>
struct VectorComparisons {  // NOLINT(bugprone-crtp-constructor-accessibility): it is never built
  using Vector = VectorType;
  using Bits = BitsType;

  LOCKSTEP_FN static Bits below(Vector a, Vector b) { return __builtin_bit_cast(Bits, a < b); }
  LOCKSTEP_FN static Bits at_most(Vector a, Vector b) { return __builtin_bit_cast(Bits, a <= b); }
  LOCKSTEP_FN static Bits equal(Vector a, Vector b) { return __builtin_bit_cast(Bits, a == b); }
  LOCKSTEP_FN static Vector lesser(Vector a, Vector b) { return a < b ? a : b; }
  LOCKSTEP_FN static Vector greater(Vector a, Vector b) { return a > b ? a : b; }
};

}  // namespace lockstep
