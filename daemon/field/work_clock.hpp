#pragma once

#include <ctime>

#include "kernels/backend.hpp"

namespace lockstep {

/// Measures the time that a back end works. For a CPU, the clock on the wall would count the time
/// in which a busy machine has no core to spare.
class WorkClock {
 public:
  explicit WorkClock(const Compute& compute) : compute_(&compute) {}

  double seconds(const Backend& backend) const {
    if (backend.gpu || compute_->clock != nullptr) return compute_->seconds_now() - wall_started_;
    return static_cast<double>(std::clock() - started_) / CLOCKS_PER_SEC / backend.threads;
  }

 private:
  const Compute* compute_;
  double wall_started_ = compute_->seconds_now();
  std::clock_t started_ = std::clock();
};

}  // namespace lockstep
