#include "backtest/backtest.hpp"

#include <iostream>
#include <map>

#include "backtest/names.hpp"
#include "backtest/output.hpp"
#include "base/json.hpp"
#include "cli/experiment.hpp"
#include "cli/output_file.hpp"

namespace lockstep {
namespace {

struct Options : ExperimentFlags {
  std::filesystem::path trades;
};

std::map<std::string, std::size_t> count_reasons(const std::vector<Trade>& trades) {
  std::map<std::string, std::size_t> counts;
  for (const char* name : enum_names<ExitReason>) counts[name] = 0;
  for (const Trade& trade : trades) ++counts[std::string(name_of(trade.reason))];
  return counts;
}

void print_summary(const BacktestResult& result, double cash) {
  std::cout << '\n';
  for (const MetricField& field : metric_fields) {
    std::cout << fmt::format("{:<16}{:>14}\n", field.name,
                             describe_metric(field, result.metrics, cash));
  }
  std::vector<std::string> exits;
  for (const auto& [reason, count] : count_reasons(result.trades)) {
    if (count > 0) exits.push_back(fmt::format("{} {}", count, reason));
  }
  std::cout << fmt::format("\nExits     {}\nDigest    {}\n", exits.empty() ? "none" : join(exits),
                           result.digest);
}

void run(const Options& options) {
  check_output(options.trades, options.files());
  const StrategyChoice& strategy = options.trading.strategy;
  const Experiment experiment(options);
  experiment.check_warmup(strategy.warmup(experiment.market().timeframe()));

  const BacktestResult result = backtest(strategy, experiment.job(), options.trading.compute);
  write_output(options.trades, [&](std::ostream& out) {
    write_trades_csv(out, *strategy.module, result.trades, experiment.market().pairs());
  });

  const Json params = params_json(*strategy.module, strategy.params);
  if (options.trading.json) {
    Json json = experiment.json(result.backend);
    json.update({{"params", params},
                 {"metrics", metrics_json(result.metrics)},
                 {"exit_reasons", count_reasons(result.trades)},
                 {"digest", result.digest}});
    std::cout << to_text(json, 2) << '\n';
  } else {
    std::cout << experiment.describe(result.backend, params);
    print_summary(result, options.trading.terms.cash);
  }
}

}  // namespace

void declare_backtest(Command& command) {
  auto& options = command.options<Options>();
  options.declare(command);
  command.text({"--trades", "FILE.csv", "Write the trades there"},
               [&](const auto& path) { options.trades = path; });
  command.run([&] { run(options); });
}

}  // namespace lockstep
