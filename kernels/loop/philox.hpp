// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011): random numbers as a function of a
// counter, so that any thread on any back end can make any of them.
#pragma once

#include <cstdint>

#include "strategy/lanes.hpp"

namespace lockstep::inline backtester {

struct FourWords {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  std::uint32_t third = 0;
  std::uint32_t fourth = 0;

  bool operator==(const FourWords&) const = default;
};

LOCKSTEP_FN std::uint32_t low_word(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }
LOCKSTEP_FN std::uint32_t high_word(std::uint64_t bits) { return low_word(bits >> 32U); }

/// The arithmetic of Philox on one word, which is kept in the low half of 64 bits. An instruction
/// set may offer the same members for a vector of words.
struct OneWord {
  using Words = unsigned long long;
  static constexpr int width = 1;

  LOCKSTEP_FN static Words product_of_low_halves(Words words, std::uint32_t factor) {
    return Words{low_word(words)} * factor;
  }
};

/// Four words in each lane. Only their low halves count.
template <class Lanes>
struct PhiloxState {
  typename Lanes::Words first;
  typename Lanes::Words second;
  typename Lanes::Words third;
  typename Lanes::Words fourth;

  /// The low half of `key` is the algorithm's first key word.
  LOCKSTEP_FN void mix(std::uint64_t key, std::uint32_t round) {
    const auto left = Lanes::product_of_low_halves(first, 0xD2511F53);
    const auto right = Lanes::product_of_low_halves(third, 0xCD9E8D57);
    first = (right >> 32U) ^ (second ^ (low_word(key) + round * 0x9E3779B9));
    second = right;
    third = (left >> 32U) ^ (fourth ^ (high_word(key) + round * 0xBB67AE85));
    fourth = left;
  }
};

inline constexpr std::uint32_t philox_rounds = 10;

LOCKSTEP_FN FourWords philox(const FourWords& words, std::uint64_t key) {
  PhiloxState<OneWord> state{words.first, words.second, words.third, words.fourth};
  for (std::uint32_t round = 0; round < philox_rounds; ++round) state.mix(key, round);
  return {low_word(state.first), low_word(state.second), low_word(state.third),
          low_word(state.fourth)};
}

/// Philox's words for up to `Most` counters, which differ only in their first words.
template <class Lanes, int Most>
class PhiloxBatch {
 public:
  /// `firsts` has `Most` words, of which the first `count` take the place of `counter.first`.
  LOCKSTEP_FN PhiloxBatch(const unsigned long long* firsts, int count, const FourWords& counter,
                          std::uint64_t key) {
    using Words = typename Lanes::Words;
    // Each round waits for the one before, so several vectors go through them side by side.
    constexpr int ways = Most % (4 * Lanes::width) == 0 ? 4 : 1;
    for (int start = 0; start < count; start += ways * Lanes::width) {
      PhiloxState<Lanes> states[ways];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
      for (int way = 0; way < ways; ++way) {
        Words first;
        __builtin_memcpy(&first, firsts + start + way * Lanes::width, sizeof first);
        states[way] = {first, Words{} + counter.second, Words{} + counter.third,
                       Words{} + counter.fourth};
      }
      LOCKSTEP_UNROLL(10)
      for (std::uint32_t round = 0; round < philox_rounds; ++round) {
        for (PhiloxState<Lanes>& state : states) state.mix(key, round);
      }
      for (int way = 0; way < ways; ++way) keep(states[way], start + way * Lanes::width);
    }
  }

  LOCKSTEP_FN FourWords operator[](int index) const {
    return {low_word(words_[0][index]), low_word(words_[1][index]), low_word(words_[2][index]),
            low_word(words_[3][index])};
  }

 private:
  LOCKSTEP_FN void keep(PhiloxState<Lanes> state, int index) {
    __builtin_memcpy(&words_[0][index], &state.first, sizeof state.first);
    __builtin_memcpy(&words_[1][index], &state.second, sizeof state.first);
    __builtin_memcpy(&words_[2][index], &state.third, sizeof state.first);
    __builtin_memcpy(&words_[3][index], &state.fourth, sizeof state.first);
  }

  unsigned long long words_[4][Most];  // NOLINT(modernize-avoid-c-arrays)
};

/// The widest arithmetic for Philox that goes with `Real`.
template <class Real>
struct PhiloxLanes : OneWord {};
template <class Real>
  requires requires { typename Real::InstructionSet::Words; }
struct PhiloxLanes<Real> : Real::InstructionSet {};

/// Maps a random word to a number strictly between 0 and 1.
LOCKSTEP_FN double fraction_of(std::uint32_t word) { return (word + 0.5) * 0x1p-32; }

}  // namespace lockstep::inline backtester
