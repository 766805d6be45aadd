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
    // Taken now, because a stop may come after the samplers have been asked again.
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

/// Whatever has changed that no hash shows, such as a header or Lockstep itself, shows here.
Leader check_stored_trials(Study& study, Optimiser& optimiser) {
  constexpr std::size_t checked = 16;
  const std::size_t stride = study.count() / checked + 1;
  Leader leader;
  std::vector<Trial> stored;
  study.scan([&](const Trial& trial) {
    leader.consider(trial);
    if (trial.number % stride == 0) stored.push_back(trial);
  });
  if (leader.exists()) stored.push_back(leader.trial);
  std::vector<Trial> again = stored;
  optimiser.evaluate(again);
  const auto same = [](double one, double other) {
    return one == other || (!is_defined(one) && !is_defined(other));
  };
  for (std::size_t index = 0; index < stored.size(); ++index) {
    for (const MetricField& field : metric_fields) {
      const double before = stored[index].metrics.*field.value;
      const double now = again[index].metrics.*field.value;
      if (same(before, now)) continue;
      throw InputError(
          "the strategy's code or Lockstep's rules have changed: trial {} had {} {}, and now has "
          "{}; start a new study, which {} can start from this one",
          stored[index].number, field.name, before, now, "seed_from"_option);
    }
  }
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
    leader = check_stored_trials(study, optimiser);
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
