#pragma once

#include <map>
#include <vector>

#include "daemon/evaluation/replay/journal_cursor.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// The strategy's state just after a signal's close, given the daemon's own positions until then.
struct SignalSnapshot {
  std::int64_t epoch = 0;
  std::string code_id;
  std::vector<std::byte> state;
  Entry entry;  ///< The position that the strategy asked to open, if any.
};

/// Replays the journalled candles and positions through the candle loop, and compares each decision
/// with the daemon's.
struct DecisionCheck : JournalCursor {
  std::map<std::string, std::vector<std::byte>> states;  ///< The strategy's saved states, by pair.
  std::int64_t checked = 0;
  std::int64_t mismatches = 0;
  std::string first_mismatch;  ///< A sentence for the operator.

  /// Checks the candles that open before `end`, and returns the snapshots of the signals among
  /// them.
  std::map<Signal, SignalSnapshot> advance(JournalReader& journal, std::span<const Epoch> epochs,
                                           Millis end, const std::set<Signal>& signals,
                                           const std::stop_token& stop);

  void note_mismatch(std::string text);
};

}  // namespace lockstep
