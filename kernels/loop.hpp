// The candle loop. Every back end, and the backtest that shadows the daemon, is this code with a
// different Real. An any_lane() branch only skips work that would change no lane, which is why
// results cannot depend on which parameter sets share a Pack.
#pragma once

#include "kernels/account.hpp"
#include "kernels/equity_stats.hpp"
#include "strategy/strategy.hpp"

namespace lockstep {

/// With `OnePair` the loops over pairs vanish, and the state can live in registers.
template <template <class> class S, class Real, bool OnePair>
class Loop {
 public:
  /// `strategies` and `books` hold one element a pair. `log` may be null.
  LOCKSTEP_FN Loop(const Job& job, S<Real>* strategies, Book<Real>* books, Account<Real>& account,
                   TradeLog* log)
      : job_(job), strategies_(strategies), books_(books), account_(account), log_(log) {}

  /// Shows the strategies the warm-up rows, and discards what they ask for.
  LOCKSTEP_FN void warm_up() {
    for (std::size_t index = 0; index < job_.warmup_rows; ++index) {
      const Candle* row = row_at(index);
      for (int pair = 0; pair < pairs(); ++pair) {
        if (!present(row[pair])) continue;
        Orders<Real> discarded;
        strategies_[pair].on_candle(row[pair], Position<Real>{}, discarded);
      }
    }
  }

  /// Trades the other rows. `liquidate` closes what is open after the last of them.
  LOCKSTEP_FN void trade(EquityStats<Real>& stats, bool liquidate) {
    const Candle* row = row_at(job_.warmup_rows);
    const Candle* const end = row_at(job_.rows);
    while (row != end) {
      const Millis day_end = end_of_day(row->time);
      do {
        if (something_fills(row)) [[unlikely]] {
          fill(row);
        }
        if (row + pairs() == end && liquidate) [[unlikely]] {
          close_all(row);
        }
        stats.record(equity(row));
        decide(row);
        row += pairs();
      } while (row != end && row->time < day_end);
      stats.end_day();
    }
    stats.measure_fall();
  }

 private:
  LOCKSTEP_FN int pairs() const { return OnePair ? 1 : job_.pairs; }
  LOCKSTEP_FN static bool present(const Candle& candle) { return OnePair || exists(candle); }
  LOCKSTEP_FN const Candle* row_at(std::size_t index) const {
    return job_.candles + index * pairs();
  }

  LOCKSTEP_FN static bool reaches_a_level(const Book<Real>& book, const Candle& candle) {
    return any_lane(book.levels.stopped_at(candle.low) ||
                    book.levels.target_passed_at(candle.high));
  }

  LOCKSTEP_FN bool something_fills(const Candle* row) const {
    for (int pair = 0; pair < pairs(); ++pair) {
      if (books_[pair].has_orders || reaches_a_level(books_[pair], row[pair])) return true;
    }
    return false;
  }

  LOCKSTEP_FN void fill(const Candle* row) {
    for (int pair = 0; pair < pairs(); ++pair) {
      if (!present(row[pair])) continue;
      const Book<Real>& book = books_[pair];
      leave(pair, row->time, ExitReason::signal,
            exit_at_open(row[pair], book.orders.exiting, book.levels, job_.terms,
                         job_.instruments[pair]));
    }
    for (int pair = 0; pair < pairs(); ++pair) {
      if (!present(row[pair])) continue;
      Book<Real>& book = books_[pair];
      if (any_lane(book.orders.entering)) account_.enter(book, row[pair], job_, pair);
      book.orders.entering = false;
      book.orders.exiting = false;
      book.has_orders = false;
    }
    for (int pair = 0; pair < pairs(); ++pair) {
      if (!reaches_a_level(books_[pair], row[pair])) continue;
      leave(pair, row->time, ExitReason::signal,
            exit_inside(row[pair], books_[pair].levels, job_.terms, job_.instruments[pair]));
    }
  }

  LOCKSTEP_FN void close_all(const Candle* row) {
    for (int pair = 0; pair < pairs(); ++pair) {
      const Book<Real>& book = books_[pair];
      const Real price = sell_price(row[pair].close, job_.terms, job_.instruments[pair]);
      leave(pair, present(row[pair]) ? row->time : book.decided_at, ExitReason::end_of_data,
            {book.position.is_open(), false, false, price});
    }
  }

  LOCKSTEP_FN void leave(int pair, Millis time, ExitReason reason, const Exit<Real>& exit) {
    if (!any_lane(exit.fills)) return;
    account_.leave(books_[pair], exit, job_.terms,
                   {.pair = pair, .exit_time = time, .reason = reason}, log_);
  }

  LOCKSTEP_FN Real equity(const Candle* row) const {
    Real total = account_.cash;
    for (int pair = 0; pair < pairs(); ++pair) {
      total += books_[pair].position.quantity * row[pair].close;
    }
    return total;
  }

  LOCKSTEP_FN void decide(const Candle* row) {
    for (int pair = 0; pair < pairs(); ++pair) {
      if (!present(row[pair])) continue;
      Book<Real>& book = books_[pair];
      Orders<Real> orders;
      strategies_[pair].on_candle(row[pair], book.position, orders);
      book.decided_at = row->time;

      const bool moves_levels = any_lane(orders.stop_fraction != book.orders.stop_fraction ||
                                         orders.target_fraction != book.orders.target_fraction);
      if (moves_levels) [[unlikely]] {
        book.orders.protect(orders.stop_fraction, orders.target_fraction);
        book.levels = levels_for(book.position, orders, job_.instruments[pair]);
      }
      if (any_lane(orders.entering || orders.exiting)) [[unlikely]] {
        drop_impossible(orders, book.position);
        book.orders.entering = orders.entering;
        book.orders.exiting = orders.exiting;
        book.has_orders = any_lane(orders.entering || orders.exiting);
      }
    }
  }

  const Job& job_;
  S<Real>* strategies_;
  Book<Real>* books_;
  Account<Real>& account_;
  TradeLog* log_;
};

}  // namespace lockstep
