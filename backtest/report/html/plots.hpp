// Charts as SVG, styled by assets/style.css.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "backtest/validation/survey.hpp"
#include "kernels/model/market.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

struct TimePlot {
  struct Curve {
    std::string label;
    std::string style;  ///< A class of the style sheet.
    std::vector<double> values;
    std::vector<double> upper;  ///< If given, the curve is a band from `values` up to these.
  };

  std::vector<Millis> times;
  std::vector<Curve> curves;
  std::vector<Millis> marks;  ///< The times at which vertical lines are drawn.

  /// Uses a logarithmic scale if all values are positive and span more than a factor of ten.
  std::string svg() const;
};

/// Plots lines that have a value for each row from `first_row` on, thinned to a drawable number of
/// points. The plot ends where the shortest line does.
TimePlot plot_over_rows(const Market& market, std::size_t first_row,
                        std::vector<TimePlot::Curve> lines);

/// Draws a scatter plot, with the diagonal on which both values are equal.
std::string scatter_svg(std::span<const double> across, std::span<const double> up,
                        const std::string& across_label, const std::string& up_label);

/// Draws a heat map, with a ring around the cell of `winner`.
std::string heat_map_svg(const HeatMap& map, const Space& space, const Objective& objective,
                         const Point& winner);

}  // namespace lockstep
