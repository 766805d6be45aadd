// Runs a strategy on many simulated price paths.
#pragma once

#include <array>
#include <optional>

#include "backtest/run/context.hpp"
#include "base/names.hpp"

namespace lockstep {

/// Users cannot choose PathModel::real, so it has no name.
template <>
inline constexpr std::array enum_names<PathModel>{"bootstrap", "gbm"};

inline constexpr Param paths_range = int_param("paths", 1000, 1, 10'000'000);
inline constexpr Param ruin_range = float_param("ruin", 0.5, 0.001, 1);

struct MonteCarloSettings {
  PathModel model = PathModel::bootstrap;
  std::size_t paths = static_cast<std::size_t>(paths_range.initial);
  std::uint64_t seed = 1;
  /// The bootstrap's mean block length in candles. By default it is estimated.
  std::optional<double> block;
  double ruin = ruin_range.initial;  ///< The drawdown that counts as ruin.
};

/// Owns a Job in which each parameter set trades its own random path, and the data it points to.
class PathJob {
 public:
  PathJob(const StrategyModule& strategy, const Job& real, const MonteCarloSettings& settings);

  Job job(std::size_t first_path = 0) const;
  double block() const { return block_; }

 private:
  Job job_;
  double block_ = undefined;
  std::vector<double> motion_;
};

inline constexpr std::array reported_percentiles{5, 25, 50, 75, 95};

struct MonteCarlo {
  MonteCarlo(const BacktestContext& context, const RowRange& rows, const MonteCarloSettings& given,
             const std::function<void(std::size_t)>& progress = {});

  /// Returns a percentile of the metric, over the paths on which it is defined.
  double percentile_of(double Metrics::* metric, double share) const;
  double share_of_paths(const std::function<bool(const Metrics&)>& counts) const;

  MonteCarloSettings settings;
  Backend backend;
  double block = undefined;
  Metrics real{};
  std::vector<Metrics> paths;
  double seconds = 0;
  std::string digest;
};

/// The data of a fan chart: percentiles of equity through time, over the first few hundred paths.
struct Fan {
  Fan(const BacktestContext& context, const RowRange& range, const MonteCarloSettings& settings);

  std::size_t paths;
  std::vector<std::size_t> rows;
  /// [percentile][index into `rows`]
  std::array<std::vector<double>, reported_percentiles.size()> bands;
  std::vector<double> real;
};

}  // namespace lockstep
