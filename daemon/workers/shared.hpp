// What the daemon and a worker agree on.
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
/// The descriptor on which it finds the SharedMemory.
inline constexpr int shared_descriptor = 3;

/// Starts each request. serve.cpp has the function for each.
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
  round
};

/// Starts each reply. The last two are followed by the text of an exception.
enum class Ending : std::uint8_t { done, input_error, other_error };

/// The parts of an evaluation that run the strategy.
enum class Stage : std::uint8_t { backtests, neighbours, band, retention };

/// A worker's account of its calls of the strategy, which the daemon can read after its death.
struct CallRecord {
  using Text = std::array<char, 4096>;

  std::atomic<std::uint64_t> begun = 0;
  std::atomic<int> running = 0;
  std::atomic<std::uint64_t> candles = 0;  ///< That the latest call goes through.
  std::atomic<Stage> stage = Stage::backtests;

  /// The number of the call that the rest describes: one for a single parameter set, which began
  /// while no other was running.
  std::uint64_t described = 0;
  Candle candle;  ///< Its time is -1 unless the call was for that one candle.
  Text name{};
  Text code_id{};
  Text params{};
  Text exception{};
};

struct SharedMemory {
  pid_t daemon = 0;
  CallRecord calls;
  Mailbox mailbox;
};

}  // namespace lockstep
