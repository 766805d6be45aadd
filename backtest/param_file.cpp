#include "backtest/param_file.hpp"

#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

constexpr int param_file_format = 1;

Json parse_strictly(const std::string& text) {
  constexpr int most_depth = 8;
  std::vector<std::set<std::string>> keys;
  const auto inspect = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > most_depth) throw InputError("it is nested too deeply for a parameter file");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed).second) {
      throw InputError("{} is given twice; keep one", excerpt(parsed.get<std::string>()));
    }
    return true;
  };
  return Json::parse(text, inspect, false);
}

}  // namespace

Json param_file_json(std::string_view strategy, const Json& params) {
  return {{"format", param_file_format}, {"strategy", strategy}, {"params", params}};
}

void read_param_file(const std::filesystem::path& file, StrategyChoice& strategy) {
  const std::string text = read_bytes(file);
  blaming(file.string(), [&] {
    const Json json = parse_strictly(text);
    if (!json.contains("params") || !json.at("params").is_object()) {
      throw InputError(
          R"(this is not a parameter file, which is UTF-8 JSON like {{"params": {{"fast": 12}}}})");
    }
    if (const Json format = json.value("format", Json(param_file_format));
        format != param_file_format) {
      throw InputError("it has format {}, and this Lockstep reads format {}",
                       excerpt(to_text(format)), param_file_format);
    }
    const Json own_name = strategy.module->name;
    if (const Json name = json.value("strategy", own_name); name != own_name) {
      throw InputError("it is for the strategy {}, and not for {}",
                       excerpt(name.is_string() ? name.get<std::string>() : to_text(name)),
                       strategy.module->name);
    }
    for (const auto& [name, value] : json.at("params").get_ref<const Json::object_t&>()) {
      if (!value.is_number())
        throw InputError("{} must be a number, with no quotes", excerpt(name));
      strategy.set(name, value.get<double>());
    }
  });
}

}  // namespace lockstep
