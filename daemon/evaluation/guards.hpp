// Watches for the three signs that the live strategy is not the one that was backtested.
#pragma once

#include <map>
#include <stop_token>

#include "base/json_fwd.hpp"
#include "daemon/config/config.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

struct Guards {
  // Both by thirtieths of the window.
  std::map<Millis, double> gaps;  ///< The best that live less backtest profit has stood at.
  std::map<Millis, std::int64_t> mismatches;
  bool had_new_mismatches = false;
  Millis band_day = -1;
  Millis band_length = 0;
  double band = undefined;
  std::set<std::string> tripped;

  struct Findings {
    std::int64_t new_mismatches = 0;
    std::string mismatch;
    double gap = 0;
  };
  /// For each guard: its `value` and `limit`, whether it is `tripped`, whether that is `new`, and a
  /// `text`.
  Json review(JournalReader& journal, const Epoch& epoch, Millis end, const Findings& findings,
              const EvaluationConfig& config, const std::stop_token& stop);

 private:
  double fall_behind(Millis end, Millis window, double gap);
  void draw_band(JournalReader& journal, const Epoch& epoch, Millis end,
                 const EvaluationConfig& config, const std::stop_token& stop);
};

}  // namespace lockstep
