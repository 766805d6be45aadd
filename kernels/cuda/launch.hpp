// The arguments that the host hands to a CUDA kernel. Every pointer in them is a device address.
#pragma once

#include "kernels/loop/paths.hpp"
#include "kernels/model/ledger.hpp"
#include "strategy/setup.hpp"

namespace lockstep {

inline constexpr int warp_threads = 32;
inline constexpr int block_threads = 128;
/// How many blocks a multiprocessor runs at once. Four allow each thread 128 registers. Left to
/// itself, ptxas would spill the strategy to memory.
inline constexpr int resident_blocks = 4;

/// The offsets, in 8-byte words, of the parts of a thread's workspace. The threads of a warp share
/// one stretch of memory. The parts that all of them touch on every candle are interleaved word by
/// word, so that they are fetched together. Position slots are touched only at fills, by few
/// threads, so each thread's lie together.
struct Layout {
  std::size_t positions = 0;  ///< The published positions. The windows come first, at offset 0.
  std::size_t states = 0;
  std::size_t due_lanes = 0;
  std::size_t slots = 0;  ///< The PositionSlots.
  std::size_t path = 0;   ///< The thread's random path, which is not interleaved.
  std::size_t words = 0;

  /// For a single real pair, the ledger and the strategy are local variables, so only windows take
  /// room.
  static Layout of(const Job& job, std::size_t window_slots, std::size_t state_size) {
    const std::size_t kept = job.is_one_real_pair() ? 0 : job.pairs;
    Layout layout{.positions = window_slots * job.pairs};
    layout.states = layout.positions + kept * Field::count;
    layout.due_lanes = layout.states + kept * words_of(state_size);
    layout.slots = layout.due_lanes + kept * words_of(sizeof(DueLanes));
    layout.path = layout.slots + kept * words_of(sizeof(PositionSlot));
    layout.words = layout.path + room_for_path(job);
    return layout;
  }

  LOCKSTEP_FN static constexpr std::size_t words_of(std::size_t bytes) {
    return (bytes + sizeof(double) - 1) / sizeof(double);
  }
  std::size_t bytes_for(std::size_t sets) const {
    return (sets + warp_threads - 1) / warp_threads * warp_threads * words * sizeof(double);
  }
};

struct Launch {
  Job job;
  Layout layout;
  WindowPlan windows;
  std::size_t sets = 0;
  double* params = nullptr;      ///< [set][parameter]
  Summary* summaries = nullptr;  ///< [set]
  double* workspace = nullptr;   ///< [warp][word][thread]
};

}  // namespace lockstep
