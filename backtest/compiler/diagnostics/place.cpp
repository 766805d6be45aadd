#include "backtest/compiler/diagnostics/place.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/system/files.hpp"
#include "base/text.hpp"

namespace lockstep {

namespace fs = std::filesystem;

namespace {

/// Takes a colon and a number, such as ":12", off the front of `text`.
bool take_colon_and_number(std::string_view& text, std::size_t& number) {
  if (!text.starts_with(':')) return false;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

}  // namespace

std::optional<CompilerLocation> CompilerLocation::parse(std::string_view text,
                                                        std::string_view separator) {
  // A file's name may hold colons too, so each colon is tried in turn.
  for (auto colon = text.find(':'); colon != std::string_view::npos;
       colon = text.find(':', colon + 1)) {
    CompilerLocation found{.file = text.substr(0, colon), .rest = text.substr(colon)};
    if (take_colon_and_number(found.rest, found.line) &&
        take_colon_and_number(found.rest, found.column) && found.rest.starts_with(separator)) {
      found.rest.remove_prefix(separator.size());
      return found;
    }
  }
  return std::nullopt;
}

Place Place::at(const fs::path& file, std::size_t line) {
  const std::string text = read_bytes(file);
  const auto lines = split(text, '\n');
  const bool is_there = line >= 1 && line <= lines.size();
  return {file, line, std::string(is_there ? trim(lines[line - 1]) : "")};
}

/// Lockstep's headers have relative paths, and the system's lie under an include folder.
std::optional<Place> Place::in_users_file(std::string_view file, std::size_t line,
                                          const fs::path& main) {
  const bool is_own = file.starts_with(main.parent_path().string()) || !mentions(file, "/include/");
  if (!file.starts_with('/') || !is_own || !fs::is_regular_file(file)) return std::nullopt;
  return at(file, line);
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

std::string Place::name() const {
  const fs::path nearby = file.lexically_proximate(fs::current_path());
  return fmt::format("{}:{}", (*nearby.begin() == ".." ? file : nearby).string(), line);
}

std::string Place::report(std::string_view message) const {
  constexpr std::size_t longest_code = 160;
  return fmt::format("{}: {}\n{:>5} | {}", name(), message, line, code.substr(0, longest_code));
}

}  // namespace lockstep
