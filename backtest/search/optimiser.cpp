#include "backtest/search/optimiser.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/time/stopwatch.hpp"

namespace lockstep {
namespace {

// Batches are bounded, because a crash can lose one, and each must fit in memory.
constexpr double seconds_a_batch = 0.5;
constexpr std::size_t largest_batch = 131'072;

/// The rounds of the next batch, after one that took `seconds`. Sets share their series and find
/// their neighbours only within a batch, so a small one grows fast.
std::size_t grown(std::size_t rounds, std::size_t round_size, double seconds) {
  constexpr std::size_t enough_to_share = 4096;
  const std::size_t most_growth = std::max<std::size_t>(2, enough_to_share / (rounds * round_size));
  const double in_time =
      std::clamp(seconds_a_batch / seconds, 1.0, static_cast<double>(most_growth));
  const std::size_t wanted = rounds * static_cast<std::size_t>(in_time);
  return wanted * round_size <= largest_batch ? wanted : rounds;
}

}  // namespace

Optimiser::Optimiser(const BacktestContext& context, const StudyPlan& plan, Period period,
                     RemoteEvaluator remote)
    : context_(&context),
      plan_(&plan),
      period_(std::move(period)),
      remote_(std::move(remote)),
      asked_(plan.searches.size()),
      backend_{.kernel = &context.strategy.module->scalar} {
  if (plan.needs_folds()) folds_ = split_period(period_, plan.settings.folds);
  for (std::size_t number = 0; number < plan.searches.size(); ++number)
    searches_.emplace_back(plan, number);
}

void Optimiser::run(std::size_t total, const std::function<void(std::vector<Trial>)>& take) {
  const std::size_t round_size = plan_->round_size();
  const bool needs_feedback = plan_->needs_feedback();
  const std::size_t left = total - std::min(total, trials_);
  if (!remote_)
    backend_ = context_->backend_for(needs_feedback ? round_size : std::max(left, round_size),
                                     rows_in(period_));

  for (std::size_t rounds = needs_feedback ? 1 : least_rounds(); trials_ < total;) {
    const std::size_t room = total - trials_;
    const Json before = room < round_size ? checkpoint() : Json();
    const Stopwatch batch;
    std::vector<Trial> trials = plan_->settings.proposer != nullptr
                                    ? ask_outside(std::min(room, round_size))
                                    : ask(std::clamp<std::size_t>(room / round_size, 1, rounds));
    sampling_seconds_ += batch.seconds();
    if (trials.empty()) return;
    const bool is_cut_short = trials.size() > room;
    trials.resize(std::min(trials.size(), room));
    evaluate(trials);
    if (is_cut_short) {
      restore(before);
      take(std::move(trials));
      return;
    }

    trials_ += trials.size();
    if (needs_feedback) {
      const Stopwatch telling;
      tell(trials);
      sampling_seconds_ += telling.seconds();
    } else {
      rounds = grown(rounds, round_size, batch.seconds());
    }
    take(std::move(trials));
  }
}

/// Returns enough rounds to keep the back end busy, however long a set takes.
std::size_t Optimiser::least_rounds() const {
  constexpr std::size_t remote_batch = 16'384;
  if (remote_) return std::max<std::size_t>(1, remote_batch / plan_->round_size());
  const std::size_t sets =
      backend_.gpu ? largest_batch : std::size_t{4} * backend_.threads * backend_.kernel->lanes;
  return std::max<std::size_t>(1, sets / plan_->round_size());
}

/// Interleaves the searches' trials, so that each gets its share of a round that is cut short.
std::vector<Trial> Optimiser::ask(std::size_t rounds) {
  std::vector<Trial> trials;
  trials.reserve(rounds * plan_->round_size());
  for (std::size_t round = 0; round < rounds; ++round) {
    std::ranges::transform(searches_, asked_.begin(), &Search::ask);
    for (std::size_t place = 0; place < plan_->settings.population; ++place) {
      for (std::size_t search = 0; search < searches_.size(); ++search) {
        if (place >= asked_[search].size()) continue;
        trials.push_back(
            {trials_ + trials.size() + 1, search, plan_->space.params_at(asked_[search][place])});
      }
    }
  }
  return trials;
}

std::vector<Trial> Optimiser::ask_outside(std::size_t count) const {
  if (context_->stop.stop_requested()) throw Cancelled();
  const std::vector<Dimension>& dimensions = plan_->space.dimensions();
  std::vector<Trial> trials;
  for (const std::vector<double>& values : plan_->settings.proposer->ask(count)) {
    if (trials.size() == count)
      throw InputError("the optimiser was asked for {} sets, and gave more", count);
    std::vector<double> params = context_->strategy.params;
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
      check_param(dimensions[axis].param(), values.at(axis));
      params[dimensions[axis].index()] = values[axis];
    }
    trials.push_back({trials_ + trials.size() + 1, 0, std::move(params)});
  }
  return trials;
}

