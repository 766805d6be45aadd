// Runs jobs on a chosen back end.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <vector>

#include "kernels/backend.hpp"

namespace lockstep {

/// Parameter sets, one after another.
struct ParamSets {
  std::size_t params = 0;  ///< Values in each set.
  std::vector<double> values;

  std::size_t size() const { return values.size() / params; }
  std::span<const double> operator[](std::size_t set) const {
    return std::span(values).subspan(set * params, params);
  }
};

struct Supervision {
  /// Told, on the calling thread, how many sets are done.
  std::function<void(std::size_t)> on_progress;
  std::stop_token stop;
};

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("the job was cancelled") {}
};

/// One summary a set, in their order. Throws Cancelled when stopped.
std::vector<Summary> run_sets(const Backend& backend, const Job& job, const ParamSets& sets,
                              const Supervision& supervision = {});

struct Run {
  Summary summary;
  std::vector<Trade> trades;  ///< In the order in which they closed.
};

Run run_set(const Backend& backend, const Job& job, std::span<const double> params);

/// A backtest between two candles, which can be saved and continued.
struct Progress {
  double cash = 0;
  std::vector<Book<double>> books;  ///< [pair]
  std::vector<std::byte> states;    ///< [pair][Stepper::state_size]
};

/// The states of `pairs` strategies that have seen no candle.
std::vector<std::byte> fresh_states(const StrategyModule& strategy, std::span<const double> params,
                                    std::size_t pairs);

/// Continues `progress` through the job's rows, and returns the trades that closed in them.
std::vector<Trade> resume(const StrategyModule& strategy, const Job& job, Progress& progress);

}  // namespace lockstep
