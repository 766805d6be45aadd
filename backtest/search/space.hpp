// Where a search may look. Samplers see only points of the unit cube, which this maps to
// parameters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "backtest/settings.hpp"

namespace lockstep {

using Point = std::vector<double>;  ///< [dimension]

struct Interval {
  double low = 0;
  double high = 1;

  double width() const { return high - low; }
  double at(double share) const { return low + share * width(); }
};

/// The part of the space that a search is looking in. It outgrows the unit cube when it is widened.
using Box = std::vector<Interval>;

/// One searched parameter, with the map between its values and units, which run from 0 to 1.
class Dimension {
 public:
  /// Reads `name` (its Param::search, or else its whole range), `name=low:high[:log]`,
  /// `name=first:last:step` or `name=a,b,c`.
  Dimension(const StrategyModule& strategy, std::string_view text);

  std::size_t index() const { return index_; }  ///< The parameter's place in the strategy's list.
  const char* name() const { return param_.name; }
  const Param& param() const { return param_; }
  bool is_logarithmic() const { return logarithmic_; }
  const std::vector<double>& choices() const { return choices_; }
  /// How many values the dimension has, or 0 if it is continuous.
  std::size_t count() const;
  bool is_listed() const { return !choices_.empty(); }
  /// The distance between the values of a range, or 0 if it is continuous.
  double step() const { return step_; }

  double value_at(double unit) const;
  double unit_of(double value) const;
  /// How far, in units, the dimension can be widened within the parameter's declared range.
  Interval limits() const;

 private:
  void read_numbers(const StrategyModule& strategy, std::string_view text);
  void take_declared_range();
  void read_range(std::string_view low, std::string_view high);
  double warp(double value) const;

  std::size_t index_;
  Param param_;
  std::vector<double> choices_;
  Interval range_;
  bool logarithmic_ = false;
  Interval warped_;
  /// Real values are rounded to multiples of 1 / scale_, so that people can read them.
  double scale_ = 1;
  double step_;
};

class Space {
 public:
  Space(const StrategyChoice& base, std::span<const std::string> texts);

  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  std::size_t size() const { return dimensions_.size(); }
  /// Returns a value for every parameter of the strategy, searched or not.
  std::vector<double> params_at(const Point& point) const;
  /// Returns the point of the unit cube that is nearest to `params`.
  Point point_of(std::span<const double> params) const;

  /// The values of each dimension in a grid, in units. Lists are taken whole, and ranges are cut
  /// into at most `levels` values.
  std::vector<std::vector<double>> grid(std::size_t levels) const;
  double grid_size(std::size_t levels) const;
  /// The most levels, and two at least, that keep a grid within `trials`.
  std::size_t levels_within(std::size_t trials) const;

 private:
  std::vector<double> base_;
  std::vector<Dimension> dimensions_;
};

}  // namespace lockstep
