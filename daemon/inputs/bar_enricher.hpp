// What a strategy is told beside its own candle: the pairs that it watches, its columns, and the
// pair list. Live it is added to each bar, and for a backtest it is read back from the journal.
#pragma once

#include <vector>

#include "backtest/market/inputs.hpp"
#include "backtest/market/screen.hpp"
#include "daemon/inputs/column_files.hpp"
#include "daemon/journal/reader.hpp"
#include "data/conversion.hpp"

namespace lockstep {

class BarEnricher {
 public:
  /// Continues from the journal's last bar.
  BarEnricher(JournalReader& journal, const Settings& settings, ColumnFiles columns);

  /// Takes a bar of feed_pairs(), and returns one of the traded pairs with all the rest filled in.
  Bar brief(Bar bar);

  /// Goes on with that pair list.
  void screen_by(JournalReader& journal, const Settings& settings);

  /// The order in which the pairs may enter in the candle that is forming.
  std::vector<int> turns();
  /// For that candle too.
  double rate(std::size_t pair) const { return conversion_.rate(pair); }

 private:
  void follow_rates();

  std::size_t traded_;
  Millis timeframe_;
  Millis forming_;
  Screen screen_;
  ColumnFiles columns_;
  std::vector<std::size_t> places_of_others_;
  std::vector<Candle> others_;  ///< The latest of each of watched_pairs().
  Conversion conversion_;
};

/// The kept candles that open in [from, to), with their extras.
Market briefed_market(JournalReader& journal, const Settings& settings, Millis from, Millis to);

}  // namespace lockstep
