// `lockstep run`, which is the trading daemon.
#include "base/log.hpp"
#include "base/system/stop_signal.hpp"
#include "cli/commands/commands.hpp"
#include "daemon/service/service.hpp"

namespace lockstep {
namespace {

struct RunOptions {
  std::filesystem::path config;
  bool exit_when_done = false;
};

void run_daemon(const RunOptions& options) {
  StopSignal signal(StopSignal::HangUp::is_noted);
  run_service(options.config, {.exit_when_done = options.exit_when_done}, signal.token(),
              [&] { return signal.take_hang_up(); });
  log_info("stopped");
}

}  // namespace

void declare_run(Command& command) {
  auto& options = command.keep<RunOptions>();
  command.value("config", "FILE", "A TOML file", options.config).required = true;
  command.toggle("exit_when_done", "Exit when a replay by `lockstep exchange` has ended",
                 options.exit_when_done);
  command.run([&] { run_daemon(options); });
}

}  // namespace lockstep
