#pragma once

#include <chrono>
#include <cstdint>

#include <sys/types.h>

namespace lockstep {

/// What a process has taken of the machine.
struct Usage {
  std::chrono::nanoseconds cpu_time{};
  std::int64_t resident_bytes = 0;
  /// None of its threads runs, or waits for a core or a disk.
  bool is_asleep = false;

  /// What cannot be read stays as it is above.
  static Usage of(pid_t process);
};

}  // namespace lockstep
