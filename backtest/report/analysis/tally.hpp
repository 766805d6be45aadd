#pragma once

#include "backtest/report/analysis/excursion.hpp"

namespace lockstep {

/// Accumulates the mean and the extremes of some values, ignoring undefined ones.
struct Sample {
  double count = 0;
  double sum = 0;
  double least = undefined;
  double most = undefined;

  void add(double value);
  double mean() const;
};

/// The sums of a group of trades.
struct Tally {
  Sample profits;
  Sample wins;
  Sample losses;  ///< Negative, and without the trades that broke even.
  Sample r_multiples;
  Sample favourable;
  Sample adverse;
  Sample seconds_held;
  double fees = 0;

  void add(const Trade& trade, const Excursion& excursion);
};

}  // namespace lockstep
