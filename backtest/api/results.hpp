// What the functions of backtest/api.hpp return.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backtest/report/analysis/analysis.hpp"
#include "backtest/validation/monte_carlo.hpp"
#include "base/json.hpp"

namespace lockstep {

class Experiment;

// NOLINTBEGIN(bugprone-exception-escape): Json's destructor allocates

/// A result in full, once for programs and once for people.
struct RunReport {
  Json json;
  std::string text;
  std::string digest;  ///< Empty where nothing was computed, as in a list of trials.
};

struct BacktestOutcome {
  RunReport report;
  std::shared_ptr<const Experiment> experiment;  ///< Owns the market that `analysis` refers to.
  Analysis analysis;
};

struct SweepOutcome {
  RunReport report;
  ParamSets sets;
  std::vector<Metrics> metrics;  ///< [set]
};

struct MonteCarloOutcome {
  RunReport report;
  std::vector<Metrics> paths;
  // These two make the same paths again, as a Fan does.
  std::shared_ptr<const Experiment> experiment;
  MonteCarloSettings settings;
};

struct WalkForwardOutcome {
  RunReport report;
  std::vector<Millis> times;   ///< The opens of the tested candles.
  std::vector<double> equity;  ///< [tested candle], stitched from the tests.
  std::vector<double> held;    ///< The same for buying and holding.
};

struct RerunOutcome {
  RunReport report;
  std::string recorded_digest;

  bool is_same() const { return report.digest == recorded_digest; }
};

// NOLINTEND(bugprone-exception-escape)

}  // namespace lockstep
