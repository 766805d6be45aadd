#pragma once

#include <functional>
#include <optional>
#include <string>

#include "daemon/evaluation/evaluator.hpp"
#include "daemon/runtime/retention.hpp"
#include "daemon/status/reporter.hpp"
#include "exchange/core/venue.hpp"

namespace lockstep {

/// Joins evaluations to the running daemon. Before each it fetches the latest candles again. After
/// each it obeys the guards, journals and shows the result, and prunes the journal.
class SelfEvaluation {
 public:
  struct Dependencies {
    Executor loop;
    const Config& config;
    Venue& venue;
    Journal& journal;
    StatusBoard& board;
    Reporter& reporter;
    std::function<std::optional<Millis>()> last_bar;  ///< Gives the latest bar that was decided.
    std::function<void()> flush;                      ///< Commits all that the trader holds back.
    std::function<void(const std::string& why)> pause;
    std::function<void()> on_revised;  ///< Is called once corrected candles are in the journal.
  };

  explicit SelfEvaluation(Dependencies dependencies);

  /// Call this after the configuration has been changed in place.
  void reconfigure();
  /// Starts an evaluation if one is due at that close.
  void on_bar(Millis close) { evaluator_.on_bar(close); }
  /// Evaluates all that has been traded, and then calls `done`, also after a failure.
  void finish(std::function<void()> done) { evaluator_.finish(std::move(done)); }

 private:
  Task<PairCandles> prepare();
  void on_result(const WorkerEvaluation& evaluated);
  void on_failure(const std::string& cause) const;
  void obey_guards(const EvaluationSummary& summary) const;
  void show(const WorkerEvaluation& evaluated) const;

  Dependencies daemon_;
  Millis revisable_from_ = 0;  ///< Until this run has evaluated, any candle may be revisable.
  Pruner pruner_;
  Evaluator evaluator_;
};

}  // namespace lockstep
