// The part of the CPU's candle loop that is the same for every strategy. The program holds it once
// for each instruction set, so a user's strategy compiles without it.
#pragma once

#include "kernels/cpu/instruction_sets.hpp"
#include "kernels/model/job.hpp"
#include "kernels/model/tile.hpp"

namespace lockstep::inline backtester {

struct Block;
struct Kernel;

/// One pair's run from close to close with fixed positions, until an order may fill.
struct Coast {
  int pair = 0;
  /// The first row, counted from the tile's first. The run moves it past the last that it took.
  std::size_t row = 0;
  std::size_t end = 0;

  // The run sets the members below.
  LaneSet due = 0;
  LaneSet keeps_stop = 0;  ///< The lanes with a position whose new stop is no price.
};

/// A strategy's two forms of a Coast. The first argument is Block::states.
struct CoastFunctions {
  using Function = void (*)(void*, const Job&, const Block&, const Tile&, Coast&);
  Function flat;  ///< For a pair in which no lane has a position or a resting entry.
  Function any;
};

struct LaneCode {
  std::size_t progress_size;  ///< Of Block::progress.
  std::size_t pending_size;   ///< Of one pair's part of Block::pending.
  /// `daily_returns` is [day][lane], or null. `at_market` starts the block with MarketFills.
  void (*start)(const Job&, const Block&, double* daily_returns, bool at_market);
  void (*coast_through)(const Job&, const Block&, const Tile&, CoastFunctions);
  /// Takes the block through the job's last row, which `last` names, and closes all positions.
  void (*finish)(const Job&, const Block&, const Tile& last, Summary* summaries);
  /// Draws the job's random path for that set. See PathMaker.
  Job (*draw_path)(const Job&, std::size_t set, void* room);
  /// Fills `count` Reals. Lane n of the first comes from `from[offsets[n]]`, and so on from there.
  void (*gather)(const double* from, const int* offsets, std::size_t count, double* to);
};

const LaneCode& lane_code_of(const Kernel& kernel);
const LaneCode& lane_code_of(Simd simd);

}  // namespace lockstep::inline backtester
