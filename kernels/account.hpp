// The bookkeeping of a backtest: one wallet, and a book for each pair.
#pragma once

#include "kernels/fill_rules.hpp"
#include "kernels/job.hpp"

namespace lockstep {

template <class Real>
struct Book {
  Position<Real> position;
  Real cost = 0.0;  ///< What the entry took from the wallet, fee included.
  Real entry_fee = 0.0;
  Real signal_time = 0.0;
  Levels<Real> levels;
  Orders<Real> orders;      ///< As asked for at the pair's latest close, less what has filled.
  bool has_orders = false;  ///< Some lane is entering or exiting.
  Millis decided_at = 0;    ///< The pair's latest candle.
};

template <class Real>
struct Account {
  Real cash;
  Real open_positions = 0.0;
  Real trades = 0.0;
  Real wins = 0.0;
  Real skipped_entries = 0.0;
  Real gross_profit = 0.0;
  Real gross_loss = 0.0;
  Real fees = 0.0;

  LOCKSTEP_FN explicit Account(const Real& initial) : cash(initial) {}

  /// Carries out the book's entry, in the lanes that asked for one and can afford it.
  LOCKSTEP_FN void enter(Book<Real>& book, const Candle& candle, const Job& job, int pair) {
    const Instrument& instrument = job.instruments[pair];
    const double price = buy_price(candle.open, job.terms, instrument);
    const Real free_slots = static_cast<double>(job.terms.slots(job.pairs)) - open_positions;
    const Real quantity = entry_quantity(cash, free_slots, price, job.terms, instrument);
    const auto fills = book.orders.entering && quantity > 0.0;
    const Real value = quantity * price;
    const Real fee = value * job.terms.taker_fee;

    skipped_entries += select(book.orders.entering && !fills, 1.0, 0.0);
    open_positions += select(fills, 1.0, 0.0);
    cash -= select(fills, value + fee, 0.0);

    Position<Real>& position = book.position;
    position.quantity = select(fills, quantity, position.quantity);
    position.entry_price = select(fills, price, position.entry_price);
    position.entry_time = select(fills, static_cast<double>(candle.time), position.entry_time);
    book.signal_time = select(fills, static_cast<double>(book.decided_at), book.signal_time);
    book.cost = select(fills, value + fee, book.cost);
    book.entry_fee = select(fills, fee, book.entry_fee);
    book.levels = levels_for(position, book.orders, instrument);
  }

  /// `trade` brings the pair, the time, and the reason for an exit at neither level.
  LOCKSTEP_FN void leave(Book<Real>& book, const Exit<Real>& exit, const Terms& terms, Trade trade,
                         TradeLog* log) {
    const Real value = book.position.quantity * exit.price;
    const Real fee = value * exit_fee_rate(exit, terms);
    const Real both_fees = select(exit.fills, book.entry_fee + fee, 0.0);
    const Real profit = select(exit.fills, value - fee - book.cost, 0.0);
    const Real closed = select(exit.fills, 1.0, 0.0);

    if (log != nullptr && lane(closed, 0) > 0) {
      trade.signal_time = static_cast<Millis>(lane(book.signal_time, 0));
      trade.entry_time = static_cast<Millis>(lane(book.position.entry_time, 0));
      trade.entry_price = lane(book.position.entry_price, 0);
      trade.exit_price = lane(exit.price, 0);
      trade.quantity = lane(book.position.quantity, 0);
      trade.fees = lane(both_fees, 0);
      trade.profit = lane(profit, 0);
      if (lane(select(exit.at_stop, 1.0, 0.0), 0) > 0) trade.reason = ExitReason::stop;
      if (lane(select(exit.at_target, 1.0, 0.0), 0) > 0) trade.reason = ExitReason::target;
      if (log->count < log->capacity) log->trades[log->count] = trade;
      ++log->count;
    }

    cash += select(exit.fills, value - fee, 0.0);
    open_positions -= closed;
    trades += closed;
    wins += select(profit > 0.0, 1.0, 0.0);
    gross_profit += greater(profit, Real(0.0));
    gross_loss -= lesser(profit, Real(0.0));
    fees += both_fees;

    book.position.quantity = select(exit.fills, 0.0, book.position.quantity);
    book.levels.stop = select(exit.fills, undefined, book.levels.stop);
    book.levels.target = select(exit.fills, undefined, book.levels.target);
  }
};

}  // namespace lockstep
