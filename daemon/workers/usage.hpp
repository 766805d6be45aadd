#pragma once

#include <chrono>
#include <cstdint>

#include <sys/types.h>

namespace lockstep {

/// What a process has taken of the machine.
struct Usage {
  std::chrono::nanoseconds cpu_time{};
  std::int64_t resident_bytes = 0;
  /// True when none of the process's threads runs, or waits for a core or a disk.
  bool is_asleep = false;

  /// A figure that cannot be read keeps its default.
  static Usage of(pid_t process);
};

}  // namespace lockstep
