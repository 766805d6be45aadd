// A report in words, and laid out for a terminal.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "backtest/report/analysis/overview.hpp"

namespace lockstep {

/// A labelled line that states one input of a result, such as its account settings.
struct Fact {
  std::string label;
  std::string text;
};

using TextRows = std::vector<std::vector<std::string>>;

/// Returns a row of label and value for each figure.
TextRows section_cells(const FigureGroup& section, double cash);
/// The first row holds the headings. `breakdown` must have rows.
TextRows breakdown_cells(const Breakdown& breakdown, double cash);
/// Returns a sentence on when the deepest drawdown was, or an empty one if equity never fell.
std::string describe_deepest_drawdown(const Overview& overview);

/// Each returns `first` followed by the few metrics that tables of many results show: their names,
/// or their values from the metrics_json() in `metrics`.
std::vector<std::string> headline_names(std::vector<std::string> first);
std::vector<std::string> headline_cells(std::vector<std::string> first, const Json& metrics,
                                        double cash);

std::string describe_facts(std::span<const Fact> facts);
/// Aligns the first column to the left, and the others to the right.
std::string describe_table(const TextRows& rows);
std::string describe_overview(const Overview& overview);

}  // namespace lockstep
