#include "cli/commands/commands.hpp"

#include <array>
#include <span>

#include "daemon/api/control.hpp"
#include "daemon/workers/serve.hpp"

namespace lockstep {
namespace {

struct CommandEntry {
  const char* name;
  const char* summary;
  void (*declare)(Command&);
};

constexpr std::array data_commands{
    CommandEntry{"show", "Show what candle files or the store hold, with gaps and outliers",
                 declare_data_show},
    CommandEntry{"import", "Put candle files into the store", declare_data_import},
    CommandEntry{"download", "Fetch candles from a venue into the store", declare_data_download},
    CommandEntry{"export", "Write candles as CSV, JSON, Feather or Parquet", declare_data_export},
    CommandEntry{"list", "List what the store holds", declare_data_list}};

void add_subcommands(Command& parent, std::span<const CommandEntry> entries) {
  for (const CommandEntry& entry : entries)
    entry.declare(parent.subcommand(entry.name, entry.summary));
}

void declare_data(Command& command) { add_subcommands(command, data_commands); }

constexpr std::array program_commands{
    CommandEntry{"demo", "Paper-trade against a simulated exchange, with nothing to set up",
                 declare_demo},
    CommandEntry{"backtest", "Run a strategy over candle files", declare_backtest},
    CommandEntry{"sweep", "Backtest every parameter set of a grid", declare_sweep},
    CommandEntry{"optimize", "Search for the best parameters, and say whether they are luck",
                 declare_optimize},
    CommandEntry{"study", "Show, list and export a search's trials, and write its winner",
                 declare_study},
    CommandEntry{"walkforward",
                 "Search window after window, and trade each winner on unseen candles",
                 declare_walkforward},
    CommandEntry{"montecarlo", "Run a strategy on many price paths that might have been",
                 declare_montecarlo},
    CommandEntry{"data", "Inspect, import, download and export candles", declare_data},
    CommandEntry{"strategy", "List strategies, start your own, or build it into a module",
                 declare_strategy},
    CommandEntry{"rerun", "Run a saved result again, and compare the digests", declare_rerun},
    CommandEntry{"init", "Write a first configuration, for paper trading", declare_init},
    CommandEntry{"run", "Run the trading daemon", declare_run},
    CommandEntry{"check", "Try a configuration, its strategy and its journal, without connecting",
                 declare_check},
    CommandEntry{"doctor", "Check back ends, and a configuration's clock, venue, keys and disk",
                 declare_doctor},
    CommandEntry{"status", "Show what a running daemon is doing", declare_status},
    CommandEntry{"explain", "Tell why live trades differ from the backtest's", declare_explain},
    CommandEntry{"calibration", "Show what trading has really cost, and export that for backtests",
                 declare_calibration},
    CommandEntry{"trades", "Export the daemon's closed trades as CSV", declare_trades},
    CommandEntry{"backup", "Copy the daemon's journal, also while it runs", declare_backup},
    CommandEntry{"exchange", "Replay candles as an exchange, to rehearse on", declare_exchange},
    CommandEntry{"manual", "Print the man page, for `man -l -`", declare_manual},
    CommandEntry{"completion", "Print the completion script for Bash", declare_completion}};

}  // namespace

void dispatch(int argc, const char* const* argv) {
  serve_if_worker(argc, argv);
  Command program("lockstep", "A trading daemon with a backtester running beside it.");
  add_subcommands(program, program_commands);
  for (const Control& control : control_routes) {
    declare_control(program.subcommand(std::string(name_of(control.kind)), control.summary),
                    control);
  }
  program.parse_and_run(std::span(argv, argc).subspan(1));
}

}  // namespace lockstep
