#include <spdlog/spdlog.h>

#include "cli/command.hpp"
#include "cli/stop_signal.hpp"
#include "daemon/service/service.hpp"

namespace lockstep {
namespace {

struct RunOptions {
  std::filesystem::path config;
  bool exit_when_done = false;
};

void run(const RunOptions& options) {
  StopSignal signal(StopSignal::HangUp::is_noted);
  run_service(options.config, {.exit_when_done = options.exit_when_done}, signal.token(),
              [&] { return signal.take_hang_up(); });
  spdlog::info("stopped");
}

}  // namespace

void declare_run(Command& command) {
  auto& options = command.options<RunOptions>();
  command.text({.name = "--config", .value = "FILE", .help = "A TOML file", .required = true},
               [&](const auto& path) { options.config = path; });
  command.toggle("--exit-when-done", "Exit when a replay by `lockstep exchange` has ended",
                 options.exit_when_done);
  command.run([&] { run(options); });
}

}  // namespace lockstep
