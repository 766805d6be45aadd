#include "daemon/inputs/contract_inputs.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "backtest/market/contracts.hpp"
#include "daemon/journal/queries/contracts.hpp"

namespace lockstep {

ContractFollower contract_follower_at(JournalReader& journal, const std::string& pair,
                                      Millis timeframe, Millis from) {
  ContractFollower follower(timeframe);
  const Series last = journal.series(pair, from, from);
  const Millis close = last.candles.empty() ? from : last.candles.back().time + timeframe;
  for (const KnownRate& rate : journalled_rates(journal, pair, close, from)) {
    if (rate.known >= close) {
      follower.add(rate.settled);
    } else {
      follower.add_earlier(rate.settled);
    }
  }
  for (const Candle& mark : journalled_marks(journal, pair, close, from))
    follower.add_gap_mark(mark);
  return follower;
}

TierHistory::TierHistory(JournalReader& journal, const Settings& settings) {
  if (!settings.terms.trades_perpetuals()) return;
  for (const std::string& pair : settings.pairs) {
    pairs_.push_back(stated_tiers(journal, pair));
    pairs_.back()[std::numeric_limits<Millis>::min()] = settings.tiers_of(pair);
  }
}

const std::vector<MarginTier>& TierHistory::at(std::size_t pair, Millis time) const {
  return std::prev(pairs_.at(pair).upper_bound(time))->second;
}

std::vector<MarginTier> TierHistory::table_at(Millis time) const {
  std::vector<std::vector<MarginTier>> all;
  all.reserve(pairs_.size());
  for (std::size_t pair = 0; pair < pairs_.size(); ++pair) all.push_back(at(pair, time));
  return tier_table_of(all);
}

Millis TierHistory::next_change(Millis after) const {
  Millis next = end_of_time;
  for (const auto& changes : pairs_) {
    if (const auto later = changes.upper_bound(after); later != changes.end())
      next = std::min(next, later->first);
  }
  return next;
}

void attach_journalled_contracts(Market& market, JournalReader& journal, const Settings& settings,
                                 Millis from) {
  if (!settings.terms.trades_perpetuals()) return;
  const TierHistory tiers(journal, settings);
  market.extras.tiers = tiers.table_at(end_of_time);
  if (market.rows() == 0) return;
  const std::size_t pairs = settings.pairs.size();
  const Millis to = market.time(market.rows() - 1) + settings.timeframe;
  market.extras.contracts.resize(market.rows() * pairs);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const std::string& name = settings.pairs[pair];
    ContractFollower follower = contract_follower_at(journal, name, settings.timeframe, from);
    const std::vector<Candle> marks = journalled_marks(journal, name, from, to);
    const std::vector<KnownRate> rates = journalled_rates(journal, name, from, to);
    auto rate = rates.begin();
    auto mark = marks.begin();
    for (std::size_t row = 0; row < market.rows(); ++row) {
      const Millis time = market.time(row);
      for (; rate != rates.end() && rate->known < time + settings.timeframe; ++rate)
        follower.add(rate->settled);
      while (mark != marks.end() && mark->time < time) follower.add_gap_mark(*mark++);
      const bool has_mark = mark != marks.end() && mark->time == time;
      ContractCell& cell = market.extras.contracts[row * pairs + pair];
      cell = follower.next(market.row(row)[pair], has_mark ? std::optional(*mark++) : std::nullopt);
      cell.facts.max_leverage = MarginTiers(tiers.at(pair, time)).max_leverage();
    }
  }
}

}  // namespace lockstep
