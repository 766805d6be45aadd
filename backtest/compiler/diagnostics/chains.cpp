#include "backtest/compiler/diagnostics/chains.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "backtest/compiler/diagnostics/pattern.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

struct GccWarning {
  Place place;
  std::size_t column = 0;
  std::string text;
};

std::vector<GccWarning> users_warnings(std::string_view output, const fs::path& main) {
  std::vector<GccWarning> found;
  for (const std::string_view line : split(output, '\n')) {
    const auto location = CompilerLocation::parse(line, ": warning: ");
    if (!location) continue;
    if (const auto place = Place::in_users_file(location->file, location->line, main)) {
      found.push_back({*place, location->column, std::string(location->rest)});
    }
  }
  return found;
}

/// Whether a comparison's result is compared with a number by == or !=, as in a < b == c. GCC asks
/// for parentheses round any comparison that is an operand of ==. That == compares numbers, and not
/// truth values, if it has also just drawn -Wfloat-equal. Each warning points at its operator.
bool is_compared_with_number(const GccWarning& operand, const GccWarning& before) {
  static const Pattern separator(R"([=!]=|&&|\|\||[,;?])");
  if (!mentions(operand.text, "around comparison in operand of '==") &&
      !mentions(operand.text, "around comparison in operand of '!=")) {
    return false;
  }
  if (!mentions(before.text, "-Wfloat-equal") || before.place.file != operand.place.file) {
    return false;
  }
  const std::string text = read_bytes(operand.place.file);
  const auto lines = split(text, '\n');
  const auto offset_of = [&](const GccWarning& warning) {
    return static_cast<std::size_t>(lines.at(warning.place.line - 1).data() - text.data()) +
           warning.column;
  };
  const auto [from, to] = std::minmax({offset_of(operand), offset_of(before)});
  return from != to && !separator.is_found_in(text.substr(from, to - from - 1));
}

/// A line of Clang's syntax tree, such as "| `-BinaryOperator 0x5a <col:7, col:9> 'bool' '<'".
struct ClangNode {
  std::size_t depth;
  std::string_view text;

  explicit ClangNode(std::string_view line)
      : depth(std::min(line.find_first_not_of("|`- "), line.size())), text(line.substr(depth)) {}

  bool is_cast() const { return text.starts_with("ImplicitCastExpr "); }
  bool is_one_of(std::initializer_list<std::string_view> operators) const {
    return text.starts_with("BinaryOperator ") &&
           std::ranges::any_of(operators, [&](auto spelt) { return mentions(text, spelt); });
  }
  bool is_ordering() const { return is_one_of({" '<'", " '<='", " '>'", " '>='"}); }
  bool is_equality() const { return is_one_of({" '=='", " '!='"}); }
};

/// Whether the last node of `path` is a comparison whose result another comparison takes as a
/// number. Parentheses are a node of their own, so a comparison within them does not count.
bool is_link_of_chain(std::span<const ClangNode> path) {
  if (!path.back().is_ordering() && !path.back().is_equality()) return false;
  bool becomes_number = false;
  for (auto parent = path.rbegin() + 1; parent != path.rend(); ++parent) {
    if (!parent->is_cast()) {
      return parent->is_ordering() || (parent->is_equality() && becomes_number);
    }
    becomes_number = becomes_number || mentions(parent->text, "<IntegralToFloating>");
  }
  return false;
}

/// The locations in a line of Clang's syntax tree, such as "</a/b.hpp:3:7, line:4:9>". The file
/// of the second is "line", which stands for the file that was named last.
std::vector<CompilerLocation> locations_in_node(std::string_view text) {
  std::vector<CompilerLocation> found;
  for (std::size_t start = 1; start < text.size(); ++start) {
    const std::string_view before = text.substr(0, start);
    if (!before.ends_with('<') && !before.ends_with(", ") && !before.ends_with("> ")) continue;
    const std::string_view rest = text.substr(start);
    if (!rest.starts_with("line:") && !rest.starts_with('/') && !rest.starts_with("lockstep/") &&
        !rest.starts_with("./lockstep/")) {
      continue;
    }
    if (const auto location = CompilerLocation::parse(rest, "")) {
      found.push_back(*location);
      start = text.size() - location->rest.size();
    }
  }
  return found;
}

/// Where the node on the last line of a dump of the syntax tree stands in the source. The earlier
/// lines are needed, since Clang names a file or a line only where it differs from the one before.
std::optional<Place> place_of_node(std::span<const std::string_view> lines, const fs::path& main) {
  std::size_t number = 0;
  for (const std::string_view line : std::views::reverse(lines)) {
    const std::vector<CompilerLocation> all = locations_in_node(line);
    for (const CompilerLocation& location : std::views::reverse(all)) {
      if (number == 0) number = location.line;
      if (location.file != "line") return Place::in_users_file(location.file, number, main);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> gcc_chain_flags() {
  return {"-Wparentheses", "-Wfloat-equal", "-fdiagnostics-column-unit=byte"};
}

std::optional<Place> chain_in_gcc_warnings(std::string_view warnings, const fs::path& main) {
  const std::vector<GccWarning> all = users_warnings(warnings, main);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (mentions(all[index].text, "their mathematical meaning") ||
        (index > 0 && is_compared_with_number(all[index], all[index - 1]))) {
      return all[index].place;
    }
  }
  return std::nullopt;
}

std::vector<std::string> clang_chain_flags() {
  return {"-fsyntax-only", "-w", "-Xclang", "-ast-dump"};
}

std::optional<Place> chain_in_clang_tree(std::string_view tree, const fs::path& main) {
  const std::vector<std::string_view> lines = split(tree, '\n');
  std::vector<ClangNode> path;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const ClangNode node(lines[index]);
    while (!path.empty() && path.back().depth >= node.depth) path.pop_back();
    path.push_back(node);
    if (!is_link_of_chain(path)) continue;
    if (auto place = place_of_node(std::span(lines).first(index + 1), main)) return place;
  }
  return std::nullopt;
}

}  // namespace lockstep
