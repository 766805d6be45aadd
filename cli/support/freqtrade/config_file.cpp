#include "cli/support/freqtrade/config_file.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/secret.hpp"
#include "base/text.hpp"
#include "data/formats/text/line_reader.hpp"

namespace lockstep::freqtrade {
namespace {

/// Returns the place after the comment that begins at `at`, or `at` if no whole comment does.
std::size_t end_of_comment(std::string_view text, std::size_t at) {
  const std::string_view opening = text.substr(at, 2);
  if (opening != "//" && opening != "/*") return at;
  const std::string_view closing = opening == "//" ? "\n" : "*/";
  const std::size_t found = text.find(closing, at + 2);
  return found == std::string_view::npos ? at : found + closing.size();
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = opening + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

/// Turns comments and trailing commas into blanks, so that every line keeps its number.
void blank_relaxations(std::string& text) {
  std::size_t comma = std::string::npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (char& letter : std::span(text).subspan(at, end_of_comment(text, at) - at))
      letter = letter == '\n' ? '\n' : ' ';
    if (text[at] == ' ' || text[at] == '\t' || text[at] == '\n') continue;
    if ((text[at] == ']' || text[at] == '}') && comma != std::string::npos) text[comma] = ' ';
    comma = text[at] == ',' ? at : std::string::npos;
    if (text[at] == '"') at = closing_quote(text, at);
  }
}

/// The file's own settings override those of the files that it adds, of which the last counts.
Json read_with_additions(const std::filesystem::path& file, int depth) {
  constexpr int most_depth = 5;
  constexpr std::size_t largest_file = std::size_t{1} << 22U;
  std::string text;
  for (LineReader reader(file); const auto line = reader.next();) {
    if (text.append(*line).append("\n").size() > largest_file)
      throw InputError("{}: is larger than 4 MiB; is this the right file?", file.string());
  }
  return blaming(file.string(), [&] {
    if (trim(text).empty()) throw InputError("it is empty");
    const Json own = parse_relaxed_json(text);
    if (!own.is_object())
      throw InputError("this is not a configuration of freqtrade's, which is a JSON object");
    Json all = Json::object();
    for (const Json& added : own.value("add_config_files", Json::array())) {
      if (!added.is_string()) throw InputError("add_config_files must be a list of paths");
      if (depth == most_depth) throw InputError("add_config_files goes round in a circle");
      all.update(
          read_with_additions(
              weakly_canonical(absolute(file)).parent_path() / added.get<std::string>(), depth + 1),
          true);
    }
    all.update(own, true);
    return all;
  });
}

}  // namespace

Json parse_relaxed_json(std::string text) {
  constexpr int most_depth = 32;
  blank_relaxations(text);
  try {
    return parse_json(text, [](int depth, Json::parse_event_t, Json&) {
      if (depth > most_depth) throw InputError("its JSON is nested too deeply");
      return true;
    });
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw InputError("its JSON breaks in line {}", 1 + std::ranges::count(before, '\n'));
  } catch (const Json::out_of_range&) {
    throw InputError("a number is too large");
  }
}

ConfigFile::ConfigFile(const std::filesystem::path& file)
    : folder_(absolute(file).lexically_normal().parent_path()),
      settings_(read_with_additions(file, 0)) {}

Json ConfigFile::find(const std::string& key) const {
  const Json* place = &settings_;
  for (const std::string_view step : split(key, '.')) {
    if (!place->contains(step)) return nullptr;
    place = &place->at(std::string(step));
  }
  return *place;
}

void ConfigFile::set_default(const std::string& key, const Json& value) {
  if (!value.is_null() && find(key).is_null()) settings_[key] = value;
}

std::optional<std::string> ConfigFile::text(const std::string& key) {
  use(key);
  const Json value = find(key);
  if (value.is_null()) return std::nullopt;
  if (!value.is_string()) throw InputError("{} must be text, in quotes", key);
  return value.get<std::string>();
}

std::optional<double> ConfigFile::number(const std::string& key) {
  use(key);
  const Json value = find(key);
  if (value.is_null()) return std::nullopt;
  if (!value.is_number()) throw InputError("{} must be a number, without quotes", key);
  return value.get<double>();
}

std::vector<std::string> ConfigFile::texts(const std::string& key) {
  use(key);
  const Json list = find(key);
  if (list.is_null()) return {};
  if (!list.is_array() || !std::ranges::all_of(list, &Json::is_string))
    throw InputError("{} must be a list of texts", key);
  return list.get<std::vector<std::string>>();
}

std::vector<std::string> ConfigFile::unused() const {
  std::vector<std::string> names;
  const auto add = [&](const std::string& key) {
    if (!used_.contains(key)) names.push_back(without_keys(key));
  };
  for (const auto& [key, value] : settings_.get_ref<const Json::object_t&>()) {
    const auto is_within = [&key](const std::string& used) { return used.starts_with(key + '.'); };
    if (!value.is_object() || std::ranges::none_of(used_, is_within)) {
      add(key);
      continue;
    }
    for (const auto& [inner, ignored] : value.get_ref<const Json::object_t&>())
      add(fmt::format("{}.{}", key, inner));
  }
  return names;
}

}  // namespace lockstep::freqtrade
