// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011): random numbers as a function of a
// counter, so that any thread on any back end can make any of them.
#pragma once

#include <cstdint>

#include "strategy/lanes.hpp"

namespace lockstep {

struct FourWords {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  std::uint32_t third = 0;
  std::uint32_t fourth = 0;

  bool operator==(const FourWords&) const = default;
};

LOCKSTEP_FN std::uint32_t low_word(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }
LOCKSTEP_FN std::uint32_t high_word(std::uint64_t bits) { return low_word(bits >> 32U); }

/// The low half of `key` is the algorithm's first key word.
LOCKSTEP_FN FourWords philox(FourWords words, std::uint64_t key) {
  std::uint32_t first_key = low_word(key);
  std::uint32_t second_key = high_word(key);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t left = std::uint64_t{0xD2511F53} * words.first;
    const std::uint64_t right = std::uint64_t{0xCD9E8D57} * words.third;
    words = {high_word(right) ^ words.second ^ first_key, low_word(right),
             high_word(left) ^ words.fourth ^ second_key, low_word(left)};
    first_key += 0x9E3779B9;
    second_key += 0xBB67AE85;
  }
  return words;
}

/// Maps a random word to a number strictly between 0 and 1.
LOCKSTEP_FN double fraction_of(std::uint32_t word) { return (word + 0.5) * 0x1p-32; }

}  // namespace lockstep
