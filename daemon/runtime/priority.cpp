#include "daemon/runtime/priority.hpp"

#include <cstdint>

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.hpp"

namespace lockstep {
namespace {

/// The kernel's sched_attr, which glibc declares only from 2.41 on.
struct Scheduling {
  std::uint32_t size = sizeof(Scheduling);
  std::uint32_t policy = SCHED_OTHER;
  std::uint64_t flags = 0;
  std::int32_t niceness = 0;
  std::uint32_t priority = 0;
  std::uint64_t slice_nanos = 0;
  std::uint64_t deadline = 0;
  std::uint64_t period = 0;
};

}  // namespace

void yield_to_trading() {
  const sched_param none{};
  if (sched_setscheduler(0, SCHED_IDLE, &none) != 0) {
    log_debug("evaluation runs at normal priority, which could not be lowered");
  }
}

void serve_behind_trading() {
  // However nice it is, a thread may finish its slice, unless the one that wakes has a shorter one.
  // Linux before 6.12 ignores the request for a long slice.
  const Scheduling behind{.niceness = 10, .slice_nanos = 10'000'000};
  if (syscall(SYS_sched_setattr, 0, &behind, 0) != 0) {
    log_debug("the API runs at normal priority, which could not be lowered");
  }
}

}  // namespace lockstep
