#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace lockstep {

/// Drawn on standard error when that is a terminal, and erased when the work ends.
class ProgressBar {
 public:
  ProgressBar(std::size_t total, std::string unit);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(std::size_t done);

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t total_;
  std::string unit_;
  bool on_terminal_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_draw_ = started_;
};

}  // namespace lockstep
