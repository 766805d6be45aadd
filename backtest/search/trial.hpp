#pragma once

#include <string>
#include <vector>

#include "backtest/run/metrics.hpp"

namespace lockstep {

struct Trial {
  std::size_t number = 0;  ///< From 1.
  std::size_t search = 0;
  std::vector<double> params;
  Metrics metrics{};
  std::vector<double> scores;  ///< [objective of the study]. More is better.
  std::string failure;         ///< Why it cannot win. Empty if it can.

  bool can_win(std::size_t objective = 0) const {
    return failure.empty() && !metrics.is_ruined() && is_defined(scores[objective]);
  }
};

/// The first of the best trials that it is shown.
struct Leader {
  std::size_t objective = 0;
  Trial trial;

  bool exists() const { return trial.number > 0; }
  void consider(const Trial& other) {
    if (other.can_win(objective) &&
        (!exists() || other.scores[objective] > trial.scores[objective])) {
      trial = other;
    }
  }
};

}  // namespace lockstep
