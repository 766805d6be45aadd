// The flags that several commands have, and what they add up to.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "backtest/settings.hpp"
#include "cli/source_flags.hpp"
#include "data/dataset.hpp"
#include "kernels/backend.hpp"

namespace lockstep {

inline constexpr Param tick_range = float_param("tick", 0, 0, 1e6);
inline constexpr Param lot_range = float_param("lot", 0, 0, 1e9);
inline constexpr Param min_order_range = float_param("min_order", 0, 0, 1e12);

struct DataFlags : SourceFlags {
  bool fill_gaps = false;
  std::uint64_t seed = 1;
  Instrument instrument;

  /// `by_default` says what stands in for the files.
  void declare(Command& command, std::string_view by_default);

  /// A generated market, if there is no file. Ends at --to, and has at least one candle from --from
  /// on.
  Dataset load() const;
  /// Finer candles than `traded`, by the same rules and lined up with them.
  Dataset load_beside(std::span<const std::filesystem::path> others, const Dataset& traded) const;
  void check_range(const Dataset& dataset) const;
};

void declare_compute(Command& command, Compute& compute);

struct TradingFlags {
  StrategyChoice strategy = StrategyChoice::named("ema_cross");
  std::string strategy_text = "ema_cross";  ///< As it was given.
  std::filesystem::path params_file;
  std::filesystem::path cost_file;
  std::set<std::string> fixed;  ///< The parameters that --set names.
  AccountSettings terms;
  Compute compute;
  bool json = false;

  void declare(Command& command);
  /// Every file that is read, so that none is overwritten.
  std::vector<std::filesystem::path> files() const;
};

}  // namespace lockstep
