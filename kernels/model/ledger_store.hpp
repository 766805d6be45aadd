#pragma once

#include <span>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

/// An array of doubles that is aligned for any Pack.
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

/// Owns the memory that a Ledger points to.
class LedgerStore {
 public:
  /// Starts every lane flat, with the job's cash. Set `for_one_pair_loop` only for
  /// LoopKind::one_pair: it chooses a faster settlement, which relies on the lanes that this loop
  /// marks as due.
  const Ledger& open(const Job& job, int lanes, TradeLog* log, bool for_one_pair_loop = false);

  /// Restores a single lane as an earlier run left it, from one PositionSlot for each pair.
  const Ledger& reopen(const Job& job, std::span<const PositionSlot> slots, double cash,
                       double equity, TradeLog* log);

 private:
  std::vector<Account> accounts_;
  std::vector<PositionSlot> slots_;
  std::vector<DueLanes> due_lanes_;
  AlignedDoubles cash_;
  AlignedDoubles equity_;
  AlignedDoubles positions_;
  Ledger ledger_;
};

}  // namespace lockstep
