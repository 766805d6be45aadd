// `backup` and `trades`, which read a journal whether or not its daemon is running.
#include "cli/journal.hpp"

#include <iostream>

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "daemon/config/config.hpp"
#include "daemon/journal/backup.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

struct JournalOptions {
  fs::path config;
  fs::path state;
  fs::path out;
  bool json = false;

  fs::path state_folder() const {
    if (config.empty() == state.empty()) throw InputError("give either --config or --state");
    return config.empty() ? state : load_daemon_place(config).state;
  }
};

void make_backup(const JournalOptions& options) {
  const BackupSummary made = back_up(options.state_folder(), options.out);
  if (options.json) {
    std::cout << to_text({{"folder", options.out.string()},
                          {"orders", made.orders},
                          {"fills", made.fills},
                          {"open_positions", made.open_positions},
                          {"bytes", made.bytes}},
                         2)
              << '\n';
    return;
  }
  std::cout << fmt::format(
      "Wrote {}: {:.1f} MiB; orders {}, fills {}, open positions {}.\n"
      "To restore it, stop the daemon and put this folder in place of its state folder.\n",
      options.out.string(), static_cast<double>(made.bytes) / 0x1p20, made.orders, made.fills,
      made.open_positions);
}

void export_trades(const JournalOptions& options) {
  check_output(options.out, {&options.config, 1});
  JournalReader journal = JournalReader::open_existing(options.state_folder());
  if (options.out.empty()) write_trades_csv(std::cout, journal);
  write_output(options.out, [&](std::ostream& out) { write_trades_csv(out, journal); });
}

JournalOptions& declare_source(Command& command) {
  auto& options = command.options<JournalOptions>();
  command.text({"--config", "FILE", "The daemon's configuration"},
               [&](const auto& path) { options.config = path; });
  command.text({"--state", "DIR", "Or its state folder, or a backup"},
               [&](const auto& path) { options.state = path; });
  return options;
}

}  // namespace

void write_trades_csv(std::ostream& out, JournalReader& journal) {
  out << trades_csv_header << '\n';
  for (const NamedTrade& named : journal.trades())
    out << trade_csv_row(named.trade, named.pair, named.entry_tag, named.exit_tag) << '\n';
}

void declare_backup(Command& command) {
  JournalOptions& options = declare_source(command);
  command.text({.name = "--out", .value = "DIR", .help = "The folder to make", .required = true},
               [&](const auto& path) { options.out = path; });
  command.toggle("--json", "Print one JSON object and nothing else", options.json);
  command.run([&] { make_backup(options); });
}

void declare_trades(Command& command) {
  JournalOptions& options = declare_source(command);
  command.text({"--out", "FILE.csv", "Where to write them (default: standard output)"},
               [&](const auto& path) { options.out = path; });
  command.run([&] { export_trades(options); });
}

}  // namespace lockstep
