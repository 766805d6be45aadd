// Turns perpetuals' marks, funding and tiers into what the candle loop reads. The daemon does that
// bar by bar and its backtests from the journal, both through this code, so that they see the same.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "backtest/market/contract_follower.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// Gives a follower that continues from the journal's candles that open before `from`.
ContractFollower contract_follower_at(JournalReader& journal, const std::string& pair,
                                      Millis timeframe, Millis from);

/// The margin tiers of an epoch's pairs over time. It has none unless they are perpetuals.
class TierHistory {
 public:
  TierHistory(JournalReader& journal, const Settings& settings);

  /// The tiers that held in the candle of that time.
  const std::vector<MarginTier>& at(std::size_t pair, Millis time) const;
  /// The tiers of all the pairs in the candle of that time, in one table for MarketExtras::tiers.
  std::vector<MarginTier> table_at(Millis time) const;
  Millis next_change(Millis after) const;

 private:
  std::vector<std::map<Millis, std::vector<MarginTier>>> pairs_;
};

/// Fills in the contracts of a market of the journal's candles from `from` on. A job has one table
/// of tiers, so the market gets today's.
void attach_journalled_contracts(Market& market, JournalReader& journal, const Settings& settings,
                                 Millis from);

}  // namespace lockstep
