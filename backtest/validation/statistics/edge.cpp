#include "backtest/validation/statistics/edge.hpp"

#include <cmath>

#include <fmt/core.h>

#include "backtest/validation/statistics/statistics.hpp"

namespace lockstep {
namespace {

/// This is 97% and not 95%. For a strategy that trades both sides, the benchmark check nearly
/// repeats the check against zero. At 95%,
/// luck would pass both in one market of twenty, with no margin for the error of the draws.
constexpr double wanted_over_benchmark = 0.97;

Significance significance_of(const ReturnShape& shape, double error_factor, BestScores luck,
                             double least_bar, double wanted, double to_annual) {
  const double bar = std::max(luck.mean(), least_bar);
  if (least_bar > 0) luck.raise_by(bar - luck.mean());
  const double error = error_factor * sharpe_error(shape);
  const double score = shape.sharpe / error;
  // The draws are few, so never ask for less than the normal distribution asks of a single trial.
  const double needed = std::max(luck.percentile_at(wanted), normal_point_under(1 - wanted));
  return {
      .sharpe = to_annual * shape.sharpe,
      .bar = to_annual * bar / std::sqrt(shape.periods - 1),
      .bar_in_errors = bar,
      .needed = to_annual * needed * error,
      .days_needed =
          least_track_record(shape, 0, normal_share_below(std::min(needed * error_factor, 8.0))),
      .confidence = is_defined(score) ? std::min(luck.share_below(score), normal_share_below(score))
                                      : undefined,
      .wanted = wanted};
}

}  // namespace

Edge::Edge(const Market& market, const MarketDays& days, std::span<const double> returns,
           const BestByLuck& own, EarlierSearches others, double least_bar)
    : earlier(std::move(others)) {
  const ExposureFit fit(days);
  benchmark = Benchmark(market, days, fit, returns);
  const ReturnShape plain_shape = ReturnShape::of(returns);
  const ReturnShape active_shape = ReturnShape::of(fit.active_returns(returns));
  const auto weigh = [&](const BestByLuck& luck) {
    plain =
        significance_of(plain_shape, 1, luck.plain, least_bar, wanted_confidence, days.to_annual);
    active = significance_of(active_shape, fit.error_factor(), luck.active, least_bar,
                             wanted_over_benchmark, days.to_annual);
  };
  weigh(own);
  passes_alone_ = plain.passes() && active.passes();
  BestByLuck all = own;
  all.include(earlier.luck);
  weigh(all);
}

void Edge::add_reasons(Verdict& verdict) const {
  verdict.reasons.push_back(
      {"benchmark", active.passes(),
       fmt::format("It returns {:+.2f}%, and holding the market with the same exposure ({:.0f}%) "
                   "{:+.2f}%. The difference has a Sharpe ratio of {:.2f}, which luck stays below "
                   "in {} of draws; it takes {}.",
                   100 * benchmark.strategy.total_return, 100 * benchmark.exposure,
                   100 * benchmark.same_exposure.total_return, active.sharpe,
                   describe_chance(active.confidence), describe_chance(active.wanted))});
  const auto say = [&](bool passed, std::string text) {
    verdict.reasons.push_back({"earlier_searches", passed, std::move(text)});
  };
  if (!earlier.problem.empty()) {
    say(false, "Earlier searches cannot be counted: " + earlier.problem);
  } else if (earlier.searches > 0) {
    const bool decides = passes_alone_ && !(plain.passes() && active.passes());
    say(!decides,
        fmt::format("The luck above includes {} earlier search{} of this strategy on these "
                    "candles, with {:.0f} trials.{}",
                    earlier.searches, earlier.searches > 1 ? "es" : "", earlier.trials,
                    decides ? " It beats luck only if that is left out." : ""));
  }
}

}  // namespace lockstep
