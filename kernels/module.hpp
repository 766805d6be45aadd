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
#include "strategy/setup.hpp"

namespace lockstep {

inline constexpr std::size_t pack_alignment = 64;

/// Up to one kernel's width of parameter sets, their memory, and where their results go.
struct Block {
  const double* params = nullptr;  ///< [set][parameter]
  int sets = 0;
  Summary* summaries = nullptr;  ///< [set]
  const Ledger* ledger = nullptr;
  void* states = nullptr;           ///< Kernel::state_size bytes for each pair.
  double* arena = nullptr;          ///< [pair][window slot][lane], all undefined.
  WindowPlan* windows = nullptr;    ///< For Kernel::window_slots to use and to widen.
  double* daily_returns = nullptr;  ///< [day][lane], if they are wanted.
};

/// One strategy's candle loop, built for one instruction set.
struct Kernel {
  int lanes;
  std::size_t state_size;
  /// For one pair. Of the block, only the parameters and the window plan count.
  std::size_t (*window_slots)(const Block&, Millis timeframe);
  void (*one_pair)(const Job&, const Block&);
  void (*portfolio)(const Job&, const Block&);
};

/// One parameter set at a time, on states that the caller holds. See StrategyStates.
struct Stepper {
  void (*start)(void* state, double* arena, const double* params, Millis timeframe);
  std::size_t (*warmup)(const double* params, Millis timeframe);
  Decision (*decide)(void* state, const Context&, const Position<double>&, const ExitCosts&);
  /// Takes the ledger and one state a pair through the job's rows.
  void (*run)(const Job&, void* states, const Ledger&, const Recording&, bool liquidate);
};

/// From the slowest to the fastest.
enum class Simd : std::uint8_t { portable, neon, avx2, avx512 };
inline constexpr std::size_t simd_count = 4;

/// A strategy's kernels for GPUs. Both stay for as long as the process does.
struct CudaCode {
  std::string_view image;  ///< A fat binary.
  std::string_view name;   ///< The middle of its kernels' names.
};

using NameList = std::span<const char* const>;

struct StrategyModule {
  std::string_view name;
  std::string_view about;
  std::string_view code_id;  ///< Changes with the source. Saved states fit only the same id.
  std::span<const Param> params;
  NameList tags;
  NameList traces;
  NameList other_pairs;
  NameList columns;
  bool goes_short = false;
  bool has_lanes = true;  ///< False for one written with plain doubles.
  Stepper stepper;
  Kernel scalar;
  std::array<const Kernel*, simd_count> simd{};  ///< [Simd]; null for those that were not built.
  /// Takes the place of `simd` in a user's strategy, whose kernels are compiled or loaded on
  /// demand.
  const Kernel* (*open_simd)(const StrategyModule&, Simd) = nullptr;
  /// Throws std::runtime_error, with the reason, when the strategy has no such variant.
  CudaCode (*open_cuda)(const StrategyModule&) = nullptr;
};

std::span<const StrategyModule> bundled_strategies();

}  // namespace lockstep
