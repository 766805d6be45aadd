#include "daemon/evaluation/self_evaluation.hpp"

#include <algorithm>

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "daemon/status/describe.hpp"

namespace lockstep {
namespace {

/// Fetches the candles that open in [from, to) as the venue has them now, with no more than one
/// request a pair. After a failure it gives what it has.
Task<PairCandles> refetch(Venue* venue, std::vector<std::string> pairs, Millis timeframe,
                          Millis from, Millis to) {
  constexpr Millis most_refetched = 999;
  const Millis first = std::max(from, to - std::min(to, most_refetched * timeframe));
  PairCandles all;
  try {
    for (int pair = 0; pair < std::ssize(pairs); ++pair) {
      const std::vector<Candle> candles = co_await venue->candles(pair, first, to);
      for (const Candle& candle : candles) all.emplace_back(pairs[pair], candle);
    }
  } catch (const std::runtime_error& error) {
    log_info("recent candles could not be checked for revisions: {}", error.what());
  }
  co_return all;
}

}  // namespace

SelfEvaluation::SelfEvaluation(Dependencies dependencies)
    : daemon_(std::move(dependencies)),
      pruner_(daemon_.loop, daemon_.journal),
      evaluator_(daemon_.loop, daemon_.config,
                 {.prepare = [this] { return prepare(); },
                  .on_result = [this](const WorkerEvaluation& evaluated) { on_result(evaluated); },
                  .on_failure = [this](const std::string& cause) { on_failure(cause); }}) {}

void SelfEvaluation::reconfigure() {
  evaluator_.configure(daemon_.config);
  // The new configuration may keep more, so pruning waits for the next evaluation.
  pruner_.prune_before(0);
}

Task<PairCandles> SelfEvaluation::prepare() {
  const Millis timeframe = daemon_.config.venue.timeframe;
  const Millis end = daemon_.last_bar().value_or(0) + timeframe;
  PairCandles candles =
      co_await refetch(&daemon_.venue, daemon_.config.venue.pairs, timeframe, revisable_from_, end);
  daemon_.flush();
  co_return candles;
}

void SelfEvaluation::on_result(const WorkerEvaluation& evaluated) {
  const EvaluationRecord& record = evaluated.result.record;
  // The guards act first, so that no crash can leave one tripped and its pause undone.
  obey_guards(evaluated.result.summary);
  try {
    daemon_.journal.add_evaluation(record);
  } catch (const DiskFull& error) {
    // A live daemon must go on managing its positions.
    if (daemon_.config.mode != Mode::live) throw;
    on_failure(error.what());
    return;
  }
  revisable_from_ = evaluated.result.revisable_from;
  if (!record.revisions.empty()) {
    daemon_.reporter.note({"revised", describe_revisions(record.revisions)});
    daemon_.on_revised();
  }
  show(evaluated);
  pruner_.prune_before(evaluated.retention_horizon);
}

void SelfEvaluation::on_failure(const std::string& cause) const {
  log_error("the evaluation failed: {}", cause);
  daemon_.reporter.note({"evaluation_failed", cause});
  daemon_.board.update([&](Status& status) { status.evaluation_error = cause; });
}

void SelfEvaluation::obey_guards(const EvaluationSummary& summary) const {
  for (const GuardVerdict& guard : summary.guards) {
    if (!guard.is_new) continue;
    log_warning("{}", guard.text);
    daemon_.reporter.note({"guard", guard.text});
    if (guard.action == GuardAction::pause)
      daemon_.pause(guard.text + "; `lockstep resume` lifts that");
  }
}

void SelfEvaluation::show(const WorkerEvaluation& evaluated) const {
  const EvaluationSummary& summary = evaluated.result.summary;
  const auto result = std::make_shared<const Json>(parse_json(evaluated.result.record.result));
  const auto backend = std::make_shared<const Json>(result->at("backend"));
  const Status before = daemon_.board.copy();
  if (summary.backend_name != before.backend_name) {
    log_warning("evaluation has moved to {}", describe_backend(*backend));
    daemon_.reporter.note({"backend_changed", describe_backend(*backend)});
  }
  for (const std::string& warning : evaluated.warnings) {
    if (std::ranges::count(before.evaluation_warnings, warning) > 0) continue;
    log_warning("{}", warning);
    daemon_.reporter.note({"evaluation_failed", warning});
  }
  const auto shown = std::make_shared<const ShownEvaluation>(ShownEvaluation{summary, result});
  daemon_.board.update([&](Status& status) {
    status.evaluation = shown;
    status.evaluation_warnings = evaluated.warnings;
    status.evaluation_error.clear();
    status.backend = backend;
    status.backend_name = summary.backend_name;
  });
  daemon_.reporter.announce(describe_evaluation(*result, daemon_.config.terms.cash));
}

}  // namespace lockstep
