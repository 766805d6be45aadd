#pragma once

#include <span>
#include <vector>

#include "backtest/search/trial.hpp"

namespace lockstep {

struct StudyPlan;
class Study;

inline constexpr std::string_view outside_sampler = "outside";

/// The interface by which an outside optimiser, such as Optuna, replaces a study's samplers.
class Proposer {
 public:
  virtual ~Proposer() = default;

  /// `plan` and `study` outlive the search. A study that is being resumed has trials already.
  virtual void start(const StudyPlan& plan, Study& study) = 0;
  /// Returns at most `count` sets, each with a value for every dimension of the space. Returning
  /// none ends the study.
  virtual std::vector<std::vector<double>> ask(std::size_t count) = 0;
  /// Receives the trials of the last ask(), in the same order.
  virtual void tell(std::span<const Trial> trials) = 0;
};

}  // namespace lockstep
