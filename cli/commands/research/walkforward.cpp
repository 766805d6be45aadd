// `lockstep walkforward`, which tests a search, or a policy of adaptation, on unseen candles.
#include <algorithm>

#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "base/option_name.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/config_flag.hpp"
#include "daemon/config/config.hpp"

namespace lockstep {
namespace {

struct WalkOptions {
  WalkForwardRequest request;
  std::filesystem::path policy;
  std::filesystem::path trades;
};

RunReport walk_by_policy(const WalkOptions& options, const std::vector<std::string>& given) {
  WalkForwardRequest unused;
  OptionTable replaced;
  add_window_options(replaced, unused);
  const auto name = std::ranges::find_first_of(given, replaced.options(), {}, {}, &Option::name);
  if (name != given.end())
    throw InputError("--policy sets the search and its windows; leave out {}", flag_of(*name));
  const WalkForwardRequest& request = options.request;
  const ExperimentRequest& experiment = request;
  return run_policy_walk({experiment, load_policy(options.policy, request.trading.strategy),
                          options.policy, request.out, options.trades, request.report});
}

RunReport walk_by_windows(const WalkOptions& options) {
  if (!options.trades.empty()) throw InputError("--trades is for --policy; leave it out");
  return run_walk_forward(options.request).report;
}

}  // namespace

void declare_walkforward(Command& command) {
  auto& options = command.keep<WalkOptions>();
  WalkForwardRequest& request = options.request;
  const auto take_config = add_config_flag(command, request);
  add_options(command, request);
  command.value(
      "policy", "FILE.toml",
      "Adapt as a daemon with that file's [adapt] and [feedback] would, in place of windows",
      options.policy);
  command.value("trades", "FILE.csv", "With --policy, write the closed trades there",
                options.trades);
  command.add_json_flag();
  command.run([&, take_config] {
    take_config();
    const RunReport report = options.policy.empty() ? walk_by_windows(options)
                                                    : walk_by_policy(options, command.given());
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
