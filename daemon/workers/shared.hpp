// The protocol between the daemon and a worker, and the memory that they share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include <sys/types.h>

#include "daemon/workers/link.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// The one argument of a program that is started as a worker.
inline constexpr const char* worker_argument = "--worker";
/// The descriptor on which a worker finds the SharedMemory.
inline constexpr int shared_descriptor = 3;

/// Each request starts with its task. serve.cpp calls the function for each.
enum class WorkerTask : std::uint8_t {
  load,
  measure,
  check_stops,
  try_warm_up,
  try_generated_warm_up,
  take_over,
  start,
  decide,
  save,
  evaluate,
  round,
  start_field,
  step_field
};

/// Each reply starts with its status. An error is followed by the text of an exception.
enum class ReplyStatus : std::uint8_t { done, input_error, other_error };

/// The parts of an evaluation that run the strategy.
enum class EvaluationPhase : std::uint8_t { backtests, neighbours, band, retention };

/// A worker's record of its calls of the strategy, which the daemon can read after its death.
struct CallRecord {
  using Text = std::array<char, 4096>;

  std::atomic<std::uint64_t> begun = 0;
  std::atomic<int> running = 0;
  std::atomic<std::uint64_t> candles = 0;  ///< How many the latest call goes through.
  std::atomic<EvaluationPhase> phase = EvaluationPhase::backtests;

  /// The number of the call that the members below describe. A call is described only if it is for
  /// a single parameter set, and began while no other was running.
  std::uint64_t described = 0;
  Candle candle;  ///< The time is -1 unless the call was for one candle.
  Text name{};
  Text code_id{};
  Text params{};
  Text exception{};
};

struct SharedMemory {
  pid_t daemon = 0;
  CallRecord calls;
  MessageBuffer buffer;
};

}  // namespace lockstep
