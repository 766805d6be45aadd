#include "backtest/report/freqtrade_params.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "backtest/param_value.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/option_name.hpp"
#include "base/system/files.hpp"
#include "base/system/output_file.hpp"
#include "strategy/math.hpp"

namespace lockstep {
namespace {

/// Returns the spaces in `file` if it is a parameter file of this strategy, and otherwise null.
Json spaces_in(const std::filesystem::path& file, std::string_view strategy) {
  std::error_code out_of_reach;
  if (file.extension() != ".json" || !is_regular_file(file, out_of_reach)) return nullptr;
  const Json json = parse_json(read_bytes(file), nullptr, false);
  const bool is_own = json.contains("strategy_name") && json["strategy_name"] == Json(strategy) &&
                      json.contains("params") && json["params"].is_object();
  return is_own ? json["params"] : Json();
}

/// Turns roi_minutes_0, roi_0 and so on into a table by minutes. Of steps with equal minutes, the
/// last counts.
Json roi_table(const Json& steps) {
  std::map<std::int64_t, Json> by_minutes;
  for (int step = 0; steps.contains(fmt::format("roi_{}", step)); ++step) {
    const double minutes = steps.at(fmt::format("roi_minutes_{}", step));
    by_minutes[std::llround(minutes)] = steps.at(fmt::format("roi_{}", step));
  }
  Json table = Json::object();
  for (const auto& [minutes, profit] : by_minutes) table[std::to_string(minutes)] = profit;
  return table;
}

/// A choice among Python's constants has their names, which JSON spells in its own way.
Json python_value(const Param& param, double value) {
  const Json json = value_json(param, value);
  if (json == "None") return nullptr;
  return json == "True" || json == "False" ? Json(json == "True") : json;
}

void warn_if_rounded(const Param& param, double value) {
  const std::string_view group = param.group;
  if (param.search.decimals < 0 || group == "roi" || group == "stoploss" || group == "trailing")
    return;
  const double scale = to_the_power(10.0, param.search.decimals);
  if (std::round(value * scale) / scale == value) return;
  log_warning("freqtrade will round {}={} to {} decimals; search it in steps of {}", param.name,
              value, param.search.decimals, 1 / scale);
}

}  // namespace

bool are_freqtrade_params(std::span<const Param> params) {
  return std::ranges::count(params, std::string_view("stoploss"), &Param::group) > 0;
}

void check_freqtrade_output(const std::filesystem::path& file, std::string_view strategy,
                            std::span<const Param> params,
                            std::span<const std::filesystem::path> other_outputs,
                            std::span<const std::filesystem::path> inputs) {
  if (file.empty()) return;
  if (!are_freqtrade_params(params)) {
    throw InputError("{}: {} is not a freqtrade strategy; write its parameters with {}",
                     "freqtrade_params"_option, strategy, "out"_option);
  }
  // The strategy counts the file beside it among its inputs, even while there is none.
  std::error_code out_of_reach;
  if (exists(file, out_of_reach) && spaces_in(file, strategy).is_null()) check_output(file, inputs);
  std::vector outputs(other_outputs.begin(), other_outputs.end());
  outputs.push_back(file);
  check_outputs(outputs, {});
}

void write_freqtrade_params(const std::filesystem::path& file, std::string_view strategy,
                            std::span<const Param> params, std::span<const double> values) {
  if (file.empty()) return;
  Json own = Json::object();
  for (std::size_t index = 0; index < params.size(); ++index) {
    own[params[index].group][params[index].name] = python_value(params[index], values[index]);
    warn_if_rounded(params[index], values[index]);
  }
  if (own.contains("roi")) own["roi"] = roi_table(own["roi"]);
  const Json::json_pointer positive("/trailing/trailing_stop_positive");
  if (own.contains(positive) && own[positive] == 0) own[positive] = nullptr;

  Json spaces = spaces_in(file, strategy);
  for (const auto& [name, space] : own.get_ref<const Json::object_t&>()) {
    // The steps of the ROI table belong together, and the other parameters each stand alone.
    if (name == "roi" || !spaces[name].is_object()) spaces[name] = Json::object();
    spaces[name].update(space);
  }
  const Json json{{"strategy_name", strategy},
                  {"params", spaces},
                  {"ft_stratparam_v", 1},
                  {"export_time", format_time(wall_time())}};
  write_output(file, [&](std::ostream& out) { out << to_text(json, 2) << '\n'; });
}

}  // namespace lockstep
