#pragma once

#include <chrono>
#include <string>

namespace lockstep {

/// Shows the progress of long work on standard error, if that is a terminal, until the work ends.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// `share` runs from 0 to 1.
  void show(double share, std::string_view news = {});

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  bool on_terminal_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_draw_ = started_;
};

}  // namespace lockstep
