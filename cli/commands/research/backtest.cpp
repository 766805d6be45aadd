// `lockstep backtest`, which runs one parameter set.
#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/config_flag.hpp"

namespace lockstep {

void declare_backtest(Command& command) {
  auto& request = command.keep<BacktestRequest>();
  const auto take_config = add_config_flag(command, request);
  add_options(command, request);
  command.add_json_flag();
  command.run([&, take_config] {
    take_config();
    const RunReport report = run_backtest(request).report;
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
