// `lockstep backtest`, which runs one parameter set.
#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "cli/commands/commands.hpp"

namespace lockstep {

void declare_backtest(Command& command) {
  auto& request = command.keep<BacktestRequest>();
  add_options(command, request);
  command.add_json_flag();
  command.run([&] {
    const RunReport report = run_backtest(request).report;
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
