#include "cli/support/logging.hpp"

#include <array>
#include <iostream>
#include <mutex>

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "base/system/child_process.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

/// JOURNAL_STREAM may be inherited by a process whose standard error goes elsewhere, so compare
/// them.
bool writes_to_journald() {
  struct stat stream{};
  return fstat(STDERR_FILENO, &stream) == 0 &&
         environment_variable("JOURNAL_STREAM") ==
             fmt::format("{}:{}", stream.st_dev, stream.st_ino);
}

/// journald makes an entry of each line, so each needs the priority.
void write_with_priority(int priority, std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n'))
    lines += fmt::format("<{}>{}\n", priority, line);
  std::cerr << lines;
}

class JournaldSink final : public spdlog::sinks::base_sink<std::mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    constexpr std::array priorities{LOG_DEBUG, LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR, LOG_CRIT};
    write_with_priority(priorities.at(message.level),
                        {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}
};

}  // namespace

void start_logging() {
  if (writes_to_journald()) {
    spdlog::set_default_logger(
        std::make_shared<spdlog::logger>("lockstep", std::make_shared<JournaldSink>()));
    return;
  }
  spdlog::set_default_logger(spdlog::stderr_color_mt("lockstep"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
}

void report_failure(std::string_view cause) {
  if (writes_to_journald()) {
    write_with_priority(LOG_ERR, cause);
  } else {
    std::cerr << "lockstep: " << cause << '\n';
  }
}

}  // namespace lockstep
