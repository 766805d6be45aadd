#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backtest/search/formula.hpp"

namespace lockstep {

/// What a search maximises: a formula, or `worst(...)` or `median(...)` of one across time folds. A
/// bare metric of which less is better, such as max_drawdown, is negated.
class Objective {
 public:
  Objective(std::string_view text, std::span<const Param> params);

  const std::string& name() const { return name_; }
  bool needs_folds() const { return across_ != Across::nothing; }

  /// The score is undefined after ruin, or if the formula is undefined where it is applied: on the
  /// whole period, or in any fold.
  double score(std::span<const double> params, const Metrics& whole,
               std::span<const Metrics> folds = {}) const;
  /// Turns a score back into the value that users know, by undoing any negation.
  double value_of(double score) const { return 0.0 + sign_ * score; }

 private:
  enum class Across : std::uint8_t { nothing, worst, median };

  std::string name_;
  Across across_;
  Formula formula_;
  double sign_ = 1;
};

/// Splits a list of objectives at the commas outside brackets.
std::vector<std::string> split_objectives(std::string_view text);

}  // namespace lockstep
