// What one pass over a study's trials shows.
#pragma once

#include <map>

#include "backtest/search/study/study.hpp"

namespace lockstep {

/// The best score in each cell of two dimensions, whatever the others are.
struct HeatMap {
  std::size_t across = 0;  ///< Dimensions.
  std::size_t up = 0;
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<double> scores;  ///< [row][column]; undefined where no trial can win.
};

struct SearchSurvey {
  std::size_t trials = 0;
  Leader leader;
  std::vector<Trial> front;  ///< With several objectives: those that none dominates.
};

/// Why none of them can win.
std::string describe_failures(std::size_t trials,
                              const std::map<std::string, std::size_t>& failures);

struct Survey {
  Survey(Study& study, const StudyPlan& plan, bool with_heat_maps);

  static constexpr std::size_t largest_sample = 10'000;

  std::size_t trials = 0;
  std::size_t traded = 0;  ///< Trials that made a trade.
  std::string digest;
  std::map<std::string, std::size_t> failures;
  Leader leader;
  std::vector<SearchSurvey> searches;
  /// Seeded, of the trials that traded, and in no order that means anything.
  std::vector<Trial> sample;
  std::vector<HeatMap> heat_maps;  ///< The few in which the score varies most.
};

}  // namespace lockstep
