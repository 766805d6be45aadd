#pragma once

#include <optional>

#include "daemon/field/candle_window.hpp"
#include "daemon/field/period.hpp"
#include "daemon/field/sizing.hpp"
#include "kernels/running_sets.hpp"

namespace lockstep {

/// Takes the field's sets through its period, one window of candles after another.
class RunningField {
 public:
  /// `first` is the first window, which is not traded yet.
  RunningField(SizedField sized, const AccountSettings& terms, Millis since, const Market& first);

  /// Each window but the first begins with the last row of the one before. Returns how many rows
  /// were new.
  std::size_t advance(Market window);

  /// What each set would come to if it sold all now. The pairs of ended_pairs() count as still
  /// held, at their last price.
  std::vector<Summary> summaries() const { return running_.summaries(job_); }

  const SizedField& sized() const { return sized_; }
  Millis last_row() const { return window_.last_row(); }
  /// The time of the first row that was traded, if one has been.
  std::optional<Millis> first_row() const { return first_row_; }
  /// The pairs whose positions a sweep would have closed when their candles ended.
  std::vector<std::size_t> ended_pairs() const { return window_.ended_pairs(since_); }

 private:
  SizedField sized_;
  AccountSettings terms_;
  Millis since_;
  RunningSets running_;
  std::optional<Market> market_;
  CandleWindow window_;
  Job job_;
  std::optional<Millis> first_row_;
};

}  // namespace lockstep
