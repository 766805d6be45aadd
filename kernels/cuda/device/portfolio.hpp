// A GPU thread's candle loop for any job. Its pairs are in memory, so a candle on which nothing
// happens touches as little as it can: it reads only the positions that are held, and writes only
// what has changed.
#pragma once

#include "kernels/cuda/device/books.hpp"
#include "kernels/cuda/device/gathered.hpp"
#include "kernels/cuda/device/warp.hpp"

namespace lockstep::inline backtester {

template <class S>
class PortfolioThread {
 public:
  LOCKSTEP_FN static void run(const Launch& launch, std::size_t set) {
    if (launch.first_row != launch.end_row) PortfolioThread(launch, set).trade();
    if (!launch.finishes) return;
    const OwnBooks books(launch, set);
    const std::size_t last = launch.job.rows - 1;
    if (launch.job.rows > launch.job.warmup_rows) {
      OwnBooks::settle_portfolio(launch, set, last, books.list_due_pairs(),
                                 books.progress().stats.equity, {});
      if (books.at_market()) books.close_at_market(last);
    }
    books.write_summary();
  }

 private:
  static constexpr bool shorts = goes_short<S, double>;
  using OwnBooks = Books<shorts>;
  using OwnValuation = Valuation<double, warp_threads, false, shorts>;

  LOCKSTEP_FN PortfolioThread(const Launch& launch, std::size_t set)
      : launch_(launch),
        set_(set),
        job_(launch.job_of(set)),
        books_(launch, set),
        costs_(exit_costs(job_.terms)),
        stats_(books_.progress().stats),
        cash_(books_.progress().cash),
        busy_(books_.busy_pairs()),
        due_count_(books_.list_due_pairs()),
        values_(launch, set) {
    stats_.daily_returns = nullptr;
  }

  LOCKSTEP_FN void trade() {
    bool at_risk = books_.due_in(0).at_risk != 0;
    for (std::size_t row = launch_.first_row; row != launch_.end_row;) {
      const Millis day_end = end_of_day(time_of(row));
      do {
        if (launch_.trades() && (due_count_ != 0 || at_risk)) [[unlikely]] {
          busy_ = OwnBooks::settle_portfolio(launch_, set_, row, due_count_, stats_.equity, busy_);
          cash_ = books_.progress().cash;
        }
        wait_for_warp();
        at_risk = step(row++);
      } while (row != launch_.end_row && time_of(row) < day_end);
      if (launch_.trades() && time_of(row) >= day_end) stats_.end_day();
    }
    books_.progress().stats = stats_;
  }

  LOCKSTEP_FN Millis time_of(std::size_t row) const { return job_.candles[row * job_.pairs].time; }

  /// Calls the strategies and values the account at the row's close. Returns whether the account
  /// may be closed out in the next row.
  LOCKSTEP_FN bool step(std::size_t row) {
    const OwnValuation valuation(job_, &cash_, books_.positions());
    const Millis next_open = time_of(row + 1);
    const auto now = static_cast<double>(close_of(time_of(row), job_.timeframe, next_open));
    // The pairs that this sum leaves out would add 0.
    double equity = cash_;
    due_count_ = 0;
    std::size_t cell = row * job_.pairs;
    StateWord* words = strategy_words<S>(launch_, set_, 0);
    for (int pair = 0; pair < job_.pairs;
         ++pair, ++cell, words += Gathered<S>::words * warp_threads) {
      Position<double> position{books_.published(pair).flat(), now};
      if (busy_.held.may_have(pair)) {
        position = {books_.published(pair).held(shorts), now};
        equity += valuation.value_at(pair, job_.candles[cell].close);
      }
      if (exists(job_.candles[cell])) [[likely]] {
        decide(Gathered<S>(words), row, pair, position, next_open);
      } else if (exists(job_.candles[cell + job_.pairs]) && books_.due_in(pair).due != 0) {
        books_.due_pairs()[due_count_++] = pair;
      }
      values_.move_on();
    }
    if (!launch_.trades()) return false;
    if (job_.terms.on_margin() || job_.terms.charges_holding()) equity = valuation.equity(row);
    stats_.record(equity);
    if (!valuation.has_closeouts() || !busy_.held.may_have_any()) return false;
    if (valuation.may_close_out(row + 1, equity) == 0) return false;
    books_.due_in(0).at_risk = 1;
    return true;
  }

  LOCKSTEP_FN void decide(Gathered<S>&& strategy, std::size_t row, int pair,
                          const Position<double>& position, Millis next_open) {
    const std::size_t cell = row * job_.pairs + pair;
    LongShortOrders<double> orders(position, costs_, nullptr);
    values_.call(strategy.get(), context_at<S>(job_, row, cell, next_open), position, orders);
    strategy.store_changes();

    const OrderIntents<double>& intents = orders.intents();
    const MayFill<double, shorts> may_fill(intents, position);
    bool due = may_fill.entry();
    if (!due && !busy_.held.may_have(pair)) [[likely]] {
      return;
    }
    due = due || (busy_.resting.may_have(pair) && books_.due_in(pair).resting != 0);
    double earlier_stop = undefined;
    if (position.is_open()) {
      earlier_stop = exchange_stop(pair, intents.signed_stop.value);
      const std::size_t next = cell + job_.pairs;
      // No one knows the prices after a gap, so the position's levels must be ready for them.
      due = due || may_fill.change() || !exists(job_.candles[next]) ||
            may_fill.at_level(Reach::of(job_.quotes(next), launch_.ticks[pair]));
    }
    if (due && launch_.trades()) [[unlikely]] {
      place(row, pair, intents, position.is_open(), earlier_stop);
    }
  }

  /// Returns the stop of the close before. A flat pair needs none, since an entry sets it.
  LOCKSTEP_FN double exchange_stop(int pair, double stop) const {
    double& kept = books_.published(pair)[Field::signed_stop];
    const double earlier = kept;
    if (stop != earlier && (is_defined(stop) || is_defined(earlier))) kept = stop;
    return earlier;
  }

  LOCKSTEP_FN void place(std::size_t row, int pair, const OrderIntents<double>& intents,
                         bool is_open, double earlier_stop) {
    PendingOrders<double>& orders = books_.pending(pair);
    orders.take(intents, is_open);
    const bool keeps_stop = is_open && intents.has_unusable_stop;
    if (!shorts && !keeps_stop && orders.are_at_market(lanes_of(is_open)) && books_.at_market()) {
      books_.sign(row, pair, job_);
    } else {
      OwnBooks::plan(launch_, set_, row, pair, keeps_stop, earlier_stop);
    }
    books_.due_pairs()[due_count_++] = pair;
  }

  const Launch& launch_;
  std::size_t set_;
  Job job_;
  OwnBooks books_;
  ExitCosts costs_;
  EquityStats<double> stats_;
  double cash_;
  BusyPairs busy_;
  int due_count_;  ///< How many pairs are listed as due in the next row.
  TileCursor<S> values_;
};

}  // namespace lockstep::inline backtester
