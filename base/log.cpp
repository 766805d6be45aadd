#include "base/log.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

namespace lockstep {
namespace {

/// In the order of LogLevel.
constexpr std::array spdlog_levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                   spdlog::level::err};

spdlog::level::level_enum in_spdlog(LogLevel level) {
  return spdlog_levels.at(static_cast<std::size_t>(level));
}

}  // namespace

LogLevel log_level() {
  return static_cast<LogLevel>(std::ranges::find(spdlog_levels, spdlog::get_level()) -
                               spdlog_levels.begin());
}

void set_log_level(LogLevel level) { spdlog::set_level(in_spdlog(level)); }

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args) {
  spdlog::logger& logger = *spdlog::default_logger_raw();
  if (!logger.should_log(in_spdlog(level))) return;
  const std::string text = fmt::vformat(format, args);
  logger.log(in_spdlog(level), spdlog::string_view_t(text));
}

}  // namespace lockstep
