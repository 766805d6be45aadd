#include <iostream>

#include "backtest/compiler/loader.hpp"
#include "backtest/settings.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system/child_process.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "cli/starter.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

struct StrategyOptions {
  fs::path file;
  fs::path out;
  std::vector<const StrategyModule*> strategies;
  bool json = false;
};

std::vector<std::string> texts(NameList names) { return {names.begin(), names.end()}; }

Json strategy_json(const StrategyModule& strategy) {
  Json params = Json::array();
  for (const Param& param : strategy.params) {
    params.push_back({{"name", param.name},
                      {"default", param.initial},
                      {"min", param.min},
                      {"max", param.max},
                      {"whole", param.whole}});
  }
  return {{"name", strategy.name},
          {"about", strategy.about},
          {"code_id", strategy.code_id},
          {"params", params},
          {"goes_short", strategy.goes_short},
          {"simd", strategy.has_lanes},
          {"tags", texts(strategy.tags)},
          {"traces", texts(strategy.traces)},
          {"other_pairs", texts(strategy.other_pairs)},
          {"columns", texts(strategy.columns)}};
}

std::string describe(const StrategyModule& strategy) {
  std::string text = fmt::format("{}\n", strategy.name);
  if (!strategy.about.empty()) text += fmt::format("  {}\n", strategy.about);
  for (const Param& param : strategy.params) {
    text += fmt::format("    {:<14} {:>8}   {} to {}{}\n", param.name, param.initial, param.min,
                        param.max, param.whole ? ", whole" : "");
  }
  return text;
}

void list(const StrategyOptions& options) {
  std::vector<const StrategyModule*> strategies = options.strategies;
  if (strategies.empty()) {
    for (const StrategyModule& strategy : bundled_strategies()) strategies.push_back(&strategy);
  }
  if (options.json) {
    Json all = Json::array();
    for (const StrategyModule* strategy : strategies) all.push_back(strategy_json(*strategy));
    std::cout << to_text({{"strategies", all}}, 2) << '\n';
    return;
  }
  for (const StrategyModule* strategy : strategies) std::cout << describe(*strategy) << '\n';
  std::cout << "Parameters are shown with their default and range.\n";
  if (options.strategies.empty()) {
    std::cout << "These are examples, and no profit is claimed for them. Start your own with: "
                 "lockstep strategy new my.hpp\n";
  }
}

void create(const StrategyOptions& options) {
  const fs::path& file = options.file;
  if (file.extension() != ".hpp" && file.extension() != ".h") {
    throw InputError("{} is not the name of a header; write it like my.hpp",
                     excerpt(file.string()));
  }
  write_new_file(file, starter_strategy(file));
  if (options.json) {
    std::cout << to_text({{"file", file.string()}}, 2) << '\n';
    return;
  }
  std::cout << fmt::format(
      "Wrote {0}. Try it:\n"
      "  lockstep backtest --strategy {1} --data BTC_USDT-5m.csv\n"
      "  lockstep demo --strategy {1}\n",
      file.string(), shell_word(file));
}

void build(const StrategyOptions& options) {
  const fs::path out =
      options.out.empty() ? fs::path(options.file).replace_extension(".so") : options.out;
  if (out.extension() != ".so") {
    throw InputError("--out: {} is not the name of a module; write it like my.so",
                     excerpt(out.string()));
  }
  check_output(out, {});
  const BuiltModule module = build_module(options.file);
  check_output(out, module.sources);
  write_output(out, [&](std::ostream& stream) { stream << module.bytes; });

  const StrategyModule& strategy = *module.strategy;
  if (options.json) {
    Json json = strategy_json(strategy);
    json.update({{"module", out.string()},
                 {"variants", module.variants.names},
                 {"why_no_cuda", text_or_null(module.variants.why_no_cuda)}});
    std::cout << to_text(json, 2) << '\n';
    return;
  }
  std::cout << fmt::format(
      "Module    {}\nStrategy  {}\nVariants  {}{}\nIdentity  {}\n", out.string(), strategy.name,
      join(module.variants.names),
      strategy.has_lanes ? "" : " (it is written with plain double, so it has no SIMD path)",
      strategy.code_id);
  if (const std::string& why = module.variants.why_no_cuda; !why.empty()) {
    std::cout << "No CUDA   " << why << '\n';
  }
}

StrategyOptions& declare_action(Command& command, void (*action)(const StrategyOptions&)) {
  auto& options = command.options<StrategyOptions>();
  command.toggle("--json", "Print one JSON object and nothing else", options.json);
  command.run([&options, action] { action(options); });
  return options;
}

void declare_list(Command command) {
  StrategyOptions& options = declare_action(command, list);
  command.argument(
      {.name = "STRATEGY", .help = "Only these: names or paths", .repeatable = true},
      [&](const auto& name) { options.strategies.push_back(StrategyChoice::named(name).module); });
}

void declare_new(Command command) {
  StrategyOptions& options = declare_action(command, create);
  command.argument({.name = "FILE.hpp", .help = "The file to make", .required = true},
                   [&](const auto& path) { options.file = path; });
}

void declare_build(Command command) {
  StrategyOptions& options = declare_action(command, build);
  command.argument({.name = "FILE.hpp", .help = "The strategy's source", .required = true},
                   [&](const auto& path) { options.file = path; });
  command.text({"--out", "FILE.so", "Where to write it (default: beside the source)"},
               [&](const auto& path) { options.out = path; });
}

}  // namespace

void declare_strategy(Command& command) {
  declare_list(command.subcommand("list", "Show the bundled strategies and their parameters"));
  declare_new(command.subcommand("new", "Write a working strategy to start from"));
  declare_build(command.subcommand("build", "Make a module that runs without a compiler"));
}

}  // namespace lockstep
