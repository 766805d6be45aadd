#include <iostream>

#include "backtest/output.hpp"
#include "base/json.hpp"
#include "cli/command.hpp"
#include "daemon/epochs.hpp"

namespace lockstep {
namespace {

void run(const std::filesystem::path& file) {
  const Config config = load_config(file);
  const StrategyModule& strategy = *config.strategy.module;
  const Backend backend = evaluation_backend(config);
  auto journal = JournalReader::open_if_present(config.state);
  if (journal) check_continuity(*journal, config);

  std::cout << fmt::format(
      "{} is valid.\n"
      "Market    {} {} from {} and {}\n"
      "Pairs     {}\n"
      "Strategy  {} {}\n"
      "Terms     {}; paper trading with {} fills\n"
      "Evaluate  every {} on {}\n"
      "State     {} ({})\n"
      "API       http://{}/\n",
      file.string(), join(config.pairs), format_duration(config.venue.timeframe),
      config.venue.rest.address.text(), config.venue.stream.address.text(),
      describe_pair_list(config.pair_list), strategy.name,
      describe_params(params_json(strategy, config.strategy.params)), describe_terms(config.terms),
      name_of(config.fills), format_duration(config.evaluation.every),
      describe_backend(backend_json(backend)), config.state.string(),
      journal ? "continues its journal" : "new", config.listen.text());
}

}  // namespace

void declare_check(Command& command) {
  auto& file = command.options<std::filesystem::path>();
  command.text({.name = "--config", .value = "FILE", .help = "A TOML file", .required = true},
               [&](const auto& path) { file = path; });
  command.run([&] { run(file); });
}

}  // namespace lockstep
