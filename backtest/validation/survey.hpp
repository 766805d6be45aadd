// Gathers in one pass over a study's trials what its report needs: the winners, the failures, a
// sample and heat maps.
#pragma once

#include <map>

#include "backtest/search/study/study.hpp"

namespace lockstep {

/// The best score in each cell of two dimensions, whatever the others are.
struct HeatMap {
  std::size_t across = 0;  ///< `across` and `up` are indices of the space's dimensions.
  std::size_t up = 0;
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<double> scores;  ///< [row][column]; undefined where no trial can win.
};

struct SearchSurvey {
  std::size_t trials = 0;
  Leader leader;
  std::vector<Trial> front;  ///< With several objectives, the trials that no other trial dominates.
};

/// Returns a sentence on why none of the trials can win.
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
  /// A seeded random sample of the trials that traded, in random order.
  std::vector<Trial> sample;
  std::vector<HeatMap> heat_maps;  ///< The few maps in which the score varies most.
};

}  // namespace lockstep
