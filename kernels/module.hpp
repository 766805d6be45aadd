// A compiled strategy, as the rest of the program sees it: tables of functions, and no templates.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "kernels/account.hpp"
#include "kernels/job.hpp"
#include "strategy/param.hpp"

namespace lockstep {

inline constexpr std::size_t workspace_alignment = 64;

/// Up to one kernel's width of parameter sets, and where their results go.
struct Block {
  const double* params = nullptr;  ///< [set][parameter]
  int sets = 0;
  Summary* summaries = nullptr;  ///< [set]
  void* workspace = nullptr;     ///< Kernel::workspace_per_pair bytes for each pair.
  TradeLog* log = nullptr;
};

/// One strategy's candle loop, built for one instruction set.
struct Kernel {
  int lanes;
  std::size_t workspace_per_pair;
  void (*one_pair)(Job, Block);
  void (*portfolio)(Job, Block);
};

/// One instance of a strategy at a time, held by the caller as `state_size` bytes.
struct Stepper {
  std::size_t state_size;
  void (*start)(void* state, const double* params);
  std::size_t (*warmup)(const double* params);
  Orders<double> (*decide)(void* state, const Candle&, const Position<double>&);
  /// Continues a backtest with one state and one book a pair, and leaves its positions open.
  void (*resume)(const Job&, void* states, Book<double>*, Account<double>&, TradeLog*);
};

struct StrategyModule {
  std::string_view name;
  std::string_view code_id;  ///< Changes with the source. Saved states fit only the same id.
  std::span<const Param> params;
  Stepper stepper;
  Kernel scalar;
  Kernel portable;
  const Kernel* avx2;  ///< Null where the build is not for x86-64.
};

std::span<const StrategyModule> bundled_strategies();

}  // namespace lockstep
