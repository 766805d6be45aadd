#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>

#include "daemon/runtime/daemon.hpp"

namespace lockstep {

/// Runs the daemon that `file` configures until it is stopped, keeps systemd informed, and reads
/// the file again whenever `wants_reload`, which the loop asks several times a second, says so.
void run_service(const std::filesystem::path& file, const DaemonOptions& options,
                 const std::stop_token& stop, const std::function<bool()>& wants_reload);

}  // namespace lockstep
