#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::test {

struct LifeOptions {
  std::uint32_t seed = 1;
  int candles = 24;
  /// Crashes at this one of its journal writes and sends, in place of at random ones.
  std::optional<std::int64_t> crash_at;
  bool journal_after_sending = false;  ///< See Stage.
  std::string venue = "binance";
  bool forgets_at_changes = false;  ///< See Stage.
  bool has_operator = true;
};

struct Life {
  std::vector<std::string> faults;  ///< None when all is well.
  std::string journal;              ///< All of it, as text.
  std::int64_t crash_points = 0;
  std::int64_t crashes = 0;
  std::int64_t acts = 0;  ///< Of the operator.
  std::int64_t orders = 0;
  std::int64_t fills = 0;
};

/// Trades at random through every kind of fault and operator's act, lets the faults stop, and
/// audits what is left. A life with acts and no faults must also trade as it does without the acts.
Life live_a_life(const LifeOptions& options);

}  // namespace lockstep::test
