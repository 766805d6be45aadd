#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/refusals.hpp"

namespace lockstep::engine {

/// Makes entries compete for cash and slots as they do in a backtest, although quotes come in any
/// order: exits go first, and then the entries of the pairs in their turns.
class EntryQueue {
 public:
  EntryQueue(const BrokerCapabilities& broker, const Markets& markets, const Plans& plans,
             const Refusals& refusals)
      : broker_(broker),
        markets_(markets),
        plans_(plans),
        refusals_(refusals),
        held_back_(markets.count()) {}

  const std::vector<int>& turns() const { return turns_; }
  void set_turns(std::vector<int> pairs) { turns_ = std::move(pairs); }

  /// Whether another pair has yet to go first. A slow quote holds the others up only for a while.
  bool must_wait(int pair) const;

  /// The pair's latest quote, while its entry waits for its turn.
  const std::optional<ExecutableQuote>& held_back(int pair) const { return held_back_[pair]; }
  bool is_empty() const { return count_ == 0; }
  void hold_back(const ExecutableQuote& quote);
  void remove(int pair);
  void clear();

 private:
  const BrokerCapabilities& broker_;
  const Markets& markets_;
  const Plans& plans_;
  const Refusals& refusals_;

  std::vector<int> turns_;
  std::vector<std::optional<ExecutableQuote>> held_back_;
  int count_ = 0;  ///< How many are held back.
};

}  // namespace lockstep::engine
