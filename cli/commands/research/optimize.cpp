// `lockstep optimize`, which searches for the best parameters.
#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "base/system/stop_signal.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/config_flag.hpp"

namespace lockstep {

void declare_optimize(Command& command) {
  auto& request = command.keep<OptimizeRequest>();
  const auto take_config = add_config_flag(command, request);
  add_options(command, request);
  command.add_json_flag();
  command.run([&, take_config] {
    take_config();
    request.given = command.given();
    // Until the search begins there is nothing to save, so Ctrl-C may end the process at once.
    std::optional<StopSignal> signal;
    const RunReport report =
        run_optimize(request, {.listen = [&] { return signal.emplace().token(); }});
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
