// `lockstep optimize`, which searches for the best parameters.
#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "base/system/stop_signal.hpp"
#include "cli/commands/commands.hpp"

namespace lockstep {

void declare_optimize(Command& command) {
  auto& request = command.keep<OptimizeRequest>();
  add_options(command, request);
  command.add_json_flag();
  command.run([&] {
    request.given = command.given();
    // Until the search begins there is nothing to save, so Ctrl-C may end the process at once.
    std::optional<StopSignal> signal;
    const RunReport report =
        run_optimize(request, {.listen = [&] { return signal.emplace().token(); }});
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
