#pragma once

#include "strategy/strategy.hpp"

/// Reads two columns and another pair, and traces what it sees of them.
template <class Real>
struct Reader {
  static constexpr const char* name = "reader";
  static constexpr auto columns = lockstep::column_names("score", "allowed");
  static constexpr auto other_pairs = lockstep::pair_names("LEAD/USDT");
  static constexpr auto traces = lockstep::trace_names("score", "close", "allowed");
  static constexpr std::array params{lockstep::float_param("level", 0, -3, 3)};

  Real level;

  LOCKSTEP_FN explicit Reader(const Real& least_score) : level(least_score) {}

  LOCKSTEP_FN Real warmup() const { return Real(0); }

  LOCKSTEP_FN void on_candle(const lockstep::Context& candle,
                             const lockstep::Position<Real>& /*position*/,
                             lockstep::Orders<Real>& orders) const {
    const lockstep::Candle& lead = candle.other(other_pairs["LEAD/USDT"]);
    const Real score(candle.column(columns["score"]));
    if (lead.close > lead.open && candle.column(columns["allowed"]) > 0)
      orders.enter_long(score > level);
    orders.exit(score < level);
    orders.trace(traces["score"], score);
    orders.trace(traces["close"], Real(lead.close));
    orders.trace(traces["allowed"], Real(candle.column(columns["allowed"])));
  }
};

LOCKSTEP_STRATEGY(Reader);
