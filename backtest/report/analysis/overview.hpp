// The figures of a report, each with its name in JSON and its label. The terminal, the JSON and the
// page all show this one list. See docs/reports.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backtest/report/analysis/analysis.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

struct Figure {
  std::string_view name;
  std::string_view label;
  Unit unit;
  double value;
};

/// Figures under a heading: a part of the summary, or a row of a table.
struct FigureGroup {
  std::string title;
  std::vector<Figure> figures;
};

/// The trades, grouped by one of their properties. Every row has the same figures.
struct Breakdown {
  std::string_view name;
  std::string_view label;
  std::vector<FigureGroup> rows;
};

struct Overview {
  double cash;  ///< The starting cash, which decides how many decimals money is shown with.
  std::vector<FigureGroup> sections;
  std::optional<DrawdownSpell> deepest_drawdown;
  std::vector<Breakdown> breakdowns;  ///< Sides and tags have no rows unless they were used.
};

Overview overview_of(const Analysis& analysis);

/// Returns the keys `analysis` (the figures that are not in Metrics) and `by` (the breakdowns).
Json overview_json(const Overview& overview);

}  // namespace lockstep
