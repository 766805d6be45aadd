#pragma once

#include <vector>

#include "kernels/lane_code.hpp"

namespace lockstep {

/// Cuts a job's rows into tiles, and owns the memory of the present one.
class Tiles {
 public:
  /// No tile has more than `most_rows`. `blocks` will go through each. The job must outlive this
  /// object.
  Tiles(const Job& job, std::size_t most_rows, std::size_t blocks, bool has_closeouts = false);

  std::size_t stride() const { return tile_.stride; }

  /// Returns null when only the job's last row is left.
  const Tile* next();
  /// Names the job's last row, for LaneCode::finish. It has no cells.
  const Tile& last_row();

 private:
  void fill_cells(int pair);
  void fill_extremes();
  void fill_margins();

  const Job* job_;
  Tile tile_;
  std::vector<TileCell> cells_;
  std::vector<CloseRange> extremes_;
  std::vector<double> equity_needed_;
  std::vector<HoldingPeriods> periods_;
  std::vector<std::size_t> day_ends_;
  std::vector<LaneSet> due_rows_;
  std::vector<LaneSet> due_pairs_;
  std::vector<LaneSet> held_pairs_;
  std::vector<int> pair_list_;
};

}  // namespace lockstep
