#pragma once

#include "kernels/loop/due_queue.hpp"
#include "kernels/loop/equity_stats.hpp"
#include "kernels/loop/valuation.hpp"

namespace lockstep::inline backtester {

enum class AccountKind : unsigned char {
  one_plain_pair,
  cash_longs,
  with_closeouts,  ///< It has shorts, margin or holding costs.
};

/// Records an account's equity over a tile's rows, a stretch between two fills at a time. It
/// gives the bits of Valuation::equity(), since the pairs that it leaves out would add 0.
template <class Real, AccountKind Kind>
class EquityCurve {
 public:
  LOCKSTEP_FN EquityCurve(const Ledger& ledger, const Job& job, const Tile& tile,
                          EquityStats<Real>& stats)
      : job_(job),
        ledger_(ledger),
        tile_(tile),
        cash_(*reinterpret_cast<const Real*>(ledger.cash)),
        positions_(ledger.positions),
        cells_(tile.cells),
        stride_(tile.stride),
        stats_(stats),
        day_end_(tile.day_ends),
        held_(tile.held_pairs),
        words_(DueQueue::words_for(job.pairs)) {
    for (int pair = 0; !one_pair && pair < job.pairs; ++pair) note_fills(pair);
  }

  /// Must follow each of a pair's settlements.
  LOCKSTEP_FN void note_fills(int pair) {
    const LaneSet bit = LaneSet{1} << (static_cast<unsigned>(pair) % 64);
    LaneSet& word = held_[static_cast<unsigned>(pair) / 64];
    word = (word & ~bit) | (any_lane(exposure(pair) > 0.0) ? bit : 0);
  }

  LOCKSTEP_FN void record_rows(std::size_t row, std::size_t end) {
    for (; *day_end_ < end; ++day_end_) {
      record_each(row, *day_end_ + 1);
      row = *day_end_ + 1;
      stats_.end_day();
    }
    if (row != end) record_each(row, end);
  }

  /// With a fixed position in one pair, equity moves one way with the close, even after rounding.
  /// So unless it makes a new peak, only its lowest point matters for the drawdown.
  LOCKSTEP_FN void record_run(std::size_t row, std::size_t end, bool is_held) {
    if (is_held && tile_.extremes == nullptr) {
      record_rows(row, end);
      return;
    }
    const CloseRange closes = is_held ? extremes_of(row, end) : CloseRange{};
    const Real at_lowest = cash_ + exposure(0) * closes.lowest;
    const Real at_highest = cash_ + exposure(0) * closes.highest;
    if (any_lane(greater(at_lowest, at_highest) > stats_.drawdown.peak)) {
      record_rows(row, end);
      return;
    }
    for (; *day_end_ < end; ++day_end_) {
      stats_.equity = equity(*day_end_);
      stats_.end_day();
    }
    stats_.equity = equity(end - 1);
    stats_.drawdown.trough = lesser(stats_.drawdown.trough, lesser(at_lowest, at_highest));
  }

 private:
  static constexpr bool one_pair = Kind == AccountKind::one_plain_pair;

  LOCKSTEP_FN CloseRange extremes_of(std::size_t row, std::size_t end) const {
    const int level = 63 - __builtin_clzll(end - row);
    const CloseRange* const spans = tile_.extremes + level * stride_;
    return spans[row].with(spans[end - (std::size_t{1} << level)]);
  }

  LOCKSTEP_FN Real exposure(int pair) const {
    const Published<Real> position(positions_, pair);
    const Real quantity = position.read(Field::quantity);
    return one_pair ? position.read(Field::side) * quantity : quantity;
  }

  LOCKSTEP_FN Real equity(std::size_t row) const {
    if constexpr (one_pair) return cash_ + exposure(0) * cells_[row].close;
    Real total = cash_;
    for (std::size_t word = 0; word < words_; ++word) {
      for (LaneSet bits = held_[word]; bits != 0;) {
        const int pair = static_cast<int>(word * 64) + take_lane(bits);
        total += exposure(pair) * cells_[pair * stride_ + row].close;
      }
    }
    return total;
  }

  /// Also adds to `at_risk` the lanes whose accounts may have been closed out in the row.
  LOCKSTEP_FN Real checked_equity(std::size_t row, Mask<Real>& at_risk) const {
    const Valuation<Real, 1, false, true> valuation(job_, ledger_.cash, positions_);
    const std::size_t job_row = tile_.first + row;
    const HoldingPeriods* const periods = tile_.periods;
    Real total = cash_;
    Real needed = 0.0;
    Real owed = 0.0;
    for (std::size_t word = 0; word < words_; ++word) {
      for (LaneSet bits = held_[word]; bits != 0;) {
        const int pair = static_cast<int>(word * 64) + take_lane(bits);
        const std::size_t place = pair * stride_ + row;
        total += valuation.worth_at(job_row, pair, cells_[place].close);
        needed += exposure(pair) * tile_.equity_needed[place];
        if (periods == nullptr) continue;
        const Real at_close = valuation.owed_by(job_row, pair, periods[row].at_close);
        owed += at_close;
        // A position that earns by being held had earned less at the open.
        if (periods[row].at_open != periods[row].at_close)
          needed +=
              greater(valuation.owed_by(job_row, pair, periods[row].at_open) - at_close, Real(0.0));
      }
    }
    total -= owed;
    at_risk = at_risk || total <= needed;
    return total;
  }

  LOCKSTEP_FN void record_each(std::size_t row, std::size_t end) const {
    if (!one_pair && words_ == 1 && *held_ == 0) row = end - 1;
    // A copy can stay in registers.
    Drawdown<Real> drawdown = stats_.drawdown;
    Real value;
    // An account that was ruined at the close before is wound up, whatever the prices do.
    Mask<Real> at_risk = stats_.equity <= 0.0;
    do {
      value = Kind == AccountKind::with_closeouts ? checked_equity(row, at_risk) : equity(row);
      drawdown.record(value);
    } while (++row != end);
    stats_.equity = value;
    stats_.drawdown = drawdown;
    if (Kind == AccountKind::with_closeouts && any_lane(at_risk))
      ledger_.due_in(0).met_closeout = true;
  }

  const Job& job_;
  const Ledger& ledger_;
  const Tile& tile_;
  const Real& cash_;
  double* positions_;
  const TileCell* cells_;
  std::size_t stride_;
  EquityStats<Real>& stats_;
  const std::size_t* day_end_;
  LaneSet* held_;  ///< One bit for each pair in which some lane has a position.
  std::size_t words_;
};

}  // namespace lockstep::inline backtester
