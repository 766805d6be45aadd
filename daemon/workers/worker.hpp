// The daemon runs none of a strategy's functions itself. It starts its own program again as a
// worker, whose crash, endless loop or stray write cannot reach the account's state.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "daemon/engine/strategies.hpp"
#include "daemon/workers/packing.hpp"
#include "daemon/workers/shared.hpp"
#include "daemon/workers/usage.hpp"
#include "kernels/backend.hpp"

namespace lockstep {

struct FaultSite {
  EvaluationPhase phase = EvaluationPhase::backtests;
  std::string code_id;
  std::optional<std::string> params;  ///< The describe_set(), where it is known.
  std::optional<Candle> candle;
  bool is_in_call = false;  ///< A function of the strategy was running.
};

/// A worker has died, or has been ended for taking too much time or memory.
struct WorkerFault : StrategyFault {
  WorkerFault(const std::string& text, FaultSite where)
      : StrategyFault(text), site(std::move(where)) {}

  FaultSite site;
};

/// A worker process, which dies with this object and with the thread that made it. It has none of
/// the daemon's descriptors but standard output and error. The program's main() must call
/// serve_if_worker().
class Worker {
 public:
  enum class Priority : std::uint8_t { trading, background };

  Worker(const StrategyModule& strategy, Priority priority, std::stop_token stop = {});
  ~Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Waits for the reply. Throws a WorkerFault, Cancelled when stopped, or what the task threw
  /// outside the strategy. After the first two the worker is gone.
  template <class... Values>
  Unpacker ask(WorkerTask task, const Values&... values) {
    return exchange(task, packed(task, values...));
  }

 private:
  /// The time since a call of the strategy last began or ended.
  struct Stretch {
    std::pair<std::uint64_t, int> calls;
    Usage at_start;
    std::chrono::nanoseconds asleep{};
  };

  /// Ends the process if that has not happened yet.
  struct Process {
    pid_t id = 0;

    Process() = default;
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { end(); }
    void end();
  };

  Unpacker exchange(WorkerTask task, std::string_view request);
  void look();
  [[noreturn]] void fail(const std::string& cause);

  std::string name_;
  std::stop_token stop_;
  std::shared_ptr<SharedMemory> shared_;
  std::optional<Link> link_;
  Process process_;
  WorkerTask task_ = WorkerTask::load;
  std::optional<Stretch> stretch_;
};

/// Runs a task that sweeps, in a background worker. A fault among many lanes and threads cannot
/// be laid to one parameter set, so the task is then tried on one lane to find it.
Unpacker sweep_in_worker(const StrategyModule& strategy, const Compute& compute,
                         const std::stop_token& stop,
                         const std::function<Unpacker(Worker&, const Compute&)>& ask);

}  // namespace lockstep
