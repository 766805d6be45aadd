#pragma once

#include <span>
#include <string>
#include <vector>

#include "backtest/run/metrics.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// One parameter set that a search has tried, and how it did.
struct Trial {
  std::size_t number = 0;  ///< From 1.
  std::size_t search = 0;
  std::vector<double> params;
  Metrics metrics{};
  std::vector<double> scores;  ///< [objective of the study]. More is better.
  std::string failure;         ///< Why it cannot win, such as ruin. Empty if it can.

  /// Ruin is tested here too, because studies of the first release did not store it as a failure.
  bool can_win(std::size_t objective = 0) const {
    return failure.empty() && !metrics.is_ruined() && is_defined(scores[objective]);
  }
};

/// Gathers the parameters of one or more trials.
inline ParamSets sets_of(std::span<const Trial> trials) {
  ParamSets sets{.params = trials.front().params.size()};
  for (const Trial& trial : trials) sets.add(trial.params);
  return sets;
}

/// Keeps the best trial that it is shown. Of equal ones it keeps the first.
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
