#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "daemon/evaluation/evaluation_task.hpp"
#include "exchange/transport/async.hpp"

namespace lockstep {

/// Decides when to evaluate, and has a low-priority worker do it. There is never more than one
/// evaluation, running or queued. Its methods and callbacks all run on the loop.
class Evaluator {
 public:
  struct Callbacks {
    /// Commits what the evaluation should see, and fetches the latest candles again.
    std::function<Task<PairCandles>()> prepare;
    std::function<void(const WorkerEvaluation&)> on_result;
    std::function<void(const std::string&)> on_failure;
  };

  Evaluator(Executor loop, Config config, Callbacks callbacks);

  /// Applies to the evaluations that start from now on.
  void configure(const Config& config);

  /// Evaluates after the first bar of a run, and then whenever `close` enters a new period.
  void on_bar(Millis close);

  /// Evaluates all that has been traded, and then calls `done`, also after a failure.
  void finish(std::function<void()> done);

 private:
  void start();
  Task<> prepare_and_run();
  void conclude(std::optional<WorkerEvaluation> evaluated, const std::string& failure);

  Executor loop_;
  Config config_;
  Callbacks callbacks_;
  std::optional<Millis> evaluated_period_;
  SteadyClock::time_point started_;
  SteadyClock::time_point resting_until_;
  bool running_ = false;
  bool last_is_running_ = false;
  bool was_reconfigured_ = false;  ///< configure() came during the latest evaluation.
  std::function<void()> done_;
  std::jthread thread_;
};

}  // namespace lockstep
