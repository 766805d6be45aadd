// Profit targets that change with the time for which a position has been held.
#pragma once

#include "strategy/orders.hpp"

namespace lockstep {

/// One row of an ROI (return on investment) table.
template <class Real>
struct RoiStep {
  Real minutes;  ///< The time held from which it applies. Steps may come in any order.
  Real profit;   ///< The target, as a fraction of the stake after fees. 0 is break-even.
};

/// Sets a target from a table of RoiSteps. Strategies use it as RoiTable or TimeWeightedRoi, below.
template <class Real, int Steps, bool Interpolated>
class RoiCurve {
 public:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): lets a table be written as {{0, 0.04}, {30, 0.02}}
  LOCKSTEP_FN RoiCurve(const RoiStep<Real> (&steps)[Steps]) {
    for (int step = 0; step < Steps; ++step) {
      // A loss of 100% would put the target at a price of 0, which means no target.
      constexpr double worst = -0.99;
      pieces_[step] = {steps[step].minutes * minute, greater(Real(worst), steps[step].profit), 0.0};
      for (int at = step; at > 0; --at) put_in_order(pieces_[at - 1], pieces_[at]);
    }
    for (int step = 0; step + 1 < Steps; ++step) {
      Piece& own = pieces_[step];
      const Piece& next = pieces_[step + 1];
      const Real length = next.from - own.from;
      own.slope = select(length > 0.0, (next.profit - own.profit) / length, 0.0);
    }
  }

  template <class When = bool>
  LOCKSTEP_FN void operator()(Orders<Real>& orders, const When& when = true) const {
    const Position<Real>& position = orders.position();
    const Real profit = select(when, after(position.now - position.entry_time), undefined);
    orders.keep_nearest_target(position.price_at_profit(profit, orders.costs().at_target));
    orders.entry_target().at_profit(select(when, after(0.0), undefined));
  }

 private:
  static constexpr double minute = millis_per_minute;

  struct Piece {
    Real from;
    Real profit;
    Real slope;
  };

  LOCKSTEP_FN static void put_in_order(Piece& first, Piece& second) {
    const auto swap = second.from < first.from;
    const Piece was = first;
    first = {lesser(second.from, was.from), select(swap, second.profit, was.profit), 0.0};
    second = {greater(was.from, second.from), select(swap, was.profit, second.profit), 0.0};
  }

  LOCKSTEP_FN Real after(const Real& held) const {
    Real profit = undefined;
    LOCKSTEP_UNROLL(8)
    for (const Piece& piece : pieces_) {
      const Real own =
          Interpolated ? piece.profit + piece.slope * (held - piece.from) : piece.profit;
      profit = select(held >= piece.from, own, profit);
    }
    return profit;
  }

  Piece pieces_[Steps];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
};

/// Takes profit at the level of the latest step that the time held has reached.
template <class Real, int Steps>
using RoiTable = RoiCurve<Real, Steps, false>;

/// Takes profit at a level that moves in a straight line from each step to the next.
template <class Real, int Steps>
using TimeWeightedRoi = RoiCurve<Real, Steps, true>;

}  // namespace lockstep
