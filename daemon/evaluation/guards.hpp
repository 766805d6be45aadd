// Watches for the three signs that the live strategy is not the one that was backtested.
#pragma once

#include <map>
#include <stop_token>

#include "daemon/config/config.hpp"
#include "daemon/evaluation/summary.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// What the guards remember from one evaluation to the next. The two histories have an entry for
/// each thirtieth of the window.
struct Guards {
  std::map<Millis, double> gaps;  ///< The best that live less backtest profit has stood at.
  std::map<Millis, std::int64_t> mismatches;
  bool had_new_mismatches = false;
  Millis band_day = -1;           ///< The day, counted from 1970, on which `band` was last found.
  Millis band_length = 0;         ///< The length of the period for which `band` holds.
  double band = undefined;        ///< The largest drawdown that Monte Carlo paths make plausible.
  std::set<std::string> tripped;  ///< The names of the guards that are past their limits.

  struct Findings {
    std::int64_t new_mismatches = 0;
    std::string mismatch;  ///< The first mismatch ever, in words.
    double gap = 0;
  };
  /// Judges the window that ends at `end`, and gives a verdict for each GuardKind.
  std::vector<GuardVerdict> review(JournalReader& journal, const Epoch& epoch, Millis end,
                                   const Findings& findings, const EvaluationConfig& config,
                                   const std::stop_token& stop);

 private:
  double fall_behind(Millis end, Millis window, double gap);
  void draw_band(JournalReader& journal, const Epoch& epoch, Millis end,
                 const EvaluationConfig& config, const std::stop_token& stop);
};

}  // namespace lockstep
