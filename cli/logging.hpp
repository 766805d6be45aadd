#pragma once

#include <string_view>

namespace lockstep {

/// Logs to standard error: with priorities where that is systemd's journal, and else with times.
void start_logging();

/// The program's last words.
void report_failure(std::string_view cause);

}  // namespace lockstep
