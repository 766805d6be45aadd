// Lines other data up with a market's rows, so that no row sees anything from after its close.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "kernels/model/market.hpp"
#include "kernels/module.hpp"

namespace lockstep {

/// What a watched pair shows before its first candle.
inline constexpr Candle no_candle_yet{0, undefined, undefined, undefined, undefined, undefined};

/// Builds MarketExtras::others. `others` are the pairs that the strategy watches, in its order.
std::vector<Candle> align_others(const Market& market, std::span<const Series> others);

/// Throws an InputError unless each of the strategy's columns is there for each pair.
void check_columns(const StrategyModule& strategy, std::span<const std::string> pairs,
                   std::span<const ColumnSeries> columns);

/// Looks up a strategy's columns for a list of pairs. A pair's own values come before shared ones.
class ColumnLookup {
 public:
  /// `columns` must outlive the lookup.
  ColumnLookup(NameList names, std::span<const std::string> pairs,
               std::span<const ColumnSeries> columns);

  /// Appends [pair][column]: the latest values stamped before `close`.
  void append_values(Millis close, std::vector<double>& values) const;
  /// The series behind each value, as [pair][column]; null where there is none.
  std::span<const ColumnSeries* const> sources() const { return sources_; }

 private:
  std::vector<const ColumnSeries*> sources_;
};

/// Builds MarketExtras::columns.
std::vector<double> align_columns(const Market& market, NameList names,
                                  std::span<const ColumnSeries> columns);

/// Copies the rows from `first` up to `end`, with all their extras except the finer candles.
Market rows_of(const Market& market, std::size_t first, std::size_t end);
/// Copies one pair in the same way, keeping only the rows in which it has a candle. In the copy the
/// pair may always enter, and at full weight.
Market pair_alone(const Market& market, std::size_t pair);

/// Sets the market's details from finer candles of some or all of its pairs. Returns how many
/// candles get no details, because the finer ones are missing or have another high or low.
std::size_t attach_details(Market& market, std::span<const Series> finer);

}  // namespace lockstep
