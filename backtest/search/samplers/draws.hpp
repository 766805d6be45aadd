#pragma once

#include <cstddef>

#include "kernels/loop/philox.hpp"

namespace lockstep {

/// A stream of random numbers whose whole state is a count, and so can be saved.
struct Draws {
  std::uint64_t seed = 0;
  std::uint32_t stream = 0;
  std::uint64_t count = 0;

  std::uint32_t word() {
    const std::uint64_t at = count++;
    // The counter's last word keeps these numbers apart from those of Monte Carlo paths.
    return philox({low_word(at), high_word(at), stream, ~0U}, seed).first;
  }
  double fraction() { return fraction_of(word()); }
  std::size_t below(std::size_t end) { return high_word(word() * end); }
};

}  // namespace lockstep
