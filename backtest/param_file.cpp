#include "backtest/param_file.hpp"

#include "backtest/json_file.hpp"
#include "base/json.hpp"

namespace lockstep {

Json param_file_json(std::string_view strategy, const Json& params) {
  return {{"format", 1}, {"strategy", strategy}, {"params", params}};
}

void read_param_file(const std::filesystem::path& file, StrategyChoice& strategy) {
  const JsonFileKind kind{
      "parameter file", "params", R"("fast": 12)", {"strategy", "trial", "searched", "metrics"}};
  const auto check_strategy = [&](const Json& json) {
    const Json own_name = strategy.module->name;
    if (const Json name = json.value("strategy", own_name); name != own_name) {
      throw InputError("it is for the strategy {}, and not for {}; name that strategy too",
                       excerpt(name.is_string() ? name.get<std::string>() : to_text(name)),
                       strategy.module->name);
    }
  };
  read_json_file(file, kind, check_strategy, [&](const std::string& name, const Json& value) {
    strategy.set_json(name, value);
  });
}

}  // namespace lockstep
