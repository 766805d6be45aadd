#include "backtest/validation/assessment.hpp"

#include <cmath>

#include "backtest/run/grid.hpp"
#include "backtest/validation/sampling.hpp"
#include "backtest/validation/statistics/statistics.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_plotted = 1000;

/// A set that does not trade has earned nothing.
double or_zero(double sharpe) { return is_defined(sharpe) ? sharpe : 0; }

Neighbours try_neighbours(const BacktestContext& context, const StudyPlan& plan,
                          const Trial& winner, const RowRange& searched) {
  std::vector<std::size_t> varied;
  for (const Dimension& dimension : plan.space.dimensions()) varied.push_back(dimension.index());
  const ParamSets around = neighbourhood({context.strategy.module, winner.params}, varied);
  ParamSets sets{.params = around.params};
  for (std::size_t set = 1; set < around.size(); ++set) {
    if (plan.allows(around[set])) sets.add(around[set]);
  }
  if (sets.size() == 0) return {};
  std::vector<double> sharpes;
  double profitable = 0;
  for (const Metrics& metrics : context.evaluate(sets, {searched})) {
    sharpes.push_back(or_zero(metrics.sharpe));
    profitable += metrics.total_return > 0 ? 1 : 0;
  }
  return {sets.size(), percentile(sharpes, 0.5), percentile(sharpes, 0),
          profitable / static_cast<double>(sets.size())};
}

}  // namespace

Assessment::Assessment(const BacktestContext& context, const StudyPlan& plan, const Survey& survey,
                       const RowRange& searched, const RowRange& holdout,
                       const EarlierSearches& earlier) {
  const Trial& winner = survey.leader.trial;
  std::vector<Trial> sample;
  std::size_t drawn = std::min(survey.trials, Survey::largest_sample);
  // An adaptive search's trials crowd round its winner, and were chosen for what they did on all
  // the data. They misrepresent the space, so sets that are spread over it are sampled instead.
  if (plan.needs_feedback() || !plan.settings.first_sets.empty())
    sample = spread_sample(context, plan, drawn, searched);
  std::size_t traded = sample.size();
  if (sample.size() < 2) {
    sample = survey.sample;
    drawn = survey.trials;
    traded = survey.traded;
  }

  const double own_trials = plan.distinct_of(survey.trials);
  const MarketDays days(*context.market, searched);
  weigh_sample(context, sample, days,
               own_trials * static_cast<double>(traded) / static_cast<double>(drawn));
  // Take the larger count, since the study that seeded this one may or may not be in the record.
  trials = own_trials + std::max(earlier.trials, static_cast<double>(plan.settings.earlier_trials));
  edge = Edge(*context.market, days, context.daily(one_set(winner.params), searched)[0], own_luck,
              earlier, plan.settings.earlier_luck);
  independent = independent_trials(edge.plain.bar_in_errors, trials);
  neighbours = try_neighbours(context, plan, winner, searched);
  searches.resize(survey.searches.size());
  if (holdout.size() > 0)
    try_holdout(context, std::span(sample).first(std::min(sample.size(), most_plotted)), survey,
                holdout);
  judge(winner);
}

void Assessment::weigh_sample(const BacktestContext& context, std::span<const Trial> sample,
                              const MarketDays& days, double traded) {
  constexpr std::size_t sets_at_once = 1024;
  days_ = static_cast<double>(days.size());
  const double to_annual = days.to_annual;
  ReturnBlocks blocks(days.size(), days.size() < 160 ? 6 : 16);
  MeanCorrelation correlations;
  LuckMeter meter(days);
  for (std::size_t first = 0; first < sample.size(); first += sets_at_once) {
    const ParamSets sets =
        sets_of(sample.subspan(first, std::min(sets_at_once, sample.size() - first)));
    const DailyReturns daily = context.daily(sets, days.rows);
    if (first == 0) meter.add(daily);
    for (std::size_t set = 0; set < sets.size(); ++set) {
      blocks.add_trial(daily[set]);
      correlations.add(daily[set]);
    }
  }
  sample_size = sample.size();
  correlation = std::clamp(correlations.value(), 0.0, 1.0);
  own_luck = meter.best_of(traded);
  if (days_ >= fewest_observations && sample.size() > 1) {
    overfitting = blocks.overfitting();
    const std::vector<double> earlier = blocks.sharpes(blocks.earlier_half());
    const std::vector<double> later = blocks.sharpes(blocks.other_half(blocks.earlier_half()));
    for (std::size_t set = 0; set < std::min(sample.size(), most_plotted); ++set) {
      sharpes_in.push_back(to_annual * earlier[set]);
      sharpes_out.push_back(to_annual * later[set]);
    }
  }
}

