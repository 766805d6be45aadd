#include "daemon/service/systemd.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include "base/system/child_process.hpp"

namespace lockstep {

using std::chrono::microseconds;

Systemd::Systemd() : is_listening_(!environment_variable("NOTIFY_SOCKET").empty()) {
  if (std::uint64_t limit = 0; sd_watchdog_enabled(0, &limit) > 0) watchdog_ = microseconds(limit);
}

SteadyClock::duration Systemd::pace() const {
  constexpr SteadyClock::duration usual = std::chrono::milliseconds(100);
  return watchdog_.count() > 0 ? std::min(usual, watchdog_ / 8) : usual;
}

void Systemd::pulse() {
  const auto now = SteadyClock::now();
  if (watchdog_.count() == 0 || now - fed_ < watchdog_ / 4) return;
  fed_ = now;
  sd_notify(0, "WATCHDOG=1");
}

void Systemd::ready() {
  if (!std::exchange(is_ready_, true)) sd_notify(0, "READY=1");
}

void Systemd::reloading() {
  if (!std::exchange(is_ready_, false)) return;
  const auto now = duration_cast<microseconds>(SteadyClock::now().time_since_epoch());
  sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()).c_str());
}

void Systemd::show(const std::string& status) {
  // A second line would be read as an assignment of its own.
  const std::string line = status.substr(0, std::min<std::size_t>(status.find('\n'), 1000));
  if (std::exchange(shown_, line) != line) sd_notify(0, ("STATUS=" + line).c_str());
}

void Systemd::stopping() { sd_notify(0, "STOPPING=1"); }

}  // namespace lockstep
