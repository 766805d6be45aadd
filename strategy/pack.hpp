// Pack, the `Real` of a sweep: several doubles, one per parameter set, that are computed together.
//
// `Isa` names the vector type and supplies the few operations that differ between instruction sets.
// Each Isa is declared in an unnamed namespace, so that the linker cannot swap code built for one
// instruction set into another back end. For the same reason nothing here calls the standard
// library, not even std::array, whose functions all back ends would share.
#pragma once

#include <type_traits>
#include <utility>

#include "strategy/lanes.hpp"

namespace lockstep {

// The loop is unrolled early, so that a Pack is split into registers before other optimisations
// run.
#define LOCKSTEP_FOR_EACH_I LOCKSTEP_UNROLL(8) for (int i = 0; i < Registers; ++i)

/// The result of comparing two Packs, with one truth value per lane.
template <class Isa, int Registers>
struct PackMask {
  using Part = typename Isa::Bits;
  Part part[Registers];  // NOLINT(modernize-avoid-c-arrays): see the top

  PackMask() = default;
  ~PackMask() = default;
  LOCKSTEP_FN PackMask(const PackMask& other) { LOCKSTEP_FOR_EACH_I part[i] = other.part[i]; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it is harmless
  LOCKSTEP_FN PackMask& operator=(const PackMask& other) {
    LOCKSTEP_FOR_EACH_I part[i] = other.part[i];
    return *this;
  }
  LOCKSTEP_FN PackMask(bool all) { LOCKSTEP_FOR_EACH_I part[i] = all ? Part(~Part{}) : Part{}; }

  explicit operator bool() const {
    static_assert(Registers == 0,
                  "a comparison of Reals has one answer for each parameter set, so it cannot steer "
                  "an if or a ?:; pass it to orders or to select(condition, yes, no), or write the "
                  "strategy with plain double");
    return false;
  }

  LOCKSTEP_FN PackMask& operator&=(const PackMask& other) {
    LOCKSTEP_FOR_EACH_I part[i] &= other.part[i];
    return *this;
  }
  LOCKSTEP_FN PackMask& operator|=(const PackMask& other) {
    LOCKSTEP_FOR_EACH_I part[i] |= other.part[i];
    return *this;
  }
  friend LOCKSTEP_FN PackMask operator&&(PackMask a, const PackMask& b) { return a &= b; }
  friend LOCKSTEP_FN PackMask operator&&(PackMask a, bool b) { return a &= b; }
  friend LOCKSTEP_FN PackMask operator&&(bool a, PackMask b) { return b &= a; }
  friend LOCKSTEP_FN PackMask operator||(PackMask a, const PackMask& b) { return a |= b; }
  friend LOCKSTEP_FN PackMask operator||(PackMask a, bool b) { return a |= b; }
  friend LOCKSTEP_FN PackMask operator||(bool a, PackMask b) { return b |= a; }
  friend LOCKSTEP_FN PackMask operator!(PackMask a) {
    LOCKSTEP_FOR_EACH_I a.part[i] = Part(~a.part[i]);
    return a;
  }

  friend LOCKSTEP_FN bool any_lane(const PackMask& mask) {
    Part merged{};
    LOCKSTEP_FOR_EACH_I merged |= mask.part[i];
    return Isa::lanes_of(merged) != 0;
  }
  friend LOCKSTEP_FN LaneSet lanes_of(const PackMask& mask) {
    LaneSet all = 0;
    LOCKSTEP_FOR_EACH_I all |= Isa::lanes_of(mask.part[i]) << (i * Isa::width);
    return all;
  }
};

/// A Pack spans several registers, so that independent operations hide each other's latency.
template <class Isa, int Registers>
struct Pack {
  using InstructionSet = Isa;
  using Part = typename Isa::Vector;
  static constexpr int lanes = Isa::width * Registers;
  using Condition = PackMask<Isa, Registers>;
  Part part[Registers];  // NOLINT(modernize-avoid-c-arrays): see the top

