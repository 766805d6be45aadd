#pragma once

#include <span>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

/// Doubles that start on a pack's boundary.
class AlignedDoubles {
 public:
  void assign(std::size_t count, double value);
  double* data() { return reinterpret_cast<double*>(lines_.data()); }

 private:
  struct alignas(pack_alignment) Line {
    std::array<double, pack_alignment / sizeof(double)> values;
  };
  std::vector<Line> lines_;
};

/// The memory behind a Ledger.
class LedgerStore {
 public:
  /// Every lane flat, with the job's starting cash. Only the loop for one pair marks all that the
  /// quicker settlement of one pair needs.
  const Ledger& open(const Job& job, int lanes, TradeLog* log, bool for_one_pair_loop = false);

  /// One lane, as an earlier run left it. `books` has one for each pair.
  const Ledger& reopen(const Job& job, std::span<const PositionSlot> books, double cash,
                       double equity, TradeLog* log);

 private:
  std::vector<Account> accounts_;
  std::vector<PositionSlot> books_;
  std::vector<DueLanes> attention_;
  AlignedDoubles cash_;
  AlignedDoubles equity_;
  AlignedDoubles holdings_;
  Ledger ledger_;
};

}  // namespace lockstep
