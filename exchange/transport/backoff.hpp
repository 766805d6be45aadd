#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>

namespace lockstep {

/// Waits between attempts: doubling from 100 ms to 30 s, each shortened by up to a quarter at
/// random so that daemons cut off together do not return together.
class Backoff {
 public:
  using Wait = std::chrono::milliseconds;

  explicit Backoff(std::uint32_t seed = std::random_device{}()) : random_(seed) {}

  Wait next() {
    const Wait full = wait_;
    wait_ = std::min(2 * wait_, longest);
    return full - Wait(std::uniform_int_distribution<Wait::rep>(0, full.count() / 4)(random_));
  }

  void reset() { wait_ = shortest; }

 private:
  static constexpr Wait shortest{100};
  static constexpr Wait longest{30'000};

  std::minstd_rand random_;
  Wait wait_ = shortest;
};

}  // namespace lockstep