  Pack() = default;
  ~Pack() = default;
  // Copies go register by register. GCC would copy the whole struct through memory, and so keep it
  // there.
  LOCKSTEP_FN Pack(const Pack& other) { LOCKSTEP_FOR_EACH_I part[i] = other.part[i]; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it is harmless
  LOCKSTEP_FN Pack& operator=(const Pack& other) {
    LOCKSTEP_FOR_EACH_I part[i] = other.part[i];
    return *this;
  }
  LOCKSTEP_FN Pack(double all) {
    // Subtracting zero broadcasts, and unlike adding it keeps the sign of -0.
    LOCKSTEP_FOR_EACH_I part[i] = all - Part{};
  }

#define LOCKSTEP_LANEWISE(Result, name, expression)              \
  friend LOCKSTEP_FN Result name(const Pack& x, const Pack& y) { \
    Result result;                                               \
    LOCKSTEP_FOR_EACH_I {                                        \
      const Part a = x.part[i];                                  \
      const Part b = y.part[i];                                  \
      result.part[i] = (expression);                             \
    }                                                            \
    return result;                                               \
  }
  // clang-format off
  LOCKSTEP_LANEWISE(Pack, operator+, a + b)
  LOCKSTEP_LANEWISE(Pack, operator-, a - b)
  LOCKSTEP_LANEWISE(Pack, operator*, a * b)
  LOCKSTEP_LANEWISE(Pack, operator/, a / b)
  LOCKSTEP_LANEWISE(Pack, lesser, Isa::lesser(a, b))
  LOCKSTEP_LANEWISE(Pack, greater, Isa::greater(a, b))
  LOCKSTEP_LANEWISE(Condition, operator<, Isa::below(a, b))
  LOCKSTEP_LANEWISE(Condition, operator<=, Isa::at_most(a, b))
  LOCKSTEP_LANEWISE(Condition, operator>, Isa::below(b, a))
  LOCKSTEP_LANEWISE(Condition, operator>=, Isa::at_most(b, a))
  LOCKSTEP_LANEWISE(Condition, operator==, Isa::equal(a, b))
  // clang-format on
#undef LOCKSTEP_LANEWISE

  friend LOCKSTEP_FN Condition operator!=(const Pack& x, const Pack& y) { return !(x == y); }
  friend LOCKSTEP_FN Pack operator-(Pack value) {
    LOCKSTEP_FOR_EACH_I value.part[i] = -value.part[i];
    return value;
  }
  LOCKSTEP_FN Pack& operator+=(const Pack& other) { return *this = *this + other; }
  LOCKSTEP_FN Pack& operator-=(const Pack& other) { return *this = *this - other; }
  LOCKSTEP_FN Pack& operator*=(const Pack& other) { return *this = *this * other; }
  LOCKSTEP_FN Pack& operator/=(const Pack& other) { return *this = *this / other; }

  friend LOCKSTEP_FN Pack round_down(Pack value) {
    LOCKSTEP_FOR_EACH_I {
      for (int j = 0; j < Isa::width; ++j) value.part[i][j] = __builtin_floor(value.part[i][j]);
    }
    return value;
  }
  friend LOCKSTEP_FN Pack square_root(Pack value) {
    LOCKSTEP_FOR_EACH_I value.part[i] = Isa::square_root(value.part[i]);
    return value;
  }

  template <class Change>
  friend LOCKSTEP_FN Pack change_bits(Pack value, const Change& change) {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias in a template
    typedef unsigned long long Words __attribute__((vector_size(sizeof(Part))));
    LOCKSTEP_FOR_EACH_I {
      value.part[i] = __builtin_bit_cast(Part, change(__builtin_bit_cast(Words, value.part[i])));
    }
    return value;
  }
  friend LOCKSTEP_FN double lane(const Pack& value, int index) {
    // This reads from a copy, since a Pack that is indexed by a variable cannot stay in registers.
    double each[lanes];  // NOLINT(modernize-avoid-c-arrays): see the top
    LOCKSTEP_FOR_EACH_I {
      const Part own = value.part[i];
      __builtin_memcpy(each + i * Isa::width, &own, sizeof(Part));
    }
    return each[index];
  }
  friend LOCKSTEP_FN void set_lane(Pack& value, int index, double to) {
    value.part[index / Isa::width][index % Isa::width] = to;
  }

  /// Lane n is `values[(shift + offsets[n]) & wrap]`.
  LOCKSTEP_FN static Pack gather(const double* values, const int* offsets, int shift, int wrap) {
    Pack result;
    LOCKSTEP_FOR_EACH_I {
      result.part[i] = gather_part(values, offsets + i * Isa::width, shift, wrap,
                                   std::make_integer_sequence<int, Isa::width>{});
    }
    return result;
  }

 private:
  template <int... Lane>
  LOCKSTEP_FN static Part gather_part(const double* values, const int* offsets, int shift, int wrap,
                                      std::integer_sequence<int, Lane...> /*lanes*/) {
    return Part{values[static_cast<unsigned>((shift + offsets[Lane]) & wrap)]...};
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

/// These two take a plain bool, such as a condition on the candle alone, which all lanes share.
template <class Isa, int Registers>
LOCKSTEP_FN Pack<Isa, Registers> select(bool condition, const Pack<Isa, Registers>& yes,
                                        const std::type_identity_t<Pack<Isa, Registers>>& no) {
  return condition ? yes : no;
}
template <class Isa, int Registers>
LOCKSTEP_FN Pack<Isa, Registers> select(bool condition, double yes,
                                        const Pack<Isa, Registers>& no) {
  return select(condition, Pack<Isa, Registers>(yes), no);
}

#undef LOCKSTEP_FOR_EACH_I

}  // namespace lockstep
