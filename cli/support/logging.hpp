#pragma once

#include <string_view>

namespace lockstep {

/// Logs to standard error: with priorities where that is systemd's journal, and else with times.
void start_logging();

/// Tells the user why the program is about to exit with a failure.
void report_failure(std::string_view cause);

}  // namespace lockstep