void Assessment::try_holdout(const BacktestContext& context, std::span<const Trial> sample,
                             const Survey& survey, const RowRange& holdout) {
  held_out = context.evaluate(survey.leader.trial.params, {holdout});
  holdout_confidence = probabilistic_sharpe(
      ReturnShape::of(context.daily(one_set(survey.leader.trial.params), holdout)[0]), 0);
  sharpes_in.clear();
  sharpes_out.clear();
  for (const Trial& trial : sample) sharpes_in.push_back(or_zero(trial.metrics.sharpe));
  for (const Metrics& metrics : context.evaluate(sets_of(sample), {holdout}))
    sharpes_out.push_back(or_zero(metrics.sharpe));
  for (std::size_t search = 0; search < searches.size(); ++search) {
    const Leader& leader = survey.searches[search].leader;
    if (!leader.exists()) continue;
    const Metrics metrics = context.evaluate(leader.trial.params, {holdout});
    const auto beaten = std::ranges::count_if(
        sharpes_out, [&](double other) { return other < or_zero(metrics.sharpe); });
    searches[search] = {metrics, static_cast<double>(beaten) / static_cast<double>(sample.size())};
  }
}

void Assessment::judge(const Trial& winner) {
  const double sharpe = or_zero(winner.metrics.sharpe);
  verdict.check_evidence(winner.metrics.trades, days_);
  verdict.reasons.push_back(
      {"deflated_sharpe", edge.plain.passes(),
       fmt::format("Its Sharpe ratio is {:.2f}, and luck would give the best of {} trials ({:.0f} "
                   "independent) {:.2f} on average. Luck stays below it in {} of draws; it takes "
                   "{}.",
                   sharpe, trials, independent, edge.plain.bar,
                   describe_chance(edge.plain.confidence), describe_chance(wanted_confidence))});
  edge.add_reasons(verdict);
  if (overfitting) {
    // Among sets that share a real edge the best is arbitrary, so overfitting without loss passes.
    const bool passed = overfitting->probability < 0.5 || overfitting->loss_probability < 0.5;
    verdict.reasons.push_back(
        {"overfitting", passed,
         fmt::format("The probability of overfitting is {}, and the best set on half of the days "
                     "loses on the other half in {} of splits; either must be under 50%.",
                     describe_chance(overfitting->probability),
                     describe_chance(overfitting->loss_probability))});
  }
  if (neighbours.sets > 0) {
    const bool passed = neighbours.median_sharpe > std::max(0.0, sharpe / 2);
    verdict.reasons.push_back(
        {"neighbours", passed,
         fmt::format("Its {} neighbours have a median Sharpe ratio of "
                     "{:.2f}, and {} of them make a profit{}.",
                     neighbours.sets, neighbours.median_sharpe,
                     std::round(neighbours.profitable * static_cast<double>(neighbours.sets)),
                     passed ? "" : "; it takes half of its own")});
  }
  if (held_out) judge_holdout(*held_out);
}

void Assessment::judge_holdout(const Metrics& metrics) {
  bool passed = metrics.total_return > 0;
  std::string text = fmt::format(
      "On the hold-out it returns {:+.2f}% in {} trades, with a Sharpe ratio of {:.2f}.",
      100 * metrics.total_return, metrics.trades, or_zero(metrics.sharpe));
  if (const double looks = edge.earlier.holdout_looks; looks > 0) {
    // Luck passes one look half of the time. The bar rises so that several looks do no better.
    const double wanted = std::pow(0.5, 1 / (1 + looks));
    passed = passed && holdout_confidence >= wanted;
    text += fmt::format(
        " Earlier looks at these candles count as {:.1f}, so it takes a profit and a chance of {} "
        "that its true Sharpe ratio is above 0; that chance is {}.",
        looks, describe_chance(wanted), describe_chance(holdout_confidence));
  }
  verdict.reasons.push_back({"holdout", passed, std::move(text)});
}

}  // namespace lockstep
