// The probe's main() and its limits. It is compiled apart from the strategy, so that names in the
// system's headers cannot clash with a user's.
#pragma once

#include <csignal>
#include <cstdio>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "kernels/user/probe/process.hpp"

namespace lockstep_probe {
namespace {

volatile std::sig_atomic_t seconds_used = 0;

/// A strategy that has not returned a second after it was out of time is taken to hang.
void count_second(int /*signal*/) {
  if (seconds_used > 0) std::raise(SIGKILL);
  seconds_used = 1;
}

/// A strategy that crashes, hangs or leaks must not harm the machine or stall the build.
void limit_process() {
  constexpr rlimit memory{rlim_t{1} << 29U, rlim_t{1} << 29U};
  constexpr itimerval each_second{{1, 0}, {1, 0}};
  constexpr unsigned longest_wait_seconds = 20;
  prctl(PR_SET_DUMPABLE, 0);
  setrlimit(RLIMIT_DATA, &memory);
  std::signal(SIGPROF, count_second);
  setitimer(ITIMER_PROF, &each_second, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  alarm(longest_wait_seconds);
}

}  // namespace

void print(const char* key, const char* value) {
  std::printf("\n%s%s %s\n", line_start, key, value);
  std::fflush(stdout);
}

void print(const char* key, double value) { std::printf("\n%s%s %.17g\n", line_start, key, value); }

bool is_out_of_time() { return seconds_used > 0; }

}  // namespace lockstep_probe

int main() {
  lockstep_probe::limit_process();
  lockstep_probe::run();
  lockstep_probe::print("done", "");
}
