// Holding the market with a strategy's own exposure. The method is in docs/overfitting.md.
#pragma once

#include "backtest/validation/statistics/market_days.hpp"

namespace lockstep {

/// Fits daily returns to those of the pairs, by least squares. The slopes are the constant shares
/// of equity that follow a strategy most closely, whatever its sides, sizes and leverage.
class ExposureFit {
 public:
  explicit ExposureFit(const MarketDays& days);

  /// [pair]. Negative for a net short.
  std::vector<double> exposures(std::span<const double> returns) const;
  /// What is left of `returns` after those of holding its exposures.
  std::vector<double> active_returns(std::span<const double> returns) const;
  /// How much the fit widens the standard error of the mean of active returns.
  double error_factor() const;

 private:
  /// A portfolio whose returns are uncorrelated with the others', and whose squared deviations add
  /// up to 1.
  struct Factor {
    std::vector<double> weights;  ///< [pair]
    std::vector<double> returns;
    double mean = 0;

    double slope_of(std::span<const double> other) const;
  };

  void add_factor(Factor factor);

  std::size_t days_;
  std::size_t pairs_;
  std::vector<Factor> factors_;
};

struct Benchmark {
  struct Outcome {
    std::vector<double> growth;  ///< [day], from 1.
    double total_return = undefined;
    double max_drawdown = undefined;  ///< At the days' ends.
    double sharpe = undefined;
  };

  Benchmark() = default;
  /// `returns` are the strategy's on those days, and `fit` is made of the same days.
  Benchmark(const Market& market, const MarketDays& days, const ExposureFit& fit,
            std::span<const double> returns);

  std::vector<Millis> times;      ///< [day]: the open of its last candle.
  std::vector<double> exposures;  ///< [pair]
  double exposure = 0;            ///< Their sum.
  Outcome strategy;
  Outcome same_exposure;  ///< Rebalanced each day, at no cost.
  Outcome buy_and_hold;
};

}  // namespace lockstep
