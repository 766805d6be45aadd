#include "daemon/runtime/priority.hpp"

#include <algorithm>
#include <thread>

#include <sched.h>
#include <sys/resource.h>

#include "support/catch.hpp"

namespace lockstep::test {

TEST_CASE("a thread that gives way to trading lowers its own priority, and no other's") {
  const auto scheduling = [] {
    return std::pair(sched_getscheduler(0), getpriority(PRIO_PROCESS, 0));
  };
  const auto after = [&](void (*lower)()) {
    std::pair<int, int> lowered;
    std::thread([&] {
      lower();
      lowered = scheduling();
    }).join();
    return lowered;
  };
  const auto usual = scheduling();
  CHECK(after(yield_to_trading).first == SCHED_IDLE);
  CHECK(after(serve_behind_trading).second == std::max(10, usual.second));
  CHECK(scheduling() == usual);
}

}  // namespace lockstep::test
