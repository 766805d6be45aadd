// `lockstep strategy list`, `new`, `show` and `build`.

#include "backtest/compiler/loader.hpp"
#include "backtest/compiler/python.hpp"
#include "backtest/settings.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system/child_process.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/starter.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

struct StrategyOptions {
  fs::path file;
  fs::path out;
  std::vector<const StrategyModule*> strategies;
};

std::vector<std::string> texts(NameList names) { return {names.begin(), names.end()}; }

Json strategy_json(const StrategyModule& strategy) {
  Json params = Json::array();
  for (const Param& param : strategy.params) {
    Json& item = params.emplace_back(Json{{"name", param.name},
                                          {"default", param.initial},
                                          {"min", param.min},
                                          {"max", param.max},
                                          {"whole", param.whole}});
    if (has_named_values(param)) item["default"] = value_json(param, param.initial);
    for (std::size_t value = 0; value < value_names(param).size(); ++value)
      item["choices"].push_back(value_json(param, static_cast<double>(value)));
    if (*param.group != '\0') item["group"] = param.group;
    if (!param.is_searched) item["searched"] = false;
    if (const SearchRange& search = param.search; search.is_given) {
      item["search"] = {{"low", search.low},
                        {"high", search.high},
                        {"decimals", search.decimals < 0 ? Json() : Json(search.decimals)}};
    }
  }
  const Millis timeframe = strategy.requirements.timeframe;
  return {
      {"name", strategy.name},
      {"about", strategy.about},
      {"code_id", strategy.code_id},
      {"timeframe", timeframe == 0 ? Json() : Json(format_duration(timeframe))},
      {"warmup", timeframe == 0 ? Json() : Json(StrategyChoice::of(strategy).warmup(timeframe))},
      {"params", params},
      {"goes_short", strategy.goes_short},
      {"simd", strategy.has_lanes},
      {"tags", texts(strategy.tags)},
      {"traces", texts(strategy.traces)},
      {"other_pairs", texts(strategy.other_pairs)},
      {"columns", texts(strategy.columns)}};
}

std::string describe_strategy(const StrategyModule& strategy) {
  std::string text = fmt::format("{}\n", strategy.name);
  if (!strategy.about.empty()) text += fmt::format("  {}\n", strategy.about);
  if (const Millis timeframe = strategy.requirements.timeframe; timeframe != 0)
    text += fmt::format("  For {} candles, of which it needs {} to warm up.\n",
                        format_duration(timeframe), StrategyChoice::of(strategy).warmup(timeframe));
  std::size_t width = 14;
  for (const Param& param : strategy.params)
    width = std::max(width, std::string_view(param.name).size());
  for (const Param& param : strategy.params) {
    std::string range = describe_range(param);
    const bool is_number = !has_named_values(param);
    if (is_number && param.whole) range += ", whole";
    if (*param.group != '\0') range += fmt::format("; in {}", param.group);
    if (!param.is_searched || (is_number && param.search.is_given)) range += "; searched";
    if (!param.is_searched) range += " on request";
    if (is_number && param.search.is_given)
      range += fmt::format(" from {} to {}", param.search.low, param.search.high);
    text += fmt::format("    {:<{}} {:>8}   {}\n", param.name, width,
                        value_text(param, param.initial), range);
  }
  return text;
}

void list_strategies(const Command& command, const StrategyOptions& options) {
  std::vector<const StrategyModule*> strategies = options.strategies;
  if (strategies.empty()) {
    for (const StrategyModule& strategy : bundled_strategies()) strategies.push_back(&strategy);
  }
  Json all = Json::array();
  std::string text;
  for (const StrategyModule* strategy : strategies) {
    all.push_back(strategy_json(*strategy));
    text += describe_strategy(*strategy) + '\n';
  }
  text += "Parameters are shown with their default and range.\n";
  if (options.strategies.empty()) {
    text +=
        "These are examples, and no profit is claimed for them. Start your own with: "
        "lockstep strategy new my.py\n";
  }
  command.print({{"strategies", all}}, text);
}

void create_strategy(const Command& command, const StrategyOptions& options) {
  const fs::path& file = options.file;
  if (file.extension() != ".py" && file.extension() != ".hpp" && file.extension() != ".h") {
    throw InputError(
        "{} is not the name of a strategy's file; write it like my.py, or my.hpp for C++",
        excerpt(file.string()));
  }
  write_new_file(file, starter_strategy(file));
  const std::string text = fmt::format(
      "Wrote {0}. Try it:\n"
      "  lockstep backtest --strategy {1} --data BTC_USDT-5m.csv\n"
      "  lockstep demo --strategy {1}\n",
      file.string(), shell_word(file));
  command.print({{"file", file.string()}}, text);
}

void show_strategy(const Command& command, const StrategyOptions& options) {
  const std::string header = cpp_of(options.file);
  command.print({{"header", header}}, header);
}

void build_strategy(const Command& command, const StrategyOptions& options) {
  const fs::path out = options.out.empty()
                           ? StrategyPath::of(options.file).file.replace_extension(".so")
                           : options.out;
  if (out.extension() != ".so") {
    throw InputError("--out: {} is not the name of a module; write it like my.so",
                     excerpt(out.string()));
  }
  check_output(out, {});
  const BuiltModule module = build_module(options.file);
  check_output(out, module.sources);
  write_output(out, [&](std::ostream& stream) { stream << module.bytes; });

  const StrategyModule& strategy = *module.strategy;
  Json json = strategy_json(strategy);
  json.update({{"module", out.string()},
               {"variants", module.variants.names},
               {"why_no_cuda", text_or_null(module.variants.why_no_cuda)}});
  std::string text = fmt::format(
      "Module    {}\nStrategy  {}\nVariants  {}{}\nIdentity  {}\n", out.string(), strategy.name,
      join(module.variants.names),
      strategy.has_lanes ? "" : " (it is written with plain double, so it has no SIMD path)",
      strategy.code_id);
  if (const std::string& why = module.variants.why_no_cuda; !why.empty())
    text += "No CUDA   " + why + '\n';
  command.print(json, text);
}

StrategyOptions& declare_action(Command& command,
                                void (*action)(const Command&, const StrategyOptions&)) {
  auto& options = command.keep<StrategyOptions>();
  command.add_json_flag();
  command.run([&, action] { action(command, options); });
  return options;
}

void declare_list(Command& command) {
  StrategyOptions& options = declare_action(command, list_strategies);
  Option& names = command.argument("STRATEGY", "Only these: names or paths", [&](const auto& name) {
    options.strategies.push_back(StrategyChoice::named(name).module);
  });
  names.repeatable = true;
}

void declare_new(Command& command) {
  StrategyOptions& options = declare_action(command, create_strategy);
  command.argument("FILE", "The file to make: my.py, or my.hpp for C++", options.file).required =
      true;
}

void declare_show(Command& command) {
  StrategyOptions& options = declare_action(command, show_strategy);
  command.argument("FILE.py", "The strategy", options.file).required = true;
}

void declare_build(Command& command) {
  StrategyOptions& options = declare_action(command, build_strategy);
  command.argument("FILE", "The strategy's source", options.file).required = true;
  command.value("out", "FILE.so", "Where to write it (default: beside the source)", options.out);
}

}  // namespace

void declare_strategy(Command& command) {
  declare_list(command.subcommand("list", "Show the bundled strategies and their parameters"));
  declare_new(command.subcommand("new", "Write a working strategy to start from"));
  declare_show(command.subcommand("show", "Print the C++ that a strategy in Python becomes"));
  declare_build(command.subcommand("build", "Make a module that runs without a compiler"));
}

}  // namespace lockstep
