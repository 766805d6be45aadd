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
  LOCKSTEP_FN void mix(std::uint64_t key) {
    std::uint32_t first_key = low_word(key);
    std::uint32_t second_key = high_word(key);
    LOCKSTEP_UNROLL(10)
    for (int round = 0; round < 10; ++round) {
      const auto left = Lanes::product_of_low_halves(first, 0xD2511F53);
      const auto right = Lanes::product_of_low_halves(third, 0xCD9E8D57);
      first = (right >> 32U) ^ (second ^ first_key);
      second = right;
      third = (left >> 32U) ^ (fourth ^ second_key);
      fourth = left;
      first_key += 0x9E3779B9;
      second_key += 0xBB67AE85;
    }
  }
};

LOCKSTEP_FN FourWords philox(const FourWords& words, std::uint64_t key) {
  PhiloxState<OneWord> state{words.first, words.second, words.third, words.fourth};
  state.mix(key);
  return {low_word(state.first), low_word(state.second), low_word(state.third),
          low_word(state.fourth)};
}

/// Philox's words for `Count` counters, whose first words follow each other.
template <class Lanes, int Count>
class PhiloxBatch {
 public:
  LOCKSTEP_FN PhiloxBatch(const FourWords& start, std::uint64_t key) {
    using Words = typename Lanes::Words;
    unsigned long long steps[Lanes::width];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
    for (int lane = 0; lane < Lanes::width; ++lane) steps[lane] = start.first + lane;
    Words counter;
    __builtin_memcpy(&counter, steps, sizeof counter);
    for (int index = 0; index < Count; index += Lanes::width, counter += Lanes::width) {
      PhiloxState<Lanes> state{counter, Words{} + start.second, Words{} + start.third,
                               Words{} + start.fourth};
      state.mix(key);
      __builtin_memcpy(&words_[0][index], &state.first, sizeof counter);
      __builtin_memcpy(&words_[1][index], &state.second, sizeof counter);
      __builtin_memcpy(&words_[2][index], &state.third, sizeof counter);
      __builtin_memcpy(&words_[3][index], &state.fourth, sizeof counter);
    }
  }

  LOCKSTEP_FN FourWords operator[](int index) const {
    return {low_word(words_[0][index]), low_word(words_[1][index]), low_word(words_[2][index]),
            low_word(words_[3][index])};
  }

 private:
  unsigned long long words_[4][Count];  // NOLINT(modernize-avoid-c-arrays)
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
