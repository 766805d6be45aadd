// A report in words, and laid out for a terminal.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "backtest/report/analysis/overview.hpp"

namespace lockstep {

/// One line of what a result rests on, such as its terms.
struct Fact {
  std::string label;
  std::string text;
};

using TextRows = std::vector<std::vector<std::string>>;

/// A label and a value in each row.
TextRows section_cells(const FigureGroup& section, double cash);
/// The headings come first. `breakdown` must have rows.
TextRows breakdown_cells(const Breakdown& breakdown, double cash);
/// When the deepest drawdown was, or nothing if equity never fell.
std::string describe_deepest_drawdown(const Overview& overview);

/// `first`, and then the few metrics that tables of many results show. `metrics` is their JSON.
std::vector<std::string> headline_names(std::vector<std::string> first);
std::vector<std::string> headline_cells(std::vector<std::string> first, const Json& metrics,
                                        double cash);

std::string describe_facts(std::span<const Fact> facts);
/// The first column to the left, and the others to the right.
std::string describe_table(const TextRows& rows);
std::string describe_overview(const Overview& overview);

}  // namespace lockstep
