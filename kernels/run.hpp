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
  std::size_t params = 0;  ///< The number of values in each set.
  std::vector<double> values;
  std::size_t empty_sets = 1;  ///< The number of sets, if the strategy has no parameters.

  std::size_t size() const { return params == 0 ? empty_sets : values.size() / params; }
  void add(std::span<const double> set) { values.insert(values.end(), set.begin(), set.end()); }
  std::span<const double> operator[](std::size_t set) const {
    return std::span(values).subspan(set * params, params);
  }
  ParamSets at(std::span<const std::size_t> indexes) const;
};

/// Whether all figures have the same bits. Any two NaNs match, since processors differ in their
/// bits.
bool same_bits(const Summary& one, const Summary& other);

/// Throws BitsDiffer unless the GPU's result for that set is the expected one.
void demand_same_bits(const StrategyModule& strategy, std::span<const double> params,
                      const Summary& got, const Summary& expected);

/// The index of the summary with the highest final equity. The first wins a tie.
std::size_t richest(std::span<const Summary> summaries);

/// Lets the caller follow and stop a run.
struct Supervision {
  /// Is called on the calling thread with the number of sets that are done.
  std::function<void(std::size_t)> on_progress;
  std::stop_token stop;
  /// Picks the set that the caller will treat as the best, so that a GPU's result for it can be
  /// checked on the CPU.
  std::function<std::size_t(std::span<const Summary>)> winner = richest;
};

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("the job was cancelled") {}
};

/// Backtests every set, and returns the summaries in the same order. Throws Cancelled when it is
/// stopped, and a DeviceError when a GPU fails.
std::vector<Summary> run_sets(const Backend& backend, const Job& job, const ParamSets& sets,
                              const Supervision& supervision = {});

struct DailyReturns {
  std::size_t days = 0;
  std::vector<double> values;  ///< [set][day]

  std::span<const double> operator[](std::size_t set) const {
    return std::span(values).subspan(set * days, days);
  }
};

/// Each set's return on each day that has a candle. It always runs on the CPU.
DailyReturns daily_returns(const Backend& backend, const Job& job, const ParamSets& sets,
                           const Supervision& supervision = {});

struct Run {
  Summary summary;
  std::vector<Trade> trades;  ///< In the order in which they closed.
  Departures departures;
};

/// Backtests one set, and keeps its trades. A GPU returns only summaries, so the trades always come
/// from the CPU.
Run run_set(const Backend& backend, const Job& job, std::span<const double> params);

/// One set's equity and traces, from the first row that trades.
struct Curves {
  std::vector<double> equity;  ///< [row]
  std::vector<double> traces;  ///< [row][pair][trace]; undefined where none was given.
};

Curves record(const StrategyModule& strategy, const Job& job, std::span<const double> params,
              bool with_traces);

/// One pair's position over time. Each key is the open time of a candle in which it changed.
using PositionHistory = std::map<Millis, PositionState<double>>;

/// The position at the close of the candle that opened at `time`.
PositionState<double> held_at(const PositionHistory& history, Millis time);
/// Compares bit for bit, so that a member that is undefined in both counts as equal.
bool are_identical(const PositionState<double>& one, const PositionState<double>& other);

/// The state of a backtest between two candles, which can be saved and continued.
struct Progress {
  double cash = 0;
  double equity = 0;
  std::vector<PositionSlot> books;  ///< [pair]. Checkpoints store it under this name.
  std::vector<std::byte> states;    ///< From StrategyStates::save(), or empty at the start.
  std::vector<PositionHistory> histories = std::vector<PositionHistory>(books.size());  ///< [pair]
};

/// Continues `progress` through the job's rows, and returns the trades that closed in them. Each
/// row's equity is appended to `equity`.
std::vector<Trade> resume(const StrategyModule& strategy, const Job& job,
                          std::span<const double> params, Progress& progress,
                          std::vector<double>* equity = nullptr);

}  // namespace lockstep
