// `lockstep status`, which shows what a running daemon is doing.

#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/daemon_flags.hpp"
#include "daemon/status/describe.hpp"

namespace lockstep {
namespace {

void show_status(const Command& command, const DaemonClient& daemon) {
  const Json status = daemon.get("/api/v1/status");
  try {
    const Json positions = status.at("open_positions") == 0 || command.wants_json()
                               ? Json::array()
                               : daemon.get("/api/v1/positions").at("positions");
    command.print(status, describe_status(status, &positions));
  } catch (const Json::exception& error) {
    throw std::runtime_error(fmt::format(
        "the answer is not the status of a Lockstep daemon of this version: {}", error.what()));
  }
}

}  // namespace

void declare_status(Command& command) {
  const DaemonLocation& where = add_daemon_flags(command);
  command.add_json_flag("Print the object of /api/v1/status");
  command.run([&] { show_status(command, DaemonClient(where)); });
}

}  // namespace lockstep
