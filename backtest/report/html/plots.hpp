// Charts as SVG, styled by page/style.css.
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
    std::vector<double> upper;  ///< With these, it is a band.
  };

  std::vector<Millis> times;
  std::vector<Curve> curves;
  std::vector<Millis> marks;  ///< Upright lines.

  /// On a logarithmic scale, where all values are positive and far apart.
  std::string svg() const;
};

/// Thins lines that have a value for each row from `first_row` on. It ends with the shortest.
TimePlot plot_over_rows(const Market& market, std::size_t first_row,
                        std::vector<TimePlot::Curve> lines);

/// With the line on which both are equal.
std::string scatter_svg(std::span<const double> across, std::span<const double> up,
                        const std::string& across_label, const std::string& up_label);

/// `winner` has its cell ringed.
std::string heat_map_svg(const HeatMap& map, const Space& space, const Objective& objective,
                         const Point& winner);

}  // namespace lockstep
