#include <array>
#include <span>

#include "cli/command.hpp"
#include "daemon/api/control.hpp"
#include "daemon/workers/serve.hpp"

namespace lockstep {
namespace {

struct CommandEntry {
  const char* name;
  const char* summary;
  void (*declare)(Command&);
};

constexpr std::array listings{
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
  run_command("", std::span(argv, argc).subspan(1), [](Command& program) {
    for (const CommandEntry& listing : listings) {
      Command command = program.subcommand(listing.name, listing.summary);
      listing.declare(command);
    }
    for (const Control& control : control_routes) {
      Command command = program.subcommand(std::string(name_of(control.kind)), control.summary);
      declare_control(command, control);
    }
  });
}

}  // namespace lockstep
