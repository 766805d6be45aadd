#include "backtest/search/study/study_run.hpp"

#include <algorithm>
#include <future>

#include "base/json.hpp"
#include "base/option_name.hpp"
#include "base/time/stopwatch.hpp"

namespace lockstep {
namespace {

/// Gathers small batches, and stores them while the next are computed.
class StudyWriter {
 public:
  StudyWriter(Study& study, const Optimiser& optimiser) : study_(&study), optimiser_(&optimiser) {}

  void add(std::vector<Trial> trials) {
    constexpr double seconds_between_saves = 0.2;
    std::ranges::move(trials, std::back_inserter(waiting_));
    // Take the checkpoint now, because a stop may come after the samplers have been asked again.
    checkpoint_ = optimiser_->checkpoint();
    if (since_saved_.seconds() >= seconds_between_saves) save();
  }

  /// Returns the seconds that storing has taken.
  double finish() {
    save();
    saving_.get();
    return seconds_;
  }

 private:
  void save() {
    if (saving_.valid()) saving_.get();
    saving_ = std::async(std::launch::async, [this, trials = std::exchange(waiting_, {}),
                                              checkpoint = std::exchange(checkpoint_, {})] {
      const Stopwatch storing;
      if (!trials.empty()) study_->add(trials, checkpoint);
      seconds_ += storing.seconds();
    });
    since_saved_ = {};
  }

  Study* study_;
  const Optimiser* optimiser_;
  std::vector<Trial> waiting_;
  Json checkpoint_;
  Stopwatch since_saved_;
  double seconds_ = 0;
  std::future<void> saving_;
};

[[noreturn]] void refuse_changed_trial(const Trial& stored, std::string_view change) {
  throw InputError(
      "the strategy's code or Lockstep's rules have changed: trial {} {}; start a new study, which "
      "{} can start from this one",
      stored.number, change, "seed_from"_option);
}

/// Backtests stored trials again, and throws if any comes out otherwise.
void confirm_trials(const std::vector<Trial>& stored, Optimiser& optimiser) {
  if (stored.empty()) return;
  std::vector<Trial> again = stored;
  optimiser.evaluate(again);
  const auto same = [](double one, double other) {
    return one == other || (!is_defined(one) && !is_defined(other));
  };
  for (std::size_t index = 0; index < stored.size(); ++index) {
    const Trial& before = stored[index];
    const Trial& now = again[index];
    for (const MetricField& field : metric_fields) {
      const double old_value = before.metrics.*field.value;
      const double new_value = now.metrics.*field.value;
      if (same(old_value, new_value)) continue;
      refuse_changed_trial(
          before, fmt::format("had {} {}, and now has {}", field.name, old_value, new_value));
    }
    if (before.failure.empty() != now.failure.empty() ||
        !std::ranges::equal(before.scores, now.scores, same)) {
      refuse_changed_trial(before, "is now ranked otherwise");
    }
  }
}

bool was_begun_by_other_code(Study& study, const StrategyModule& strategy) {
  const Json manifest = study.note("experiment").at("manifest");
  return manifest.at("lockstep") != LOCKSTEP_VERSION ||
         manifest.at("strategy").at("code_id").get<std::string>() != strategy.code_id;
}

/// Keeps one study from mixing trials that were made under different rules, and returns the best
/// stored trial. After an upgrade or an edit every trial is run again, since a changed rule may
/// touch only one of them. Otherwise a few are, for changes that no hash shows.
Leader check_stored_trials(Study& study, Optimiser& optimiser, const StrategyModule& strategy) {
  constexpr std::size_t spot_checks = 16;
  constexpr std::size_t batch_size = 16'384;
  const std::size_t stride =
      was_begun_by_other_code(study, strategy) ? 1 : study.count() / spot_checks + 1;
  Leader leader;
  std::vector<Trial> batch;
  study.scan([&](const Trial& trial) {
    leader.consider(trial);
    if (trial.number % stride == 0) batch.push_back(trial);
    if (batch.size() == batch_size) confirm_trials(std::exchange(batch, {}), optimiser);
  });
  if (leader.exists()) batch.push_back(leader.trial);
  confirm_trials(batch, optimiser);
  return leader;
}

}  // namespace

StudyRun run_study(Study& study, const BacktestContext& context, const StudyPlan& plan,
                   const RowRange& rows, std::size_t total, const StudyProgress& progress,
                   const RemoteEvaluator& remote) {
  Optimiser optimiser(context, plan, {rows}, remote);
  const std::size_t stored = study.count();
  Leader leader;
  if (stored > 0) {
    optimiser.restore(study.note("checkpoint"));
    leader = check_stored_trials(study, optimiser, *context.strategy.module);
  }

  if (plan.settings.proposer != nullptr) plan.settings.proposer->start(plan, study);

  StudyRun run;
  StudyWriter writer(study, optimiser);
  const Stopwatch whole;
  double tenth_began = 0;
  double batch_began = 0;
  const auto take = [&](std::vector<Trial> trials) {
    for (const Trial& trial : trials) leader.consider(trial);
    const auto before = static_cast<double>(run.new_trials);
    run.new_trials = std::max(trials.back().number, stored) - stored;
    writer.add(std::move(trials));

    const double now = whole.seconds();
    const auto made = static_cast<double>(run.new_trials);
    while (total > stored &&
           run.new_trials * 10 >= (run.seconds_by_tenth.size() + 1) * (total - stored)) {
      const double mark =
          static_cast<double>((run.seconds_by_tenth.size() + 1) * (total - stored)) / 10;
      const double ended = Interval{batch_began, now}.at((mark - before) / (made - before));
      run.seconds_by_tenth.push_back(ended - std::exchange(tenth_began, ended));
    }
    batch_began = now;
    if (progress) progress(run.new_trials, leader);
  };
  try {
    optimiser.run(total, take);
  } catch (...) {
    writer.finish();
    throw;
  }
  run.storage_seconds = writer.finish();
  run.seconds = whole.seconds();
  run.sampling_seconds = optimiser.sampling_seconds();
  run.backend = optimiser.backend();
  return run;
}

}  // namespace lockstep
