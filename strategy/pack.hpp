// The lane type: several doubles, one parameter set each, that compute as one.
//
// `Isa` names the vector type and supplies `blend` and `any_set` for it. Each back end declares its
// Isa in an unnamed namespace, which keeps all code built on it away from the other back ends.
// For the same reason nothing here calls the standard library, whose functions all back ends share.
#pragma once

#include <type_traits>

#include "strategy/lanes.hpp"

namespace lockstep {

// Unrolled at once, so that a Pack is taken apart into registers before other optimisations run.
#define LOCKSTEP_FOR_EACH_I _Pragma("GCC unroll 8") for (int i = 0; i < Registers; ++i)

template <class Isa, int Registers>
struct PackMask {
  using Part = typename Isa::Bits;
  Part part[Registers];  // NOLINT(modernize-avoid-c-arrays): see the top

  PackMask() = default;
  LOCKSTEP_FN PackMask(bool all) { LOCKSTEP_FOR_EACH_I part[i] = all ? ~Part{} : Part{}; }

  friend LOCKSTEP_FN PackMask operator&&(PackMask a, const PackMask& b) {
    LOCKSTEP_FOR_EACH_I a.part[i] &= b.part[i];
    return a;
  }
  friend LOCKSTEP_FN PackMask operator||(PackMask a, const PackMask& b) {
    LOCKSTEP_FOR_EACH_I a.part[i] |= b.part[i];
    return a;
  }
  friend LOCKSTEP_FN PackMask operator!(PackMask a) {
    LOCKSTEP_FOR_EACH_I a.part[i] = ~a.part[i];
    return a;
  }
  friend LOCKSTEP_FN bool any_lane(const PackMask& mask) {
    Part merged{};
    LOCKSTEP_FOR_EACH_I merged |= mask.part[i];
    return Isa::any_set(merged);
  }
};

/// More than one register a value lets independent operations hide each other's latency.
template <class Isa, int Registers>
struct Pack {
  using Part = typename Isa::Vector;
  static constexpr int lanes = Isa::width * Registers;
  using Condition = PackMask<Isa, Registers>;
  Part part[Registers];  // NOLINT(modernize-avoid-c-arrays): see the top

  Pack() = default;
  LOCKSTEP_FN Pack(double all) {
    // Subtracting zero broadcasts, and unlike adding it keeps the sign of -0.
    LOCKSTEP_FOR_EACH_I part[i] = all - Part{};
  }

#define LOCKSTEP_LANEWISE(Result, name, expression)                           \
  friend LOCKSTEP_FN Result name(const Pack& x, const Pack& y) {              \
    Result result;                                                            \
    LOCKSTEP_FOR_EACH_I {                                                     \
      const Part a = x.part[i];                                               \
      const Part b = y.part[i];                                               \
      result.part[i] = __builtin_bit_cast(typename Result::Part, expression); \
    }                                                                         \
    return result;                                                            \
  }
  // clang-format off
  LOCKSTEP_LANEWISE(Pack, operator+, a + b)
  LOCKSTEP_LANEWISE(Pack, operator-, a - b)
  LOCKSTEP_LANEWISE(Pack, operator*, a * b)
  LOCKSTEP_LANEWISE(Pack, operator/, a / b)
  LOCKSTEP_LANEWISE(Pack, lesser, a < b ? a : b)
  LOCKSTEP_LANEWISE(Pack, greater, a > b ? a : b)
  LOCKSTEP_LANEWISE(Condition, operator<, a < b)
  LOCKSTEP_LANEWISE(Condition, operator<=, a <= b)
  LOCKSTEP_LANEWISE(Condition, operator>, a > b)
  LOCKSTEP_LANEWISE(Condition, operator>=, a >= b)
  LOCKSTEP_LANEWISE(Condition, operator==, a == b)
  LOCKSTEP_LANEWISE(Condition, operator!=, a != b)
  // clang-format on
#undef LOCKSTEP_LANEWISE

  friend LOCKSTEP_FN Pack operator-(Pack value) {
    LOCKSTEP_FOR_EACH_I value.part[i] = -value.part[i];
    return value;
  }
  LOCKSTEP_FN Pack& operator+=(const Pack& other) { return *this = *this + other; }
  LOCKSTEP_FN Pack& operator-=(const Pack& other) { return *this = *this - other; }

  friend LOCKSTEP_FN Pack round_down(Pack value) {
    LOCKSTEP_FOR_EACH_I {
      for (int j = 0; j < Isa::width; ++j) value.part[i][j] = __builtin_floor(value.part[i][j]);
    }
    return value;
  }
  friend LOCKSTEP_FN double lane(Pack value, int index) {
    return value.part[index / Isa::width][index % Isa::width];
  }
  friend LOCKSTEP_FN void set_lane(Pack& value, int index, double to) {
    value.part[index / Isa::width][index % Isa::width] = to;
  }
};

/// The condition alone fixes the type, so either choice may be a plain number.
template <class Isa, int Registers>
LOCKSTEP_FN Pack<Isa, Registers> select(const PackMask<Isa, Registers>& condition,
                                        const std::type_identity_t<Pack<Isa, Registers>>& yes,
                                        std::type_identity_t<Pack<Isa, Registers>> no) {
  LOCKSTEP_FOR_EACH_I no.part[i] = Isa::blend(condition.part[i], yes.part[i], no.part[i]);
  return no;
}

#undef LOCKSTEP_FOR_EACH_I

}  // namespace lockstep
