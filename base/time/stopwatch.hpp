#pragma once

#include <chrono>

namespace lockstep {

/// Measures the real time since it was constructed.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point started_ = Clock::now();
};

}  // namespace lockstep
