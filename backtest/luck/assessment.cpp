#include "backtest/luck/assessment.hpp"

#include <cmath>

#include "backtest/grid.hpp"
#include "backtest/luck/statistics.hpp"
#include "backtest/search/optimiser.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_plotted = 1000;

/// A set that does not trade has earned nothing.
double or_zero(double sharpe) { return is_defined(sharpe) ? sharpe : 0; }

ParamSets sets_of(std::span<const Trial> trials) {
  ParamSets sets{.params = trials.front().params.size()};
  for (const Trial& trial : trials) sets.add(trial.params);
  return sets;
}

/// An adaptive search's trials crowd round its winner, and were chosen for what they did on all the
/// data. So they cannot show what there was to choose from, and sets spread over the space stand
/// in.
std::vector<Trial> spread_sample(const Testbed& testbed, const StudyPlan& plan, std::size_t count,
                                 const RowRange& searched) {
  const SearchSettings& settings = plan.settings;
  const StudyPlan spread({.space = settings.space,
                          .searches = {"sobol:trades"},
                          .constraints = settings.constraints,
                          .seed = settings.seed},
                         testbed.strategy);
  std::vector<Trial> sample;
  Optimiser(testbed, spread, {searched}).run(count, [&](std::vector<Trial> trials) {
    for (Trial& trial : trials) {
      if (trial.metrics.trades > 0) sample.push_back(std::move(trial));
    }
  });
  return sample;
}

Neighbours try_neighbours(const Testbed& testbed, const StudyPlan& plan, const Trial& winner,
                          const RowRange& searched) {
  std::vector<std::size_t> varied;
  for (const Dimension& dimension : plan.space.dimensions()) varied.push_back(dimension.index());
  const ParamSets around = neighbourhood({testbed.strategy.module, winner.params}, varied);
  ParamSets sets{.params = around.params};
  for (std::size_t set = 1; set < around.size(); ++set) {
    if (plan.allows(around[set])) sets.add(around[set]);
  }
  if (sets.size() == 0) return {};
  std::vector<double> sharpes;
  double profitable = 0;
  for (const Metrics& metrics : testbed.evaluate(sets, {searched})) {
    sharpes.push_back(or_zero(metrics.sharpe));
    profitable += metrics.total_return > 0 ? 1 : 0;
  }
  return {sets.size(), percentile(sharpes, 0.5), percentile(sharpes, 0),
          profitable / static_cast<double>(sets.size())};
}

}  // namespace

Assessment::Assessment(const Testbed& testbed, const StudyPlan& plan, const Survey& survey,
                       const RowRange& searched, const RowRange& holdout) {
  const Trial& winner = survey.leader.trial;
  const bool is_crowded = plan.needs_feedback() || !plan.settings.first_sets.empty();
  std::vector<Trial> sample;
  if (is_crowded)
    sample =
        spread_sample(testbed, plan, std::min(survey.trials, Survey::largest_sample), searched);
  if (sample.size() < 2) sample = survey.sample;

  // A set that is tried again is no new chance.
  deflation.trials = std::min(static_cast<double>(survey.trials), plan.distinct_sets()) +
                     static_cast<double>(plan.settings.earlier_trials);
  weigh_sample(testbed, sample, winner, searched, plan.settings.earlier_luck);
  neighbours = try_neighbours(testbed, plan, winner, searched);
  searches.resize(survey.searches.size());
  if (holdout.size() > 0)
    try_holdout(testbed, std::span(sample).first(std::min(sample.size(), most_plotted)), survey,
                holdout);
  judge(winner);
}

