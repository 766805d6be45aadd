#include <algorithm>
#include <iostream>

#include <fmt/core.h>

#include "backtest/compiler/loader.hpp"
#include "backtest/settings.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "daemon/service/checkup.hpp"
#include "kernels/backend.hpp"

namespace lockstep {
namespace {

struct DoctorOptions {
  std::vector<const StrategyModule*> strategies;
  std::filesystem::path config;
  bool test_alerts = false;
  bool json = false;
};

Json try_backend(const char* name, BackendRequest request) {
  constexpr std::size_t sets_for_every_core = 1'000'000;
  Json json{{"name", name}, {"available", false}, {"detail", nullptr}, {"reason", nullptr}};
  try {
    json["detail"] =
        choose_backend(bundled_strategies().front(), {request}, sets_for_every_core).detail;
    json["available"] = true;
  } catch (const std::runtime_error& error) {
    json["reason"] = error.what();
  }
  return json;
}

Json module_json(const StrategyModule& strategy) {
  const Variants variants = variants_of(strategy);
  return {{"name", strategy.name},
          {"backends", variants.names},
          {"why_no_cuda", text_or_null(variants.why_no_cuda)}};
}

void print(const Json& backends, const Json& modules) {
  std::cout << "Back ends\n";
  for (const Json& backend : backends) {
    const bool available = backend.at("available");
    std::cout << fmt::format("  {:<8}{:<5}{}\n", backend.at("name").get<std::string>(),
                             available ? "yes" : "no",
                             backend.at(available ? "detail" : "reason").get<std::string>());
  }
  std::cout << "\nStrategies, and what each is built for\n";
  for (const Json& module : modules) {
    const Json& why = module.at("why_no_cuda");
    std::cout << fmt::format("  {:<16} {}{}\n", module.at("name").get<std::string>(),
                             join(module.at("backends").get<std::vector<std::string>>()),
                             why.is_null() ? "" : "; no cuda: " + why.get<std::string>());
  }
}

Json checks_json(const std::vector<CheckResult>& checks) {
  Json all = Json::array();
  for (const auto& [name, finding] : checks)
    all.push_back({{"name", name}, {"result", name_of(finding.health)}, {"detail", finding.text}});
  return all;
}

void print(const std::vector<CheckResult>& checks) {
  std::cout << "\nChecks\n";
  if (checks.empty())
    std::cout << "  --config FILE checks its journal, disk, clock, venue and keys\n";
  for (const auto& [name, finding] : checks)
    std::cout << fmt::format("  {:<15}{:<9}{}\n", name, name_of(finding.health), finding.text);
}

/// A wrong configuration is wrong input. Anything else that fails is a failed job.
void fail_with(const std::vector<CheckResult>& checks) {
  std::vector<std::string> failed;
  for (const auto& [name, finding] : checks) {
    if (finding.health == Health::failed) failed.push_back(name);
  }
  if (failed.empty()) return;
  if (failed.front() == checks.front().name) throw InputError("{}", checks.front().finding.text);
  throw std::runtime_error("these checks failed: " + join(failed));
}

void run(const DoctorOptions& options) {
  if (options.test_alerts && options.config.empty())
    throw InputError("--test-alerts needs --config, which names the channels");
  const Json backends = Json::array({try_backend("scalar", BackendRequest::scalar),
                                     try_backend("simd", BackendRequest::simd),
                                     try_backend("cuda", BackendRequest::cuda)});
  Json modules = Json::array();
  for (const StrategyModule& strategy : bundled_strategies())
    modules.push_back(module_json(strategy));
  for (const StrategyModule* strategy : options.strategies)
    modules.push_back(module_json(*strategy));
  const auto checks = options.config.empty() ? std::vector<CheckResult>()
                                             : check_up(options.config, options.test_alerts);
  if (options.json) {
    std::cout << to_text({{"backends", backends},
                          {"modules", modules},
                          {"checks", checks_json(checks)}},
                         2)
              << '\n';
  } else {
    print(backends, modules);
    print(checks);
  }
  fail_with(checks);
}

}  // namespace

void declare_doctor(Command& command) {
  auto& options = command.options<DoctorOptions>();
  command.text({.name = "--strategy",
                .value = "PATH",
                .help = "Also list the back ends of your .hpp or .so",
                .repeatable = true},
               [&](const auto& name) {
                 const StrategyModule* strategy = StrategyChoice::named(name).module;
                 if (is_strategy_path(name)) options.strategies.push_back(strategy);
               });
  command.text(
      {"--config", "FILE", "Also check this configuration. It asks the venue, and places no order"},
      [&](const auto& path) { options.config = path; });
  command.toggle("--test-alerts", "Also send a test message to each channel of its [alerts]",
                 options.test_alerts);
  command.toggle("--json", "Print one JSON object and nothing else", options.json);
  command.run([&] { run(options); });
}

}  // namespace lockstep
