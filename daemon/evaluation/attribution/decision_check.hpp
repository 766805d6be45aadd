#pragma once

#include <map>
#include <vector>

#include "daemon/evaluation/follower.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// The strategy just after a close, given the daemon's own positions until then.
struct Anchor {
  std::int64_t epoch = 0;
  std::string code_id;
  std::vector<std::byte> state;
  Entry entry;  ///< The position that it asked to open, if any.
};

/// Replays the journalled candles and positions through the candle loop, and holds each decision
/// against the daemon's.
struct DecisionCheck : Follower {
  std::map<std::string, std::vector<std::byte>> states;  ///< By pair.
  std::int64_t checked = 0;
  std::int64_t mismatches = 0;
  std::string first_mismatch;  ///< In words.

  /// Checks the candles that open before `end`, and returns the anchors of the signals among them.
  std::map<Signal, Anchor> advance(JournalReader& journal, std::span<const Epoch> epochs,
                                   Millis end, const std::set<Signal>& signals,
                                   const std::stop_token& stop);

  void note_mismatch(std::string text);
};

}  // namespace lockstep
