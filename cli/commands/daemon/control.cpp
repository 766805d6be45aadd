// `lockstep pause`, `resume` and the other commands that instruct a running daemon.
#include "daemon/api/control.hpp"

#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/daemon_flags.hpp"

namespace lockstep {
namespace {

struct ControlOptions {
  TextMap fields;
  bool force = false;
};

void send_instruction(const Command& command, const DaemonClient& daemon, const Control& control,
                      const ControlOptions& options) {
  Json body = options.fields;
  if (options.force) body["force"] = true;
  const Json reply = daemon.post(control.path(), body);
  if (!reply.contains("message")) {
    throw std::runtime_error("the answer is not that of a Lockstep daemon: " +
                             excerpt(to_text(reply)));
  }
  command.print(reply, reply.at("message").get<std::string>() + '\n');
}

}  // namespace

void declare_control(Command& command, const Control& control) {
  auto& options = command.keep<ControlOptions>();
  const auto into = [&options](const char* field) {
    return [&options, field](const std::string& text) { options.fields[field] = text; };
  };
  if (control.takes_pair) {
    command.argument("PAIR", "Such as BTC/USDT", into("pair")).required = true;
  }
  if (control.takes_round()) {
    command.argument("ROUND", "Its round (default: the latest)", into("round"));
  }
  if (control.takes_amounts()) {
    Option& proceeds = command.text(
        "proceeds", "X", "What the sale brought in, in the quote currency and after fees",
        into("proceeds"));
    proceeds.required = true;
    command.text("quantity", "Q",
                 "How much was sold (default: what the venue lacks, or else the whole position)",
                 into("quantity"));
    command.toggle("force", "Take proceeds that are far from the market, such as 0", options.force);
  }
  const DaemonLocation& where = add_daemon_flags(command);
  command.add_json_flag("Print the daemon's reply as JSON");
  command.run([&, control] { send_instruction(command, DaemonClient(where), control, options); });
}

}  // namespace lockstep
