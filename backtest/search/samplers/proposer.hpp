#pragma once

#include <span>
#include <vector>

#include "backtest/search/trial.hpp"

namespace lockstep {

struct StudyPlan;
class Study;

inline constexpr std::string_view outside_sampler = "outside";

/// Another program's optimiser, in the place of a study's samplers.
class Proposer {
 public:
  virtual ~Proposer() = default;

  /// Both outlive the search. The study has trials already if it is being resumed.
  virtual void start(const StudyPlan& plan, Study& study) = 0;
  /// At most `count` sets, each with a value for every dimension of the space. None ends the study.
  virtual std::vector<std::vector<double>> ask(std::size_t count) = 0;
  /// The trials of the last ask(), in its order.
  virtual void tell(std::span<const Trial> trials) = 0;
};

}  // namespace lockstep
