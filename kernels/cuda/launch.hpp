// What the host hands to a kernel. Every pointer in it is the device's.
#pragma once

#include "kernels/loop/paths.hpp"
#include "kernels/model/ledger.hpp"
#include "strategy/setup.hpp"

namespace lockstep {

inline constexpr int warp_threads = 32;
inline constexpr int block_threads = 128;
/// On a multiprocessor at once. That allows 128 registers; left to itself, ptxas spills the
/// strategy.
inline constexpr int resident_blocks = 4;

/// Where a thread keeps what does not fit its registers, counted in 8-byte words. The threads of a
/// warp share one stretch of memory. What they all touch on every candle lies in turns, a word of
/// each, so that they fetch it together. Books are touched at fills, by few, and lie whole.
struct Layout {
  std::size_t holdings = 0;  ///< The windows come before these.
  std::size_t states = 0;
  std::size_t attention = 0;
  std::size_t books = 0;
  std::size_t path = 0;  ///< A random one, which lies whole.
  std::size_t words = 0;

  /// One pair's ledger and strategy are the thread's own variables, and take none of it.
  static Layout of(const Job& job, std::size_t window_slots, std::size_t state_size) {
    const std::size_t kept = job.is_one_real_pair() ? 0 : job.pairs;
    Layout layout{.holdings = window_slots * job.pairs};
    layout.states = layout.holdings + kept * Ledger::fields;
    layout.attention = layout.states + kept * words_of(state_size);
    layout.books = layout.attention + kept * words_of(sizeof(DueLanes));
    layout.path = layout.books + kept * words_of(sizeof(PositionSlot));
    layout.words = layout.path + PathMaker::room_for(job);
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
