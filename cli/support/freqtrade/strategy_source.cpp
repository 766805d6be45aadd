#include "cli/support/freqtrade/strategy_source.hpp"

#include <algorithm>

#include "backtest/compiler/diagnostics/pattern.hpp"
#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "cli/support/freqtrade/config_file.hpp"

namespace lockstep::freqtrade {

StrategySource::StrategySource(const std::filesystem::path& file, const std::string& name)
    : text_(read_bytes(file)) {
  int classes = 0;
  bool is_inside = false;
  for (const std::string_view whole : split(text_, '\n')) {
    const std::string_view line = whole.substr(0, whole.find('#'));
    if (trim(line).empty()) continue;
    if (line.front() != ' ' && line.front() != '\t') {
      constexpr std::string_view keyword = "class ";
      is_inside = line.starts_with(keyword) &&
                  (name.empty() ||
                   trim(line.substr(0, line.find_first_of("(:")).substr(keyword.size())) == name);
      classes += is_inside ? 1 : 0;
    }
    if (is_inside) body_.emplace_back(line);
  }
  if (name.empty() && classes > 1) body_.clear();
}

bool StrategySource::is_for_lockstep() const {
  return Pattern(R"((import|from) +lockstep\b)").is_found_in(text_);
}

bool StrategySource::may_use(const std::string& name) const {
  const bool stands_alone =
      has_class() && Pattern(R"(\( *IStrategy *\))").is_found_in(body_.front());
  return !stands_alone || text_.find(name) != std::string::npos;
}

Json StrategySource::constant(const std::string& attribute) const {
  const Pattern assignment(fmt::format(R"(^\s+(self\.)?{}\s*(:[^=]*)?=)", attribute));
  const auto assigns = [&](const std::string& line) { return assignment.is_found_in(line); };
  if (std::ranges::count_if(body_, assigns) != 1) return nullptr;
  auto line = std::ranges::find_if(body_, assigns);
  // Only the class's own statements are indented like its first.
  const auto indent = [](const std::string& text) { return text.find_first_not_of(" \t"); };
  if (indent(*line) != indent(body_.at(1))) return nullptr;
  std::string value = line->substr(line->find('=') + 1);
  while (std::ranges::count(value, '{') > std::ranges::count(value, '}') && ++line != body_.end())
    value += *line;
  std::ranges::replace(value, '\'', '"');
  value =
      Pattern(R"(\bFalse\b)").replace_in(Pattern(R"(\bTrue\b)").replace_in(value, "true"), "false");
  try {
    return parse_relaxed_json(value);
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace lockstep::freqtrade
