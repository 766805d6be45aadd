// `lockstep doctor`, which checks the back ends, and what a configuration depends on.
#include <algorithm>

#include <fmt/core.h>

#include "backtest/compiler/bundled.hpp"
#include "backtest/compiler/loader.hpp"
#include "backtest/names.hpp"
#include "backtest/settings.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "daemon/service/checkup.hpp"
#include "kernels/backend.hpp"

namespace lockstep {
namespace {

struct DoctorOptions {
  std::vector<const StrategyModule*> strategies;
  std::filesystem::path config;
  bool test_alerts = false;
};

// Each of the next three adds one part of the findings, to both the JSON and the text.

void add_backends(Json& json, std::string& text) {
  constexpr std::size_t sets_for_every_core = 1'000'000;
  text += "Back ends\n";
  for (const auto request : {BackendRequest::scalar, BackendRequest::simd, BackendRequest::cuda}) {
    bool available = true;
    std::string finding;
    try {
      finding =
          choose_backend(runnable_bundled_strategies().front(), {request}, sets_for_every_core)
              .detail;
    } catch (const std::runtime_error& error) {
      available = false;
      finding = error.what();
    }
    json["backends"].push_back({{"name", name_of(request)},
                                {"available", available},
                                {"detail", available ? Json(finding) : Json()},
                                {"reason", available ? Json() : Json(finding)}});
    text += fmt::format("  {:<8}{:<5}{}\n", name_of(request), available ? "yes" : "no", finding);
  }
}

void add_module(const StrategyModule& strategy, Json& json, std::string& text) {
  const Variants variants = variants_of(strategy);
  const std::string& why = variants.why_no_cuda;
  json["modules"].push_back(
      {{"name", strategy.name}, {"backends", variants.names}, {"why_no_cuda", text_or_null(why)}});
  text += fmt::format("  {:<16} {}{}\n", strategy.name, join(variants.names),
                      why.empty() ? "" : "; no cuda: " + why);
}

void add_checks(const std::vector<CheckResult>& checks, Json& json, std::string& text) {
  json["checks"] = Json::array();
  text += "\nChecks\n";
  if (checks.empty()) text += "  --config FILE checks its journal, disk, clock, venue and keys\n";
  for (const auto& [name, finding] : checks) {
    json["checks"].push_back(
        {{"name", name}, {"result", name_of(finding.health)}, {"detail", finding.text}});
    text += fmt::format("  {:<15}{:<9}{}\n", name, name_of(finding.health), finding.text);
  }
}

/// The first check is of the file itself, so its failure is wrong input. Any other is a failed job.
void fail_with(const std::vector<CheckResult>& checks) {
  std::vector<std::string> failed;
  for (const auto& [name, finding] : checks) {
    if (finding.health == Health::failed) failed.push_back(name);
  }
  if (failed.empty()) return;
  if (failed.front() == checks.front().name) throw InputError("{}", checks.front().finding.text);
  throw std::runtime_error("these checks failed: " + join(failed));
}

void run_doctor(const Command& command, const DoctorOptions& options) {
  if (options.test_alerts && options.config.empty())
    throw InputError("--test-alerts needs --config, which names the channels");
  Json json;
  std::string text;
  add_backends(json, text);
  text += "\nStrategies, and what each is built for\n";
  for (const StrategyModule& strategy : runnable_bundled_strategies())
    add_module(strategy, json, text);
  for (const StrategyModule* strategy : options.strategies) add_module(*strategy, json, text);
  const auto checks = options.config.empty() ? std::vector<CheckResult>()
                                             : check_up(options.config, options.test_alerts);
  add_checks(checks, json, text);
  command.print(json, text);
  fail_with(checks);
}

}  // namespace

void declare_doctor(Command& command) {
  auto& options = command.keep<DoctorOptions>();
  command.texts("strategy", "PATH", "Also list the back ends of your .hpp or .so",
                [&](const auto& name) {
                  const StrategyModule* strategy = StrategyChoice::named(name).module;
                  if (is_strategy_path(name)) options.strategies.push_back(strategy);
                });
  command.value("config", "FILE",
                "Also check this configuration. It asks the venue, and places no order",
                options.config);
  command.toggle("test_alerts", "Also send a test message to each channel of its [alerts]",
                 options.test_alerts);
  command.add_json_flag();
  command.run([&] { run_doctor(command, options); });
}

}  // namespace lockstep
