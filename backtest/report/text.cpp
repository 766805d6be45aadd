#include "backtest/report/text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"

namespace lockstep {
namespace {

std::vector<std::string> lay_out(const TextRows& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back(fmt::format("{:<{}}", row.front(), widths.front()));
    for (std::size_t column = 1; column < row.size(); ++column) {
      line += fmt::format("  {:>{}}", row[column], widths[column]);
    }
  }
  return lines;
}

/// Lays the sections out side by side, so they must all have the same number of figures.
std::string describe_sections(const Overview& overview) {
  std::vector<std::string> lines;
  for (const FigureGroup& section : overview.sections) {
    const auto block = lay_out(section_cells(section, overview.cash));
    lines.resize(block.size());
    for (std::size_t line = 0; line < block.size(); ++line) {
      lines[line] += (lines[line].empty() ? "" : "    ") + block[line];
    }
  }
  return join(lines, "\n") + '\n';
}

}  // namespace

TextRows section_cells(const FigureGroup& section, double cash) {
  TextRows rows;
  for (const Figure& figure : section.figures) {
    rows.push_back({std::string(figure.label), describe_figure(figure.value, figure.unit, cash)});
  }
  return rows;
}

TextRows breakdown_cells(const Breakdown& breakdown, double cash) {
  TextRows rows{{std::string(breakdown.label)}};
  for (const Figure& figure : breakdown.rows.front().figures) rows[0].emplace_back(figure.label);
  for (const FigureGroup& group : breakdown.rows) {
    auto& cells = rows.emplace_back(1, group.title.empty() ? "(none)" : group.title);
    for (const Figure& figure : group.figures) {
      cells.push_back(describe_figure(figure.value, figure.unit, cash));
    }
  }
  return rows;
}

std::string describe_deepest_drawdown(const Overview& overview) {
  const auto& spell = overview.deepest_drawdown;
  if (!spell) return "";
  return fmt::format("The deepest fall ran from {} to {}, and was {}.", format_time(spell->peak),
                     format_time(spell->trough),
                     spell->recovered ? "made up on " + format_time(spell->end) : "not made up");
}

std::vector<std::string> headline_names(std::vector<std::string> first) {
  first.insert(first.end(), {"total_return", "max_drawdown", "sharpe", "trades"});
  return first;
}

std::vector<std::string> headline_cells(std::vector<std::string> first, const Json& metrics,
                                        double cash) {
  for (const std::string& name : headline_names({})) {
    first.push_back(describe_figure(figure_in(metrics.at(name)), metric_named(name).unit, cash));
  }
  return first;
}

std::string describe_facts(std::span<const Fact> facts) {
  std::string text;
  for (const Fact& fact : facts) text += fmt::format("{:<9} {}\n", fact.label, fact.text);
  return text;
}

std::string describe_table(const TextRows& rows) { return join(lay_out(rows), "\n") + '\n'; }

std::string describe_overview(const Overview& overview) {
  std::vector<std::string> blocks;
  for (const Breakdown& breakdown : overview.breakdowns) {
    if (breakdown.rows.empty()) continue;
    blocks.push_back(describe_table(breakdown_cells(breakdown, overview.cash)));
  }
  // The summary comes last, so that it is still on the screen when the output has scrolled.
  blocks.push_back(describe_sections(overview));
  if (overview.deepest_drawdown) blocks.push_back(describe_deepest_drawdown(overview) + '\n');
  return join(blocks, "\n");
}

}  // namespace lockstep
