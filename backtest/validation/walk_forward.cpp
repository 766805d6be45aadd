#include "backtest/validation/walk_forward.hpp"

#include "backtest/report/analysis/curves.hpp"
#include "backtest/search/optimiser.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "base/digest.hpp"
#include "base/option_name.hpp"
#include "base/time/time.hpp"

namespace lockstep {
namespace {

/// Turns times into rows, within a range.
struct Ruler {
  const Market& market;
  RowRange rows;

  Millis start() const { return market.time(rows.first); }
  Millis end() const { return market.time(rows.end - 1) + market.timeframe(); }
  RowRange between(Millis from, Millis to) const {
    const std::size_t first = std::clamp(market.row_from(from), rows.first, rows.end);
    return {first, std::clamp(market.row_from(to), first, rows.end)};
  }
  /// In whole days where that is many, and otherwise in candles.
  Millis share(Millis parts) const {
    const Millis length = (end() - start()) / parts;
    const Millis unit = length > 10 * millis_per_day ? std::max(millis_per_day, market.timeframe())
                                                     : market.timeframe();
    return std::max(length / unit, Millis{1}) * unit;
  }
};

std::vector<Split> forward_splits(const Ruler& ruler, const Windowing& windowing, Millis embargo) {
  constexpr Millis most_windows = 10'000;
  const Millis test = windowing.test.value_or(ruler.share(8));
  const Millis train = windowing.train.value_or(3 * test);
  if (std::min(train, test) < ruler.market.timeframe() ||
      (ruler.end() - ruler.start()) / test > most_windows) {
    throw InputError(
        "{} and {} must be a candle long at least (m is minutes), and make at most {} windows",
        "train"_option, "test"_option, most_windows);
  }
  std::vector<Split> splits;
  for (Millis from = ruler.start() + train + embargo; from < ruler.end(); from += test) {
    const Millis train_from =
        windowing.scheme == Scheme::anchored ? ruler.start() : from - embargo - train;
    Split split{{ruler.between(train_from, from - embargo)}, ruler.between(from, from + test)};
    if (split.test.size() == 0) continue;
    // Where a hole leaves nothing to search, or little time is left, the last winner trades on.
    const bool is_stub = 4 * (ruler.end() - from) < test;
    if (!splits.empty() && (is_stub || rows_in(split.train) == 0)) {
      splits.back().test.end = split.test.end;
    } else if (rows_in(split.train) > 0) {
      splits.push_back(std::move(split));
    }
  }
  if (splits.empty()) {
    throw InputError(
        "the candles span {}, which leaves nothing to test after {} of search and {} of embargo; "
        "shorten {} or {}",
        format_duration(ruler.end() - ruler.start()), format_duration(train),
        embargo > 0 ? format_duration(embargo) : "none", "train"_option, "embargo"_option);
  }
  return splits;
}

/// No trade of a search can reach into its test, because each range closes its own.
std::vector<Split> purged_folds(const Ruler& ruler, std::size_t folds, Millis embargo) {
  std::vector<Split> splits;
  for (const Period& fold : split_period({ruler.rows}, folds)) {
    const Ruler test{ruler.market, fold.front()};
    Period train{ruler.between(ruler.start(), test.start() - embargo),
                 ruler.between(test.end() + embargo, ruler.end())};
    std::erase_if(train, [](const RowRange& range) { return range.size() == 0; });
    if (train.empty())
      throw InputError("an embargo of {} leaves nothing to search; shorten it",
                       format_duration(embargo));
    splits.push_back({std::move(train), test.rows});
  }
  return splits;
}

}  // namespace

std::vector<Split> make_splits(const Market& market, const RowRange& rows,
                               const Windowing& windowing) {
  const Ruler ruler{market, rows};
  const Millis embargo = windowing.embargo.value_or(ruler.share(100));
  return windowing.scheme == Scheme::kfold ? purged_folds(ruler, windowing.kfolds, embargo)
                                           : forward_splits(ruler, windowing, embargo);
}

WalkForward::WalkForward(const BacktestContext& context, const StudyPlan& plan,
                         std::span<const Split> splits, std::size_t trials,
                         const std::function<void(double)>& progress,
                         const EarlierSearches& earlier)
    : tested{splits.front().test.first, splits.back().test.end} {
  for (const Split& split : splits) {
    WalkStep step{split};
    Optimiser optimiser(context, plan, split.train);
    optimiser.run(trials, [&](const std::vector<Trial>& batch) {
      for (const Trial& trial : batch) {
        step.winner.consider(trial);
        if (!trial.failure.empty()) ++failures[trial.failure];
      }
      trials_made += batch.size();
      if (progress) {
        progress(static_cast<double>(steps.size() * trials + batch.back().number) /
                 static_cast<double>(splits.size() * trials));
      }
    });
    backend = optimiser.backend();
    steps.push_back(std::move(step));
  }
  stitch(context);
  judge(context, earlier);
}

void WalkForward::stitch(const BacktestContext& context) {
  const StrategyModule& strategy = *context.strategy.module;
  const double cash = context.terms.cash;
  Summary whole{.final_equity = cash};
  std::vector<double> train_sharpes;
  Digest all;
  for (WalkStep& step : steps) {
    const Job job = context.job(step.split.test);
    const Trial& winner = step.winner.trial;
    std::vector<double> own(step.split.test.size(), cash);
    Summary summary{
        .final_equity = cash,
        .days = static_cast<double>(MarketDays(*context.market, step.split.test).size())};
    if (step.winner.exists()) {
      own = record(strategy, job, winner.params, false).equity;
      summary = run_set({.kernel = &strategy.scalar}, job, winner.params).summary;
      if (is_defined(winner.metrics.sharpe)) train_sharpes.push_back(winner.metrics.sharpe);
    }
    const double scale = std::max(whole.final_equity, 0.0) / cash;
    for (const double value : own) equity.push_back(scale * value);
    whole = chained(whole, summary, cash);
    step.tested = derive_metrics(summary, job);
    for (const double value : winner.params) all.add(value);
    add_to(all, step.tested);
  }
  whole.max_drawdown = std::ranges::max(drawdowns(equity, cash));
  metrics = derive_metrics(whole, context.job(tested));
  mean_train_sharpe = mean_of(train_sharpes);
  digest = all.finish();
}

void WalkForward::judge(const BacktestContext& context, const EarlierSearches& earlier) {
  const MarketDays days(*context.market, tested);
  const std::vector<double> returns = days.returns_of(equity, context.terms.cash);
  probability = probabilistic_sharpe(ReturnShape::of(returns), 0);
  LuckMeter meter(days);
  meter.add(returns);
  own_luck = meter.best_of(1);
  // The tests are one trial, for which no draws are needed. But a space that was chosen after
  // earlier searches has seen the tests, so their luck counts.
  edge = Edge(*context.market, days, returns, {}, earlier);
  verdict.check_evidence(metrics.trades, static_cast<double>(returns.size()));
  verdict.reasons.push_back(
      {"out_of_sample", edge.plain.passes() && metrics.total_return > 0,
       fmt::format("The tests return {:+.2f}% with a Sharpe ratio of {:.2f}. Luck stays below that "
                   "in {} of draws; it takes {} and a profit.",
                   100 * metrics.total_return, edge.plain.sharpe,
                   describe_chance(edge.plain.confidence), describe_chance(wanted_confidence))});
  edge.add_reasons(verdict);
}

}  // namespace lockstep
