#include "backtest/json_file.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "base/system/files.hpp"

namespace lockstep {
namespace {

Json parse_strictly(const std::string& text, const std::string& kind) {
  constexpr int most_depth = 8;
  std::vector<std::set<std::string>> keys;
  const auto inspect = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > most_depth) throw InputError("it is nested too deeply for a {}", kind);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed).second) {
      throw InputError("{} is given twice; keep one", excerpt(parsed.get<std::string>()));
    }
    return true;
  };
  try {
    return parse_json(text, inspect);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw InputError("this is not a {}: its JSON breaks in line {}", kind,
                     1 + std::ranges::count(before, '\n'));
  } catch (const Json::out_of_range&) {
    throw InputError("a number is too large");
  }
}

}  // namespace

void read_json_file(const std::filesystem::path& file, const JsonFileKind& kind,
                    const std::function<void(const Json&)>& inspect,
                    const std::function<void(const std::string&, const Json&)>& use) {
  const std::string text = read_bytes(file);
  blaming(file.string(), [&] {
    const Json json = parse_strictly(text, kind.name);
    if (!json.contains(kind.values_key) || !json.at(kind.values_key).is_object()) {
      throw InputError(R"(this is not a {}, which is UTF-8 JSON like {{"{}": {{{}}}}})", kind.name,
                       kind.values_key, kind.example);
    }
    if (const Json format = json.value("format", Json(1));
        !format.is_number() || format < 1 || format > kind.latest_format) {
      throw InputError("it has format {}, and this Lockstep reads format {}",
                       excerpt(to_text(format)), kind.latest_format);
    }
    std::vector<std::string> known = kind.other_keys;
    known.insert(known.end(), {"format", kind.values_key});
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
      if (std::ranges::count(known, key) == 0)
        throw InputError("unknown key {}; {}", excerpt(key), suggest(key, known));
    }
    inspect(json);
    for (const auto& [name, value] : json.at(kind.values_key).get_ref<const Json::object_t&>())
      use(name, value);
  });
}

}  // namespace lockstep