void Assessment::weigh_sample(const Testbed& testbed, std::span<const Trial> sample,
                              const Trial& winner, const RowRange& searched, double earlier_luck) {
  constexpr std::size_t sets_at_once = 1024;
  const DailyReturns own = testbed.daily(one_set(winner.params), searched);
  days_ = static_cast<double>(own.days);
  const double to_annual = std::sqrt(Extent::of(testbed.job(searched)).days_a_year(days_));
  ReturnBlocks blocks(own.days, own.days < 160 ? 6 : 16);
  MeanCorrelation correlation;
  for (std::size_t first = 0; first < sample.size(); first += sets_at_once) {
    const ParamSets sets =
        sets_of(sample.subspan(first, std::min(sets_at_once, sample.size() - first)));
    const DailyReturns daily = testbed.daily(sets, searched);
    for (std::size_t set = 0; set < sets.size(); ++set) {
      blocks.add_trial(daily[set]);
      correlation.add(daily[set]);
    }
  }
  sample_size = sample.size();
  if (days_ >= fewest_observations && sample.size() > 1) {
    overfitting = blocks.overfitting();
    const std::vector<double> earlier = blocks.sharpes(blocks.earlier_half());
    const std::vector<double> later = blocks.sharpes(blocks.other_half(blocks.earlier_half()));
    for (std::size_t set = 0; set < std::min(sample.size(), most_plotted); ++set) {
      sharpes_in.push_back(to_annual * earlier[set]);
      sharpes_out.push_back(to_annual * later[set]);
    }
  }

  // Chance alone gives a variance of 1 / (T - 1) at most. Any more comes of real differences, such
  // as costs, which would raise the bar the higher, the clearer the edge.
  std::vector<double> sharpes;
  for (const Trial& trial : sample) sharpes.push_back(or_zero(trial.metrics.sharpe) / to_annual);
  const double variance = std::fmin(variance_of(sharpes), 1 / (days_ - 1));
  deflation.correlation = std::clamp(correlation.value(), 0.0, 1.0);
  deflation.independent_trials =
      deflation.correlation + (1 - deflation.correlation) * deflation.trials;
  // A search that refines an earlier winner looks narrow, but that winner was picked from many.
  const double error = 1 / std::sqrt(days_ - 1);
  const double bar =
      std::fmax(expected_best_sharpe(deflation.independent_trials, variance), earlier_luck * error);
  deflation.bar_in_errors = bar / error;
  const ReturnShape shape = ReturnShape::of(own[0]);
  deflation.bar = to_annual * bar;
  deflation.probability = probabilistic_sharpe(shape, bar);
  deflation.days_needed = least_track_record(shape, bar, wanted_confidence);
}

void Assessment::try_holdout(const Testbed& testbed, std::span<const Trial> sample,
                             const Survey& survey, const RowRange& holdout) {
  held_out = testbed.evaluate(survey.leader.trial.params, {holdout});
  sharpes_in.clear();
  sharpes_out.clear();
  for (const Trial& trial : sample) sharpes_in.push_back(or_zero(trial.metrics.sharpe));
  for (const Metrics& metrics : testbed.evaluate(sets_of(sample), {holdout}))
    sharpes_out.push_back(or_zero(metrics.sharpe));
  for (std::size_t search = 0; search < searches.size(); ++search) {
    const Leader& leader = survey.searches[search].leader;
    if (!leader.exists()) continue;
    const Metrics metrics = testbed.evaluate(leader.trial.params, {holdout});
    const auto beaten = std::ranges::count_if(
        sharpes_out, [&](double other) { return other < or_zero(metrics.sharpe); });
    searches[search] = {metrics, static_cast<double>(beaten) / static_cast<double>(sample.size())};
  }
}

void Assessment::judge(const Trial& winner) {
  const double sharpe = or_zero(winner.metrics.sharpe);
  verdict.check_evidence(winner.metrics.trades, days_);
  verdict.reasons.push_back(
      {"deflated_sharpe", deflation.probability >= wanted_confidence,
       fmt::format(
           "Its Sharpe ratio is {:.2f}, and luck would give the best of {} trials ({:.0f} "
           "independent) {:.2f}. The chance that it is truly above that is {}; it takes {}.",
           sharpe, deflation.trials, deflation.independent_trials, deflation.bar,
           describe_chance(deflation.probability), describe_chance(wanted_confidence))});
  if (overfitting) {
    // Where nearly every choice wins, it does no harm that the choice is arbitrary.
    const bool passed =
        overfitting->probability < 0.5 || overfitting->loss_probability <= 1 - wanted_confidence;
    verdict.reasons.push_back(
        {"overfitting", passed,
         fmt::format("The probability of overfitting is {}, and the best set on half of the days "
                     "loses on the other half in {} of splits; it takes under 50% of the first, or "
                     "at most 5% of the second.",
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
  if (held_out) {
    verdict.reasons.push_back(
        {"holdout", held_out->total_return > 0,
         fmt::format(
             "On the hold-out it returns {:+.2f}% in {} trades, with a Sharpe ratio of {:.2f}.",
             100 * held_out->total_return, held_out->trades, or_zero(held_out->sharpe))});
  }
}

}  // namespace lockstep
