// `lockstep backup` and `trades`, which read a journal whether or not its daemon is running.

#include <iostream>

#include "base/json.hpp"
#include "base/system/output_file.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/journal_trades.hpp"
#include "daemon/config/config.hpp"
#include "daemon/journal/backup.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

struct JournalOptions {
  fs::path config;
  fs::path state;
  fs::path out;

  fs::path state_folder() const {
    if (config.empty() == state.empty()) throw InputError("give either --config or --state");
    return config.empty() ? state : load_daemon_place(config).state;
  }
};

void make_backup(const Command& command, const JournalOptions& options) {
  const BackupSummary made = back_up(options.state_folder(), options.out);
  const Json json{{"folder", options.out.string()},
                  {"orders", made.orders},
                  {"fills", made.fills},
                  {"open_positions", made.open_positions},
                  {"bytes", made.bytes}};
  const std::string text = fmt::format(
      "Wrote {}: {:.1f} MiB; orders {}, fills {}, open positions {}.\n"
      "To restore it, stop the daemon and put this folder in place of its state folder.\n",
      options.out.string(), static_cast<double>(made.bytes) / 0x1p20, made.orders, made.fills,
      made.open_positions);
  command.print(json, text);
}

void export_journal_trades(const JournalOptions& options) {
  check_output(options.out, {&options.config, 1});
  JournalReader journal = JournalReader::open_existing(options.state_folder());
  if (options.out.empty()) write_trades_csv(std::cout, journal);
  write_output(options.out, [&](std::ostream& out) { write_trades_csv(out, journal); });
}

JournalOptions& add_journal_flags(Command& command) {
  auto& options = command.keep<JournalOptions>();
  command.value("config", "FILE", "The daemon's configuration", options.config);
  command.value("state", "DIR", "Or its state folder, or a backup", options.state);
  return options;
}

}  // namespace

void declare_backup(Command& command) {
  JournalOptions& options = add_journal_flags(command);
  command.value("out", "DIR", "The folder to make", options.out).required = true;
  command.add_json_flag();
  command.run([&] { make_backup(command, options); });
}

void declare_trades(Command& command) {
  JournalOptions& options = add_journal_flags(command);
  command.value("out", "FILE.csv", "Where to write them (default: standard output)", options.out);
  command.run([&] { export_journal_trades(options); });
}

}  // namespace lockstep
