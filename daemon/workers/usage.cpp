#include "daemon/workers/usage.hpp"

#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>

#include <unistd.h>

namespace lockstep {
namespace {

namespace fs = std::filesystem;

bool is_sleeping(const fs::path& thread) {
  std::string line;
  std::getline(std::ifstream(thread / "stat"), line);
  // The state follows the name, which is in brackets and may hold anything.
  const std::size_t state = line.rfind(") ");
  return state != std::string::npos && line[state + 2] != 'R' && line[state + 2] != 'D';
}

}  // namespace

Usage Usage::of(pid_t process) {
  Usage usage;
  clockid_t clock = 0;
  timespec spent{};
  if (clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &spent) == 0)
    usage.cpu_time = std::chrono::seconds(spent.tv_sec) + std::chrono::nanoseconds(spent.tv_nsec);

  const fs::path folder = fs::path("/proc") / std::to_string(process);
  std::int64_t mapped_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream(folder / "statm") >> mapped_pages >> resident_pages;
  usage.resident_bytes = resident_pages * sysconf(_SC_PAGESIZE);

  std::error_code gone;
  for (fs::directory_iterator thread(folder / "task", gone);
       !gone && thread != fs::directory_iterator(); thread.increment(gone)) {
    usage.is_asleep = is_sleeping(thread->path());
    if (!usage.is_asleep) break;
  }
  return usage;
}

}  // namespace lockstep
