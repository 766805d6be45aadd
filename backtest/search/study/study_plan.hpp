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

/// All that decides which trials are made, as users give it. The number of trials does not.
struct SearchSettings {
  std::vector<std::string> space;        ///< See Dimension.
  std::vector<std::string> searches;     ///< Each `sampler:objective[,objective...]`.
  std::vector<std::string> constraints;  ///< Formulas.
  std::size_t population =
      static_cast<std::size_t>(population_range.initial);  ///< Of each search in each round.
  std::size_t folds = static_cast<std::size_t>(folds_range.initial);
  std::size_t patience =
      static_cast<std::size_t>(patience_range.initial);  ///< Rounds with no gain before a restart.
  bool narrow = false;
  bool widen = false;
  std::uint64_t seed = 1;
  std::size_t grid_levels = 2;
  std::vector<std::vector<double>>
      first_sets;                  ///< An earlier study's best, which each search tries first.
  std::size_t earlier_trials = 0;  ///< What it took to find those.
  double earlier_luck = 0;         ///< What chance gave the best of so many, in standard errors.
  Millis seen_until = 0;           ///< The end of the candles that they were chosen on.
  Proposer* proposer = nullptr;    ///< For the sampler `outside`. It is not stored.

  Json json() const;
  static SearchSettings from(const Json& json);
};

struct SearchPlan {
  std::string name;
  SamplerKind sampler;
  std::vector<std::size_t> objectives;  ///< Among the study's.
};

/// The settings, read and checked.
struct StudyPlan {
  /// Throws an InputError that names the setting at fault.
  StudyPlan(SearchSettings given, const StrategyChoice& strategy);

  /// Whether a round must wait for the results of the one before.
  bool needs_feedback() const;
  bool needs_folds() const;
  /// How many sets the space holds. Infinite if a range is real, or may widen.
  double distinct_sets() const;
  /// A set that is tried again is no new chance.
  double distinct_of(std::size_t trials) const {
    return std::min(static_cast<double>(trials), distinct_sets());
  }
  std::size_t round_size() const { return settings.population * searches.size(); }
  /// By the constraints that read no metric. A set that they refuse is never tried.
  bool allows(std::span<const double> params) const;

  SearchSettings settings;
  Space space;
  std::vector<SearchPlan> searches;
  std::vector<Objective> objectives;  ///< Every trial is scored on all. The first picks the winner.
  std::vector<Formula> constraints;
};

}  // namespace lockstep
