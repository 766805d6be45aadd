#pragma once

#include <deque>
#include <vector>

#include "daemon/field/standing.hpp"

namespace lockstep {

/// Remembers the sets' progress at a few evenly spaced times, so that their recent results can be
/// told in memory that does not grow.
class RecentWindow {
 public:
  struct Mark {
    Millis time = 0;
    std::vector<SetProgress> progress;  ///< Empty if nothing had been traded by then.
  };

  static constexpr Millis marks_in_a_window = 4;
  static constexpr std::size_t most_marks = marks_in_a_window + 2;

  RecentWindow(Millis since, Millis length, Millis timeframe)
      : length_(length),
        spacing_((length + marks_in_a_window * timeframe - 1) / (marks_in_a_window * timeframe) *
                 timeframe),
        marks_{Mark{since}} {}

  Millis next_mark() const { return marks_.back().time + spacing_; }
  void mark(std::vector<SetProgress> progress) {
    marks_.push_back({next_mark(), std::move(progress)});
  }

  /// Forgets the marks that a window which ends at `end` or later cannot start from.
  void move_to(Millis end) {
    while (marks_.size() > 1 && marks_[1].time <= end - length_) marks_.pop_front();
  }
  const Mark& start() const { return marks_.front(); }

 private:
  Millis length_;
  Millis spacing_;
  std::deque<Mark> marks_;
};

}  // namespace lockstep
