// A compiled strategy, as the rest of the program sees it: tables of functions, and no templates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/cpu/instruction_sets.hpp"
#include "kernels/lane_code.hpp"
#include "kernels/model/ledger.hpp"
#include "strategy/context.hpp"
#include "strategy/orders.hpp"
#include "strategy/param.hpp"
#include "strategy/requirements.hpp"
#include "strategy/setup.hpp"

namespace lockstep {
class LedgerStore;
struct Supervision;
}  // namespace lockstep

namespace lockstep::inline backtester {

inline constexpr std::size_t pack_alignment = 64;

/// The parameter sets that a Kernel runs together, one per lane, and their memory.
struct Block {
  const double* params = nullptr;  ///< [set][parameter]
  int sets = 0;
  const Ledger* ledger = nullptr;
  void* states = nullptr;         ///< Kernel::state_size bytes for each pair.
  double* arena = nullptr;        ///< [pair][window slot][lane], all undefined at first.
  WindowPlan* windows = nullptr;  ///< Kernel::window_slots reads this plan, and enlarges it.
  /// Makes the scalar kernel measure as if its series were given to it, as they are on a GPU.
  bool series_are_given = false;

  void* progress = nullptr;  ///< A LaneProgress.
  void* pending = nullptr;   ///< [pair]: PendingOrders.
  /// [series]: the values of each listed series in the present tile, as [pair][row].
  const void* const* series = nullptr;
  LedgerStore* store = nullptr;  ///< The owner of `ledger`.
  const LaneCode* lane_code = nullptr;
  bool coasts = true;  ///< If not, the tile is traded row by row.
};

/// One call of a shared series, for as many different settings as there are lanes.
struct SeriesCall {
  /// Returns how many window slots it has taken.
  std::size_t (*function)(const Job&, const SeriesCall&) = nullptr;
  const double* settings = nullptr;  ///< [setting][lane]
  int setting_count = 0;
  void* states = nullptr;  ///< [pair]. If null, starting only measures one pair's windows.
  double* arena = nullptr;
  WindowPlan* windows = nullptr;  ///< Starting reads this plan, if there is one, and enlarges it.
  const Tile* tile = nullptr;
  void* values = nullptr;  ///< [pair][row]
  // If these are set, `compute` takes a second source through the tile too.
  void* second_states = nullptr;
  void* second_values = nullptr;
};

/// The code for one type of SharedSeries.
struct SeriesKind {
  std::size_t state_size;
  std::size_t value_size;
  bool is_all_reals;  ///< Whether a value holds only Reals, whose lanes can be taken one by one.
  bool computes_two = false;  ///< Whether `compute` can take two sources at once.
  decltype(SeriesCall::function) start;
  decltype(SeriesCall::function) compute;  ///< Null in the scalar kernel.
};

/// Is told of each series that a block's strategy lists, with its settings as [setting][lane].
struct SeriesListener {
  void* self;
  void (*hear)(void* self, const SeriesKind&, const double* settings, int count);
};

/// One strategy's candle loop, built for one instruction set. Only a kernel with several lanes
/// shares series. In the scalar one each set computes its own, which makes it a check on the
/// others. It lists and measures its series all the same, for a GPU.
struct Kernel {
  int lanes;
  Simd simd;  ///< Meaningless for one lane.
  std::size_t state_size;
  bool goes_short;
  /// Measures one pair's windows. It reads only the block's parameters and window plan.
  std::size_t (*window_slots)(const Block&, Millis timeframe);
  void (*list_series)(const Block&, Millis timeframe, const SeriesListener&);
  /// Makes the call. It goes through the kernel so that the daemon's workers can trace it.
  std::size_t (*call_series)(const Job&, const SeriesCall&);
  /// Builds a strategy for each pair.
  void (*start)(const Job&, const Block&);
  void (*advance)(const Job&, const Block&, const Tile&);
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

/// A strategy's code for GPUs. Both views stay valid until the process ends.
struct CudaCode {
  std::string_view image;  ///< A fat binary.
  std::string_view name;   ///< The kernels' names begin with lockstep_<name>_.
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
  /// Returns the GPU code. Throws std::runtime_error, with the reason, if the strategy has none, or
  /// if it is stopped while compiling.
  CudaCode (*open_cuda)(const StrategyModule&, const Supervision&) = nullptr;
};

}  // namespace lockstep::inline backtester

namespace lockstep {
std::span<const StrategyModule> bundled_strategies();
}
