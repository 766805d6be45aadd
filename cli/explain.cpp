// `explain` and `calibration`, which ask a running daemon or read its journal.
#include <iostream>

#include "base/json.hpp"
#include "cli/daemon_client.hpp"
#include "cli/output_file.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/status/explanation.hpp"

namespace lockstep {
namespace {

struct ExplainOptions {
  DaemonClient daemon;
  std::string trade;
  std::filesystem::path out;
  bool json = false;
};

std::optional<JournalReader> own_journal(const DaemonClient& daemon) {
  const auto folder = daemon.readable_state();
  if (!folder) return std::nullopt;
  auto journal = JournalReader::open_if_present(*folder);
  if (!journal) throw InputError("no daemon has run in {}", folder->string());
  return journal;
}

void explain(const ExplainOptions& options) {
  auto journal = own_journal(options.daemon);
  const Json answer =
      journal ? explanation(*journal, options.trade)
              : options.daemon.get("/api/v1/explanation?trade=" + percent_encode(options.trade));
  std::cout << (options.json ? to_text(answer, 2) + '\n' : answer.at("text").get<std::string>());
}

void show_calibration(const ExplainOptions& options) {
  check_output(options.out, options.daemon.files());
  auto journal = own_journal(options.daemon);
  const Json source = journal ? journal->latest_evaluation() : options.daemon.get("/api/v1/status");
  if (!source.contains("calibration") || source.at("calibration").is_null())
    throw InputError("nothing has been evaluated yet");
  const Json& calibration = source.at("calibration");
  if (!options.out.empty() && calibration.at("costs").empty()) {
    throw InputError("no cost has been measured on 10 orders yet, so there is nothing to write");
  }
  write_output(options.out, [&](std::ostream& out) { out << to_text(calibration, 2) << '\n'; });
  std::cout << (options.json ? to_text(calibration, 2) + '\n' : describe_calibration(calibration));
}

ExplainOptions& declare_asking(Command& command, void (*run)(const ExplainOptions&)) {
  auto& options = command.options<ExplainOptions>();
  options.daemon.declare(command);
  command.toggle("--json", "Print one JSON object and nothing else", options.json);
  command.run([&options, run] { run(options); });
  return options;
}

}  // namespace

void declare_explain(Command& command) {
  command.argument(
      {.name = "TRADE",
       .help = "A live trade's id, or b12 for one of the backtest's alone (default: all)"},
      [&trade = declare_asking(command, explain).trade](const auto& text) { trade = text; });
}

void declare_calibration(Command& command) {
  command.text(
      {"--out", "FILE.json", "Write the costs there, for --costs"},
      [&out = declare_asking(command, show_calibration).out](const auto& path) { out = path; });
}

}  // namespace lockstep
