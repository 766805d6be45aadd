// The program's log. spdlog writes it, but is included only where the log is set up, because its
// templates take seconds to compile in every unit that uses them.
#pragma once

#include <fmt/core.h>

#include "base/names.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(LogLevel, debug, info, warning, error);

/// The least level that is written.
LogLevel log_level();
void set_log_level(LogLevel level);

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args);

template <class... Args>
void log_at(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
  write_log(level, format, fmt::make_format_args(args...));
}

template <class... Args>
void log_debug(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::debug, format, fmt::make_format_args(args...));
}

template <class... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::info, format, fmt::make_format_args(args...));
}

template <class... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::warning, format, fmt::make_format_args(args...));
}

template <class... Args>
void log_error(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::error, format, fmt::make_format_args(args...));
}

}  // namespace lockstep
