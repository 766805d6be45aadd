#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "backtest/market/candle_source.hpp"
#include "data/dataset.hpp"
#include "strategy/param.hpp"

namespace lockstep {

inline constexpr Param tick_range = float_param("tick", 0, 0, 1e6);
inline constexpr Param lot_range = float_param("lot", 0, 0, 1e9);
inline constexpr Param min_order_range = float_param("min_order", 0, 0, 1e12);

/// The candles to trade on, and how they are prepared for trading.
struct DatasetRequest : CandleSource {
  bool fill_gaps = false;
  std::uint64_t seed = 1;
  Instrument instrument;

  /// Loads the candles, or generates a market if none are given. The result ends at `to`, and has
  /// at least one candle from `from` on.
  Dataset load() const;
  /// Reads candles that are finer than `traded`, by the same rules, and lines the two up.
  Dataset load_beside(std::span<const std::filesystem::path> others,
                      std::span<const Frame> other_frames, const Dataset& traded) const;
  /// Throws an InputError unless a candle lies between `from` and `to`.
  void check_range(const Dataset& dataset) const;
};

}  // namespace lockstep
