#include "backtest/param_file.hpp"

#include <algorithm>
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
  try {
    return Json::parse(text, inspect);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw InputError("this is not a parameter file: its JSON breaks in line {}",
                     1 + std::ranges::count(before, '\n'));
  } catch (const Json::out_of_range&) {
    throw InputError("a number is too large");
  }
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
    const std::vector<std::string> known{"format", "strategy", "params",
                                         "trial",  "searched", "metrics"};
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
      if (std::ranges::count(known, key) == 0)
        throw InputError("unknown key {}; {}", excerpt(key), suggest(key, known));
    }
    const Json own_name = strategy.module->name;
    if (const Json name = json.value("strategy", own_name); name != own_name) {
      throw InputError("it is for the strategy {}, and not for {}; name that strategy too",
                       excerpt(name.is_string() ? name.get<std::string>() : to_text(name)),
                       strategy.module->name);
    }
    for (const auto& [name, value] : json.at("params").get_ref<const Json::object_t&>()) {
      if (!value.is_number())
        throw InputError("{} must be a number{}", excerpt(name),
                         value.is_string() ? ", with no quotes" : "");
      strategy.set(name, value.get<double>());
    }
  });
}

}  // namespace lockstep
