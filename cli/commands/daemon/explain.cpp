// `lockstep explain` and `calibration`, which read a daemon's journal, or else ask the daemon.

#include "base/json.hpp"
#include "base/system/output_file.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/daemon_flags.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/status/explanation.hpp"

namespace lockstep {
namespace {

std::optional<JournalReader> own_journal(const DaemonClient& daemon) {
  const auto folder = daemon.readable_state();
  if (!folder) return std::nullopt;
  auto journal = JournalReader::open_if_present(*folder);
  if (!journal) throw InputError("no daemon has run in {}", folder->string());
  return journal;
}

void explain_trade(const Command& command, const DaemonClient& daemon, const std::string& trade) {
  auto journal = own_journal(daemon);
  const Json answer = journal ? explanation(journal->database(), trade)
                              : daemon.get("/api/v1/explanation?trade=" + percent_encode(trade));
  command.print(answer, answer.at("text").get<std::string>());
}

void show_calibration(const Command& command, const DaemonClient& daemon,
                      const std::filesystem::path& file) {
  check_output(file, daemon.files());
  auto journal = own_journal(daemon);
  const Json source = journal ? journal->latest_evaluation() : daemon.get("/api/v1/status");
  if (!source.contains("calibration") || source.at("calibration").is_null())
    throw InputError("nothing has been evaluated yet");
  const Json& calibration = source.at("calibration");
  if (!file.empty() && calibration.at("costs").empty()) {
    throw InputError("no cost has been measured on 10 orders yet, so there is nothing to write");
  }
  write_output(file, [&](std::ostream& out) { out << to_text(calibration, 2) << '\n'; });
  command.print(calibration, describe_calibration(calibration));
}

}  // namespace

void declare_explain(Command& command) {
  const DaemonLocation& where = add_daemon_flags(command);
  command.add_json_flag();
  auto& trade = command.keep<std::string>();
  command.argument("TRADE",
                   "A live trade's id, or b12 for one of the backtest's alone (default: all)",
                   [&](const auto& text) { trade = text; });
  command.run([&] { explain_trade(command, DaemonClient(where), trade); });
}

void declare_calibration(Command& command) {
  const DaemonLocation& where = add_daemon_flags(command);
  command.add_json_flag();
  auto& out = command.keep<std::filesystem::path>();
  command.value("out", "FILE.json", "Write the costs there, for --costs", out);
  command.run([&] { show_calibration(command, DaemonClient(where), out); });
}

}  // namespace lockstep
