// Says how the live parameters have done of late, beside the rest of the field.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/names.hpp"
#include "kernels/model/job.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(FieldVerdict, too_early, working, parameters_failing, strategy_failing,
                    unclear);

/// What a set had come to at some close, if it had sold all that it held.
struct SetProgress {
  double equity = 0;
  double trades = 0;
};

std::vector<SetProgress> progress_of(std::span<const Summary> summaries);

/// How the sets have done over one stretch of time. The first set is the live one.
struct Standing {
  double live_return = 0;
  double live_trades = 0;
  std::size_t sets = 0;
  std::size_t rank = 1;
  // Only the other sets that made a few trades say anything of the strategy.
  std::size_t trading_sets = 0;
  double gaining = undefined;  ///< The share of those that gained.
  double median_return = undefined;

  static Standing between(std::span<const SetProgress> from, std::span<const SetProgress> to);

  bool has_enough_sets() const;
  /// docs/field.md states the rule.
  FieldVerdict verdict(double min_trades) const;
  /// Words the verdict. `gaining_before` is that share in the time before, or undefined.
  std::string describe(double min_trades, Millis since, double gaining_before) const;
  Json json() const;
  /// The part of json() that is about the other sets.
  Json spread_json() const;
};

}  // namespace lockstep
