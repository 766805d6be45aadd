// The flags that several commands have, and what they add up to.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "backtest/settings.hpp"
#include "cli/command.hpp"
#include "exchange/data/dataset.hpp"
#include "kernels/backend.hpp"

namespace lockstep {

inline constexpr Param tick_range = float_param("tick", 0, 0, 1e6);
inline constexpr Param lot_range = float_param("lot", 0, 0, 1e9);
inline constexpr Param min_order_range = float_param("min_order", 0, 0, 1e12);

/// Throws an InputError for what is not a time.
Millis time_of(const std::string& text);

struct DataFlags {
  std::vector<std::filesystem::path> files;
  std::optional<Millis> from;
  std::optional<Millis> to;
  bool fill_gaps = false;
  std::uint64_t seed = 1;
  Instrument instrument;

  /// A file is required unless `by_default` says what stands in.
  void declare(Command& command, std::string_view by_default = {});

  /// A generated market, if there is no file. Ends at --to, and has at least one candle from --from
  /// on.
  Dataset load() const;
  void check_range(const Dataset& dataset) const;
};

void declare_compute(Command& command, Compute& compute);

struct TradingFlags {
  StrategyChoice strategy = StrategyChoice::named("ema_cross");
  std::string strategy_text = "ema_cross";  ///< As it was given.
  std::filesystem::path params_file;
  std::filesystem::path cost_file;
  std::set<std::string> fixed;  ///< The parameters that --set names.
  Terms terms;
  Compute compute;
  bool json = false;

  void declare(Command& command);
};

}  // namespace lockstep