std::vector<Metrics> Optimiser::measure(const ParamSets& sets, const Period& period) {
  return remote_ ? remote_(*context_, backend_, sets, period)
                 : context_->evaluate(backend_, sets, period);
}

void Optimiser::evaluate(std::span<Trial> trials) {
  const ParamSets sets = sets_of(trials);
  const std::vector<Metrics> whole = measure(sets, period_);
  std::vector<Metrics> by_fold(trials.size() * folds_.size());
  for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
    const std::vector<Metrics> metrics = measure(sets, folds_[fold]);
    for (std::size_t set = 0; set < trials.size(); ++set)
      by_fold[set * folds_.size() + fold] = metrics[set];
  }
  for (std::size_t set = 0; set < trials.size(); ++set) {
    Trial& trial = trials[set];
    trial.metrics = whole[set];
    trial.scores.clear();
    for (const Objective& objective : plan_->objectives) {
      trial.scores.push_back(
          objective.score(trial.params, trial.metrics,
                          std::span(by_fold).subspan(set * folds_.size(), folds_.size())));
    }
    trial.failure = failure_of(trial);
  }
}

std::string Optimiser::failure_of(const Trial& trial) const {
  if (trial.metrics.is_ruined()) return "it ruined the account";
  if (trial.metrics.trades == 0) return "it made no trade";
  for (const Formula& constraint : plan_->constraints) {
    if (!constraint.holds(trial.params, trial.metrics)) return "it breaks " + constraint.text();
  }
  for (const std::size_t objective : plan_->searches[trial.search].objectives) {
    if (!is_defined(trial.scores[objective])) {
      const Objective& own = plan_->objectives[objective];
      return own.name() + (own.needs_folds() ? " is undefined in a fold, as in one with no trade"
                                             : " is undefined");
    }
  }
  return {};
}

void Optimiser::tell(std::span<const Trial> round) {
  if (plan_->settings.proposer != nullptr) {
    plan_->settings.proposer->tell(round);
    return;
  }
  std::vector<std::vector<Scored>> told(searches_.size());
  for (const Trial& trial : round) {
    std::vector<Scored>& own = told[trial.search];
    Scored scored{std::move(asked_[trial.search][own.size()])};
    for (const std::size_t objective : plan_->searches[trial.search].objectives) {
      scored.scores.push_back(trial.failure.empty()
                                  ? std::max(trial.scores[objective], Scored::failed)
                                  : Scored::failed);
    }
    own.push_back(std::move(scored));
  }
  for (std::size_t search = 0; search < searches_.size(); ++search)
    searches_[search].tell(told[search]);
}

Json Optimiser::checkpoint() const {
  Json searches = Json::array();
  for (const Search& search : searches_) searches.push_back(search.save());
  return {{"trials", trials_}, {"searches", std::move(searches)}};
}

void Optimiser::restore(const Json& checkpoint) {
  trials_ = checkpoint.at("trials");
  for (std::size_t search = 0; search < searches_.size(); ++search) {
    searches_[search].load(checkpoint.at("searches").at(search));
  }
}

}  // namespace lockstep
