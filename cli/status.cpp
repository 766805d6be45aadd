#include <iostream>

#include "base/json.hpp"
#include "cli/daemon_client.hpp"
#include "daemon/status/describe.hpp"

namespace lockstep {
namespace {

struct StatusOptions {
  DaemonClient daemon;
  bool json = false;
};

void show_status(const StatusOptions& options) {
  const Json status = options.daemon.get("/api/v1/status");
  try {
    const Json positions = status.at("open_positions") == 0 || options.json
                               ? Json::array()
                               : options.daemon.get("/api/v1/positions").at("positions");
    const std::string page = describe_status(status, &positions);
    std::cout << (options.json ? to_text(status, 2) + '\n' : page);
  } catch (const Json::exception& error) {
    throw std::runtime_error(fmt::format(
        "the answer is not the status of a Lockstep daemon of this version: {}", error.what()));
  }
}

}  // namespace

void declare_status(Command& command) {
  auto& options = command.options<StatusOptions>();
  options.daemon.declare(command);
  command.toggle("--json", "Print the object of /api/v1/status", options.json);
  command.run([&] { show_status(options); });
}

}  // namespace lockstep
