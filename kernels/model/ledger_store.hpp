#pragma once

#include <span>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

/// An array of doubles that is aligned for any Pack.
class AlignedDoubles {
 public:
  void assign(std::size_t count, double value);
  void assign_bytes(std::size_t bytes) { assign((bytes + sizeof(double) - 1) / sizeof(double), 0); }
  double* data() { return reinterpret_cast<double*>(lines_.data()); }
  const double* data() const { return reinterpret_cast<const double*>(lines_.data()); }

 private:
  struct alignas(pack_alignment) Line {
    std::array<double, pack_alignment / sizeof(double)> values;
  };
  std::vector<Line> lines_;
};

/// Owns the memory that a Ledger points to.
class LedgerStore {
 public:
  /// Starts every lane flat, with the job's cash, but has no slots yet. `for_one_pair_loop` chooses
  /// a faster settlement, which relies on the lanes that a loop for one pair marks as due.
  void open_without_slots(const Job& job, int lanes, TradeLog* log, bool for_one_pair_loop);
  void add_slots();
  const Ledger& open(const Job& job, int lanes, TradeLog* log);

  /// It points into this object, also in a copy.
  const Ledger& ledger();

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
