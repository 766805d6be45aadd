#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "daemon/field/field_task.hpp"
#include "daemon/runtime/state_file.hpp"
#include "daemon/status/status.hpp"

namespace lockstep {

/// Keeps the field up with the journal, from a thread of its own, and shows it in the status. The
/// loop's calls only leave a message for that thread.
class FieldKeeper {
 public:
  FieldKeeper(const Config& config, StatusBoard& board);
  FieldKeeper(const FieldKeeper&) = delete;
  FieldKeeper& operator=(const FieldKeeper&) = delete;
  ~FieldKeeper();

  /// Starts the field, or starts it again if the epoch or the configuration calls for another.
  void follow(const Config& config, std::int64_t epoch);
  /// Call this when a bar or a corrected candle has been committed.
  void wake();
  /// No more candles will come, so the field need not leave time for anything else.
  void hurry();

 private:
  struct Assignment {
    const StrategyModule* strategy = nullptr;
    FieldOrder order;
    std::string why_none;
    std::stop_token stop;
  };

  void serve(const std::stop_token& stop);
  void keep(Assignment assignment);
  /// Returns only when the field must shrink.
  void run(Assignment& assignment, int& failures);
  /// Gives a fault that names a set. One among many lanes does not, so the sets are then run one at
  /// a time.
  std::optional<std::string> find_failing_set(const Assignment& assignment,
                                              const WorkerFault& first);
  void rest(double seconds, const std::stop_token& stop);
  void await_news(const std::stop_token& stop);

  void recall_speed(FieldOrder& order) const;
  void store(const FieldOrder& order, const std::string& recipe);
  void show(const ShownField& field);

  StatusBoard& board_;
  StateFile file_;
  std::optional<FieldOrder> followed_;  ///< Only the loop uses these two.
  std::stop_source superseded_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Assignment> next_;
  bool has_news_ = false;
  bool is_hurried_ = false;
  std::jthread thread_;
};

}  // namespace lockstep
