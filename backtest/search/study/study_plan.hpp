// The settings of a study, and the checked plan that is made from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "backtest/search/objective.hpp"
#include "backtest/search/samplers/proposer.hpp"
#include "backtest/search/samplers/sampler.hpp"

namespace lockstep {

inline constexpr Param population_range = int_param("population", 64, 8, 1'048'576);
inline constexpr Param folds_range = int_param("folds", 5, 2, 100);
inline constexpr Param patience_range = int_param("patience", 30, 1, 1'000'000);

/// Everything that decides which trials are made, as users give it. The number of trials is not
/// here, since it only decides where the sequence stops.
struct SearchSettings {
  std::vector<std::string> space;        ///< Ranges, in the form that Dimension reads.
  std::vector<std::string> searches;     ///< Each `sampler:objective[,objective...]`.
  std::vector<std::string> constraints;  ///< Each is the text of a Formula.
  /// How many trials each search makes in a round.
  std::size_t population = static_cast<std::size_t>(population_range.initial);
  std::size_t folds = static_cast<std::size_t>(folds_range.initial);
  /// How many rounds with no gain lead to a restart.
  std::size_t patience = static_cast<std::size_t>(patience_range.initial);
  bool narrow = false;
  bool widen = false;
  std::uint64_t seed = 1;
  std::size_t grid_levels = 2;
  /// The best sets of an earlier study, which each search tries first.
  std::vector<std::vector<double>> first_sets;
  std::size_t earlier_trials = 0;  ///< How many trials it took to find `first_sets`.
  double earlier_luck = 0;         ///< The best that chance gave in that study, in standard errors.
  Millis seen_until = 0;           ///< The end of the candles that `first_sets` were chosen on.
  Proposer* proposer = nullptr;    ///< For the sampler `outside`. It is not stored.

  Json json() const;
  static SearchSettings from(const Json& json);
};

struct SearchPlan {
  std::string name;
  SamplerKind sampler;
  std::vector<std::size_t> objectives;  ///< Indices into StudyPlan::objectives.
};

/// SearchSettings, parsed and checked.
struct StudyPlan {
  /// Throws an InputError that names the setting at fault.
  StudyPlan(SearchSettings given, const StrategyChoice& strategy);

  /// Whether a round must wait for the results of the one before.
  bool needs_feedback() const;
  bool needs_folds() const;
  /// How many sets the space holds. Infinite if a range is real, or may widen.
  double distinct_sets() const;
  /// Caps a count of trials at the size of the space: a repeated set is no new chance of luck.
  double distinct_of(std::size_t trials) const {
    return std::min(static_cast<double>(trials), distinct_sets());
  }
  std::size_t round_size() const { return settings.population * searches.size(); }
  /// Whether `params` meet the constraints that read no metric. A set that fails is never tried.
  bool allows(std::span<const double> params) const;

  SearchSettings settings;
  Space space;
  std::vector<SearchPlan> searches;
  std::vector<Objective> objectives;  ///< Every trial is scored on all. The first picks the winner.
  std::vector<Formula> constraints;
};

}  // namespace lockstep
