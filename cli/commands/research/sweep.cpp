// `lockstep sweep`, which backtests every set of a grid.
#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/config_flag.hpp"

namespace lockstep {

void declare_sweep(Command& command) {
  auto& request = command.keep<SweepRequest>();
  const auto take_config = add_config_flag(command, request);
  add_options(command, request);
  command.add_json_flag();
  command.run([&, take_config] {
    take_config();
    const RunReport report = run_sweep(request).report;
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
