// A compiled strategy, as the rest of the program sees it: tables of functions, and no templates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/model/job.hpp"
#include "kernels/model/ledger.hpp"
#include "strategy/context.hpp"
#include "strategy/orders.hpp"
#include "strategy/param.hpp"
#include "strategy/requirements.hpp"
#include "strategy/setup.hpp"

namespace lockstep {

inline constexpr std::size_t pack_alignment = 64;

/// The parameter sets that one call of a Kernel runs, one per lane, with their memory and the place
/// for their results.
struct Block {
  const double* params = nullptr;  ///< [set][parameter]
  int sets = 0;
  Summary* summaries = nullptr;  ///< [set]
  const Ledger* ledger = nullptr;
  void* states = nullptr;           ///< Kernel::state_size bytes for each pair.
  double* arena = nullptr;          ///< [pair][window slot][lane], all undefined.
  WindowPlan* windows = nullptr;    ///< Kernel::window_slots reads this plan, and enlarges it.
  double* daily_returns = nullptr;  ///< [day][lane], if they are wanted.
};

/// One strategy's candle loop, built for one instruction set.
struct Kernel {
  int lanes;
  std::size_t state_size;
  /// Measures one pair's windows. It reads only the block's parameters and window plan.
  std::size_t (*window_slots)(const Block&, Millis timeframe);
  void (*one_pair)(const Job&, const Block&);
  void (*portfolio)(const Job&, const Block&);
};

/// Runs one parameter set on states that the caller owns, so that they can be saved. StrategyStates
/// wraps it.
struct Stepper {
  void (*start)(void* state, double* arena, const double* params, Millis timeframe, bool is_live);
  std::size_t (*warmup)(const double* params, Millis timeframe);
  Decision (*decide)(void* state, const Context&, const Position<double>&, const ExitCosts&);
  /// Runs the job's rows on the ledger and on one state for each pair.
  void (*run)(const Job&, void* states, const Ledger&, const Recording&, bool liquidate);
};

/// The SIMD instruction sets, from the slowest to the fastest.
enum class Simd : std::uint8_t { portable, neon, avx2, avx512 };
inline constexpr std::size_t simd_count = 4;

/// A strategy's code for GPUs. Both views stay valid until the process ends.
struct CudaCode {
  std::string_view image;  ///< A fat binary.
  std::string_view name;   ///< The kernels are named lockstep_<name>_one_pair and _portfolio.
};

using NameList = std::span<const char* const>;

/// Everything that the program knows of one strategy, whether bundled or a user's.
struct StrategyModule {
  std::string_view name;
  std::string_view about;
  std::string_view code_id;  ///< Changes with the source. Saved states fit only the same id.
  std::span<const Param> params;
  NameList tags;
  NameList traces;
  NameList other_pairs;
  NameList columns;
  CandleRequirements requirements;
  bool goes_short = false;
  bool has_lanes = true;  ///< False for a strategy that is written with plain doubles.
  Stepper stepper;
  Kernel scalar;
  std::array<const Kernel*, simd_count> simd{};  ///< [Simd]; null for those that were not built.
  /// Replaces `simd` for a user's strategy, whose kernels are compiled or loaded on demand.
  const Kernel* (*open_simd)(const StrategyModule&, Simd) = nullptr;
  /// Returns the GPU code. Throws std::runtime_error, with the reason, if the strategy has none.
  CudaCode (*open_cuda)(const StrategyModule&) = nullptr;
};

std::span<const StrategyModule> bundled_strategies();

}  // namespace lockstep
