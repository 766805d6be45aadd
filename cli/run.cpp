#include <spdlog/spdlog.h>

#include "cli/command.hpp"
#include "cli/stop_signal.hpp"
#include "daemon/daemon.hpp"
#include "exchange/transport/event_loop.hpp"

namespace lockstep {
namespace {

struct Options {
  std::filesystem::path config;
  bool exit_when_done = false;
};

void run(const Options& options) {
  const Config config = load_config(options.config);
  spdlog::set_level(spdlog::level::from_str(std::string(name_of(config.log_level))));

  const StopSignal stop;
  EventLoop loop;
  Daemon daemon(loop, config, {.exit_when_done = options.exit_when_done});
  spdlog::info("{} {} with {}; the journal is in {}, and the API at http://{}/",
               config.mode == Mode::live
                   ? fmt::format("sending real orders to {} for", config.venue.rest.address.text())
                   : "paper-trading",
               join(config.venue.pairs), config.strategy.module->name, config.state.string(),
               daemon.api_address().text());
  daemon.run(stop.token());
  spdlog::info("stopped");
}

}  // namespace

void declare_run(Command& command) {
  auto& options = command.options<Options>();
  command.text({.name = "--config", .value = "FILE", .help = "A TOML file", .required = true},
               [&](const auto& path) { options.config = path; });
  command.toggle("--exit-when-done", "Exit when a replay by `lockstep exchange` has ended",
                 options.exit_when_done);
  command.run([&] { run(options); });
}

}  // namespace lockstep
