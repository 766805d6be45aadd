// Reads what an evaluation measures: the costs of orders, the equity and the daemon's decisions.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "daemon/journal/reader.hpp"

namespace lockstep {

/// One order's fills, taken together.
struct FilledOrder {
  OrderRole role = OrderRole::entry;
  double position_side = 1;
  bool is_limit = false;
  double order_price = 0;  ///< The limit or the stop's level, or 0 for an order at market.
  double fill_price = 0;
  double fee_rate = undefined;
  double spread = undefined;
  double candle_open = 0;  ///< The opening price of the candle of its first fill.
  /// An operator or a close-out caused it, or the daemon had just missed a candle.
  bool is_irregular = false;
};

/// The orders of the latest 200 fills in candles that opened before `time`.
std::vector<FilledOrder> latest_filled_orders(JournalReader& journal, Millis timeframe,
                                              Millis time);

/// The equity at the closes of the candles that open in [from, to).
std::vector<Stamped> live_equity(JournalReader& journal, Millis from, Millis to);

/// The configured capital, by the time from which it held. The first key is 0.
std::map<Millis, double> capital_history(JournalReader& journal);

/// The fingerprints of the daemon's decisions on the candles that open in [from, to).
class DecisionFingerprints {
 public:
  DecisionFingerprints(JournalReader& journal, Millis from, Millis to);

  /// Gives 0 where the daemon had no candle of that pair.
  std::uint32_t at(Millis time, std::size_t pair) const;

 private:
  std::map<Millis, std::vector<std::byte>> by_time_;
};

}  // namespace lockstep
