#include "backtest/modules/place.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace lockstep {

namespace fs = std::filesystem;

Place Place::at(const fs::path& file, std::size_t line) {
  const std::string text = read_bytes(file);
  const auto lines = split(text, '\n');
  const bool is_there = line >= 1 && line <= lines.size();
  return {file, line, std::string(is_there ? trim(lines[line - 1]) : "")};
}

std::optional<Place> Place::find(const fs::path& file,
                                 const std::function<bool(std::string_view)>& test) {
  const std::string text = read_bytes(file);
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (test(line.substr(0, line.find("//")))) return Place{file, number, std::string(trim(line))};
  }
  return std::nullopt;
}

Place Place::of_strategy(const fs::path& file) {
  const auto named = find(file, [](auto line) { return mentions(line, "LOCKSTEP_STRATEGY"); });
  if (named) return *named;
  const std::string text = read_bytes(file);
  return at(file, 1 + std::ranges::count(text.substr(0, text.find_last_not_of(" \r\n")), '\n'));
}

std::string Place::report(std::string_view message) const {
  constexpr std::size_t longest_code = 160;
  const fs::path nearby = file.lexically_proximate(fs::current_path());
  return fmt::format("{}:{}: {}\n{:>5} | {}", (*nearby.begin() == ".." ? file : nearby).string(),
                     line, message, line, code.substr(0, longest_code));
}

}  // namespace lockstep
