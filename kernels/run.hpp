// Runs jobs on a chosen back end.
#pragma once

#include <functional>
#include <map>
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
  std::size_t empty_sets = 1;  ///< How many there are, of a strategy with no parameters.

  std::size_t size() const { return params == 0 ? empty_sets : values.size() / params; }
  void add(std::span<const double> set) { values.insert(values.end(), set.begin(), set.end()); }
  std::span<const double> operator[](std::size_t set) const {
    return std::span(values).subspan(set * params, params);
  }
};

/// Whether all figures have the same bits. NaNs count as the same, since processors differ in them.
bool same_bits(const Summary& one, const Summary& other);

/// The first of those that end with the most equity.
std::size_t richest(std::span<const Summary> summaries);

struct Supervision {
  /// Told, on the calling thread, how many sets are done.
  std::function<void(std::size_t)> on_progress;
  std::stop_token stop;
  /// The set that the caller will take for the best. A GPU's result for it is checked on the CPU.
  std::function<std::size_t(std::span<const Summary>)> winner = richest;
};

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("the job was cancelled") {}
};

/// One summary a set, in their order. Throws Cancelled when stopped, and a DeviceError when a GPU
/// fails.
std::vector<Summary> run_sets(const Backend& backend, const Job& job, const ParamSets& sets,
                              const Supervision& supervision = {});

struct DailyReturns {
  std::size_t days = 0;
  std::vector<double> values;  ///< [set][day]

  std::span<const double> operator[](std::size_t set) const {
    return std::span(values).subspan(set * days, days);
  }
};

/// The returns that Summary sums up, one for each day with a candle. Always on the CPU.
DailyReturns daily_returns(const Backend& backend, const Job& job, const ParamSets& sets,
                           const Supervision& supervision = {});

struct Run {
  Summary summary;
  std::vector<Trade> trades;  ///< In the order in which they closed.
  Departures departures;
};

/// Only summaries come back from a GPU, so there the trades are those of the run that checks it.
Run run_set(const Backend& backend, const Job& job, std::span<const double> params);

/// From the first row that trades.
struct Curves {
  std::vector<double> equity;  ///< [row]
  std::vector<double> traces;  ///< [row][pair][trace]; undefined where none was given.
};

Curves record(const StrategyModule& strategy, const Job& job, std::span<const double> params,
              bool with_traces);

/// What was held in one pair at each close, by the open of the candle from which on that was so.
using PositionHistory = std::map<Millis, PositionState<double>>;

/// At the close of the candle that opened then.
PositionState<double> held_at(const PositionHistory& history, Millis time);
/// To the bit, so that what is undefined in both counts as the same.
bool are_identical(const PositionState<double>& one, const PositionState<double>& other);

/// A backtest between two candles, which can be saved and continued.
struct Progress {
  double cash = 0;
  double equity = 0;
  std::vector<PositionSlot> books;  ///< [pair]
  std::vector<std::byte> states;    ///< From StrategyStates::save(), or empty at the start.
  std::vector<PositionHistory> histories = std::vector<PositionHistory>(books.size());  ///< [pair]
};

/// Continues `progress` through the job's rows, and returns the trades that closed in them. Each
/// row's equity is appended to `equity`.
std::vector<Trade> resume(const StrategyModule& strategy, const Job& job,
                          std::span<const double> params, Progress& progress,
                          std::vector<double>* equity = nullptr);

}  // namespace lockstep
