// `lockstep walkforward`, which tests a search, or a policy of adaptation, on unseen candles.
#include <algorithm>

#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "base/option_name.hpp"
#include "cli/commands/commands.hpp"
#include "daemon/config/config.hpp"

namespace lockstep {
namespace {

struct WalkOptions {
  WalkForwardRequest request;
  std::filesystem::path policy;
  std::filesystem::path trades;
  std::vector<std::string> window_options;  ///< The names of those that a policy replaces.
};

RunReport walk_by_policy(const WalkOptions& options, const std::vector<std::string>& given) {
  const auto name = std::ranges::find_first_of(given, options.window_options);
  if (name != given.end())
    throw InputError("--policy sets the search and its windows; leave out {}", flag_of(*name));
  const WalkForwardRequest& request = options.request;
  const ExperimentRequest& experiment = request;
  return run_policy_walk({experiment, load_policy(options.policy, request.trading.strategy),
                          options.policy, request.out, options.trades, request.report});
}

RunReport walk_by_windows(const WalkOptions& options) {
  if (!options.trades.empty()) throw InputError("--trades is for --policy; leave it out");
  return run_walk_forward(options.request);
}

void add_window_options(Command& command, WalkForwardRequest& request) {
  Windowing& windowing = request.windowing;
  add_options(command, request.search,
              fmt::format("For each window (default {}, or all of a grid)", default_window_trials));
  command.value("train", "LENGTH", "What each search sees, such as 365d (default: three tests)",
                windowing.train, duration_of);
  command.value("test", "LENGTH", "How long each winner trades (default: an eighth of the candles)",
                windowing.test, duration_of);
  command.text("embargo", "LENGTH",
               "Left out between a search and its test, or 0 (default: a hundredth of the candles)",
               [&](const auto& text) { windowing.embargo = text == "0" ? 0 : duration_of(text); });
  command.toggle("anchored", "Start every search at the first candle", request.anchored);
  command.text("kfold", "N", "Cross-validate on so many purged folds instead",
               [&](const auto& text) {
                 windowing.scheme = Scheme::kfold;
                 windowing.kfolds = static_cast<std::size_t>(number_in(folds_range, text));
               });
}

}  // namespace

void declare_walkforward(Command& command) {
  auto& options = command.keep<WalkOptions>();
  WalkForwardRequest& request = options.request;
  add_options(command, static_cast<ExperimentRequest&>(request));
  const std::size_t shared = command.options().size();
  add_window_options(command, request);
  for (const Option& option : std::span(command.options()).subspan(shared))
    options.window_options.push_back(option.name);
  command.value("out", "FILE.csv", "Write the stitched equity there", request.out);
  command.value("report", "FILE.html", "Write a page with its chart there", request.report);
  command.value(
      "policy", "FILE.toml",
      "Adapt as a daemon with that file's [adapt] and [feedback] would, in place of windows",
      options.policy);
  command.value("trades", "FILE.csv", "With --policy, write the closed trades there",
                options.trades);
  command.add_json_flag();
  command.run([&] {
    const RunReport report = options.policy.empty() ? walk_by_windows(options)
                                                    : walk_by_policy(options, command.given());
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
