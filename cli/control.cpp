#include "daemon/api/control.hpp"

#include <iostream>

#include "base/json.hpp"
#include "cli/daemon_client.hpp"

namespace lockstep {
namespace {

struct ControlOptions {
  DaemonClient daemon;
  TextMap fields;
  bool force = false;
  bool json = false;
};

void send_instruction(const Control& control, const ControlOptions& options) {
  Json body = options.fields;
  if (options.force) body["force"] = true;
  const Json reply = options.daemon.post(control.path(), body);
  if (!reply.contains("message")) {
    throw std::runtime_error("the answer is not that of a Lockstep daemon: " +
                             excerpt(to_text(reply)));
  }
  std::cout << (options.json ? to_text(reply, 2) : reply.at("message").get<std::string>()) << '\n';
}

}  // namespace

void declare_control(Command& command, const Control& control) {
  auto& options = command.options<ControlOptions>();
  const auto into = [&options](const char* field) {
    return [&options, field](const std::string& text) { options.fields[field] = text; };
  };
  if (control.takes_pair) {
    command.argument({.name = "PAIR", .help = "Such as BTC/USDT", .required = true}, into("pair"));
  }
  if (control.takes_round()) {
    command.argument({.name = "ROUND", .help = "Its round (default: the latest)"}, into("round"));
  }
  if (control.takes_amounts()) {
    command.text({.name = "--proceeds",
                  .value = "X",
                  .help = "What the sale brought in, in the quote currency and after fees",
                  .required = true},
                 into("proceeds"));
    command.text({"--quantity", "Q",
                  "How much was sold (default: what the venue lacks, or else the whole position)"},
                 into("quantity"));
    command.toggle("--force", "Take proceeds that are far from the market, such as 0",
                   options.force);
  }
  options.daemon.declare(command);
  command.toggle("--json", "Print the daemon's reply as JSON", options.json);
  command.run([&options, control] { send_instruction(control, options); });
}

}  // namespace lockstep
