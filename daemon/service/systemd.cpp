#include "daemon/service/systemd.hpp"

#include <algorithm>

#include <dlfcn.h>
#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include "base/log.hpp"
#include "base/system/child_process.hpp"

namespace lockstep {
namespace {

/// libsystemd is opened only when systemd has started us, so that other machines need not have it.
void* systemd_function(const char* name) {
  static void* const library = []() -> void* {
    if (environment_variable("NOTIFY_SOCKET").empty()) return nullptr;
    void* const opened = dlopen("libsystemd.so.0", RTLD_NOW | RTLD_LOCAL);
    if (opened == nullptr) log_warning("libsystemd.so.0 is missing, so systemd is not notified");
    return opened;
  }();
  return library == nullptr ? nullptr : dlsym(library, name);
}

void notify_systemd(const std::string& state) {
  static auto* const notify = reinterpret_cast<decltype(&sd_notify)>(systemd_function("sd_notify"));
  if (notify != nullptr) notify(0, state.c_str());
}

}  // namespace

using std::chrono::microseconds;

Systemd::Systemd() : is_listening_(!environment_variable("NOTIFY_SOCKET").empty()) {
  auto* const has_watchdog =
      reinterpret_cast<decltype(&sd_watchdog_enabled)>(systemd_function("sd_watchdog_enabled"));
  std::uint64_t limit = 0;
  if (has_watchdog != nullptr && has_watchdog(0, &limit) > 0) watchdog_ = microseconds(limit);
}

SteadyClock::duration Systemd::pace() const {
  constexpr SteadyClock::duration usual = std::chrono::milliseconds(100);
  return watchdog_.count() > 0 ? std::min(usual, watchdog_ / 8) : usual;
}

void Systemd::pulse() {
  const auto now = SteadyClock::now();
  if (watchdog_.count() == 0 || now - fed_ < watchdog_ / 4) return;
  fed_ = now;
  notify_systemd("WATCHDOG=1");
}

void Systemd::ready() {
  if (!std::exchange(is_ready_, true)) notify_systemd("READY=1");
}

void Systemd::reloading() {
  if (!std::exchange(is_ready_, false)) return;
  const auto now = duration_cast<microseconds>(SteadyClock::now().time_since_epoch());
  notify_systemd(fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()));
}

void Systemd::show(const std::string& status) {
  // A second line would be read as an assignment of its own.
  const std::string line = status.substr(0, std::min<std::size_t>(status.find('\n'), 1000));
  if (std::exchange(shown_, line) != line) notify_systemd("STATUS=" + line);
}

void Systemd::stopping() { notify_systemd("STOPPING=1"); }

}  // namespace lockstep
