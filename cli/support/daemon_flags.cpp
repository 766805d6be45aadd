#include "cli/support/daemon_flags.hpp"

#include "daemon/config/config.hpp"

namespace lockstep {

const DaemonLocation& add_daemon_flags(Command& command) {
  auto& where = command.keep<DaemonLocation>();
  command.value("config", "FILE", "The daemon's configuration, to find its address and token",
                where.config);
  command.text("state", "DIR", "Or its state folder, for the same", [&](const auto& path) {
    if (!where.config.empty()) throw InputError("--config names the state folder too; keep one");
    where.state = path;
  });
  command.text("url", "URL", fmt::format("The daemon's (default http://{})", default_api_address),
               [&](const auto& text) { where.url = Url::parse(text, "http"); });
  command.value("token_file", "FILE", "Holds the token, which may also be in LOCKSTEP_TOKEN",
                where.token_file);
  return where;
}

}  // namespace lockstep
