#include "daemon/evaluation/evaluation_task.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "daemon/evaluation/evaluate.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/runtime/retention.hpp"
#include "daemon/workers/packed_types.hpp"
#include "daemon/workers/tracing.hpp"
#include "daemon/workers/worker.hpp"

namespace lockstep {
namespace {

/// The settings of the next try, from which the parts that failed have been taken out.
struct Attempt {
  EvaluationConfig config;
  Policy policy;
  SkippedParts skipped;

  /// Leaves out the part that failed, and returns what that loses, which is an empty text if it
  /// loses nothing. Returns no value when the part cannot be left out.
  std::optional<std::string> avoid(const FaultSite& site) {
    if (site.phase == EvaluationPhase::neighbours && !std::exchange(skipped.neighbours, true))
      return "the neighbouring parameters are not ranked";
    if (site.phase == EvaluationPhase::band &&
        std::exchange(config.guards.drawdown, GuardAction::off) != GuardAction::off)
      return "the drawdown guard has no Monte Carlo paths, and is off";
    if (site.phase == EvaluationPhase::retention &&
        std::exchange(policy.mode, AdaptMode::off) != AdaptMode::off)
      return "no candles are kept for a search";
    const std::pair failed(site.code_id, site.params.value_or(""));
    if (site.phase != EvaluationPhase::backtests || !site.params ||
        std::ranges::count(skipped.failed_strategies, failed) > 0)
      return std::nullopt;
    skipped.failed_strategies.push_back(failed);
    return "";
  }
};

}  // namespace

WorkerEvaluation evaluate_in_worker(const Config& config, const PairCandles& refetched,
                                    const std::stop_token& stop) {
  Attempt attempt{config.evaluation, config.policy};
  const auto ask = [&](Worker& worker, const Compute& compute) {
    EvaluationConfig evaluation = attempt.config;
    evaluation.compute = compute;
    return worker.ask(WorkerTask::evaluate, config.state.string(), evaluation, attempt.policy,
                      config.strategy.params, config.keep, config.field, refetched,
                      attempt.skipped);
  };
  WorkerEvaluation evaluated;
  std::string earlier_fault;
  for (;;) {
    try {
      Unpacker reply = sweep_in_worker(*config.strategy.module, attempt.config.compute, stop, ask);
      evaluated.result = reply.take<EvaluationResult>();
      evaluated.retention_horizon = reply.take<Millis>();
      break;
    } catch (const WorkerFault& fault) {
      const std::optional<std::string> loss = attempt.avoid(fault.site);
      if (!loss) throw;
      if (loss->empty()) {
        earlier_fault = fault.what();
      } else {
        evaluated.warnings.push_back(fmt::format("{}, because {}", *loss, fault.what()));
      }
    }
  }
  if (!earlier_fault.empty())
    log_info("the present strategy stands in for an earlier one: {}", earlier_fault);
  return evaluated;
}

std::string serve_evaluation(const StrategyModule& strategy, Unpacker& request) {
  Config config;
  config.state = request.take<std::string>();
  config.evaluation = request.take<EvaluationConfig>();
  config.policy = request.take<Policy>();
  config.strategy = {&strategy, request.take<std::vector<double>>()};
  config.keep = request.take<std::optional<Millis>>();
  config.field = request.take<FieldConfig>();
  const auto refetched = request.take<PairCandles>();
  const auto skipped = request.take<SkippedParts>();
  const EvaluationResult result = evaluate(config.state, config.evaluation, refetched, {}, skipped);

  enter_phase(EvaluationPhase::retention);
  JournalReader journal(config.state);
  Epoch epoch = journal.latest_epoch().value();
  epoch.settings.strategy.module = &strategy;
  return packed(
      result, retention_horizon(config, epoch, result.needed_from, journal.last_bar().value_or(0)));
}

}  // namespace lockstep
