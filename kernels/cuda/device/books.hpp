// A set's ledger in the GPU's memory, and the work on it that is too rare or too long to inline.
#pragma once

#include <new>

#include "kernels/cuda/device/launch.hpp"
#include "kernels/execution/settle.hpp"
#include "kernels/loop/due.hpp"

namespace lockstep::inline backtester {

/// One bit for each pair, so that a register can spare the loads for pairs with nothing in them.
/// The last bit stands for all further pairs, and is never cleared.
class PairBits {
 public:
  LOCKSTEP_FN bool may_have(int pair) const { return (bits_ & bit_of(pair)) != 0; }
  LOCKSTEP_FN bool may_have_any() const { return bits_ != 0; }
  LOCKSTEP_FN void set(int pair, bool has) {
    if (has) {
      bits_ |= bit_of(pair);
    } else if (pair < last) {
      bits_ &= ~bit_of(pair);
    }
  }

 private:
  static constexpr int last = 63;
  LOCKSTEP_FN static LaneSet bit_of(int pair) { return LaneSet{1} << (pair < last ? pair : last); }

  LaneSet bits_ = 0;
};

struct BusyPairs {
  PairBits held;  ///< With a position or a resting entry.
  PairBits resting;
};

/// As on a CPU, MarketFills books a set's fills until its first order of another kind, and settle()
/// from then on. A strategy that `Shorts` begins with settle(). The functions that are out of line
/// are static, so that calling them takes the address of nothing in the caller's registers.
template <bool Shorts>
class Books {
 public:
  LOCKSTEP_FN Books(const Launch& launch, std::size_t set)
      : launch_(launch), set_(set), own_(launch.books.in_one_piece(set, launch.layout.progress)) {}

  LOCKSTEP_FN ThreadProgress& progress() const { return *reinterpret_cast<ThreadProgress*>(own_); }
  LOCKSTEP_FN bool at_market() const { return !Shorts && progress().at_market; }
  LOCKSTEP_FN double* positions() const { return launch_.books.interleaved(set_, 0); }
  LOCKSTEP_FN Published<double, warp_threads> published(int pair) const {
    return {positions(), pair};
  }
  LOCKSTEP_FN DueLanes& due_in(int pair) const {
    return launch_.books.interleaved<DueLanes>(
        set_, launch_.layout.due_lanes)[std::ptrdiff_t{pair} * warp_threads];
  }
  LOCKSTEP_FN PendingOrders<double>& pending(int pair) const {
    return reinterpret_cast<PendingOrders<double>*>(own_ + launch_.layout.pending)[pair];
  }
  /// Room for the list of the pairs that are due in a row.
  LOCKSTEP_FN int* due_pairs() const {
    return reinterpret_cast<int*>(own_ + launch_.layout.due_pairs);
  }

  LOCKSTEP_FN void open() const {
    // Later copies read the padding too.
    for (std::size_t word = 0; word < launch_.books.words - launch_.layout.progress; ++word)
      __builtin_memset(own_ + word, 0, sizeof(double));
    new (own_) ThreadProgress{
        {EquityStats<double>(job().terms.cash), !Shorts && allows_market_fills(job())}};
    const Ledger all = ledger();
    for (int pair = 0; pair < job().pairs; ++pair) {
      new (&pending(pair)) PendingOrders<double>{};
      new (&all.slot(pair, 0)) PositionSlot{};
    }
    all.clear(job());
  }

  /// Makes the pair due, with the orders of the close of `row`. pending() must have taken them.
  LOCKSTEP_FN void sign(std::size_t row, int pair, const Job& job) const {
    sign(pending(pair), row, pair, job);
    due_in(pair).due = 1;
  }
  LOCKSTEP_FN static void sign(PendingOrders<double>& orders, std::size_t row, int pair,
                               const Job& job) {
    const Candle& signal = job.candles[row * job.pairs + pair];
    orders.listed = job.eligibility_of(row, pair).listed;
    orders.signal_time = signal.time;
    orders.volume = signal.volume;
  }

  /// Leaves the pair's pending orders to settle(). It must not be due yet.
  LOCKSTEP_OUT_OF_LINE static void plan(const Launch& launch, std::size_t set, std::size_t row,
                                        int pair, bool keeps_stop, double earlier_stop) {
    const Books books(launch, set);
    if (books.at_market()) stop_filling_at_market(launch, set);
    books.sign(row, pair, books.job());
    if (keeps_stop) recall_stops(books.ledger(), books.job(), pair, 1, earlier_stop);
    revise(launch, set, pair, books.job().candles[row * launch.job.pairs + pair].close);
  }

  /// Makes the fills of a job with one pair, after plan(). With `liquidate` it closes the position.
  LOCKSTEP_OUT_OF_LINE static void settle_one_pair(const Launch& launch, std::size_t set,
                                                   std::size_t row, bool liquidate) {
    settle<true>(Books(launch, set).ledger(), launch.job, row, liquidate);
  }

  /// Makes the row's fills in the first `count` of due_pairs(). In the job's last row it closes all
  /// positions. `equity` is that of the close before.
  LOCKSTEP_OUT_OF_LINE static BusyPairs settle_portfolio(const Launch& launch, std::size_t set,
                                                         std::size_t row, int count, double equity,
                                                         BusyPairs busy) {
    const Books books(launch, set);
    books.progress().equity = equity;
    if (books.at_market() && equity <= 0) stop_filling_at_market(launch, set);
    if (!books.at_market()) {
      settle<false>(books.ledger(), books.job(), row, true);
      return books.busy_pairs();
    }
    books.fill_at_market(row, count);
    for (int index = 0; index < count; ++index) {
      const int pair = books.due_pairs()[index];
      busy.held.set(pair, books.published(pair).read(Field::quantity) > 0);
    }
    return busy;
  }

  LOCKSTEP_FN BusyPairs busy_pairs() const {
    BusyPairs busy;
    for (int pair = 0; pair < launch_.job.pairs; ++pair) {
      const bool rests = due_in(pair).resting != 0;
      busy.held.set(pair, rests || published(pair).read(Field::quantity) > 0);
      busy.resting.set(pair, rests);
    }
    return busy;
  }

  /// Fills due_pairs() from the ledger, and returns how many they are.
  LOCKSTEP_FN int list_due_pairs() const {
    int count = 0;
    for (int pair = 0; pair < launch_.job.pairs; ++pair) {
      if (due_in(pair).due != 0) due_pairs()[count++] = pair;
    }
    return count;
  }

  LOCKSTEP_FN void close_at_market(std::size_t row) const {
    const Ledger all = ledger();
    for (int pair = 0; pair < launch_.job.pairs; ++pair)
      at_market(all, row, 0).fills(pair).close_at_last_price();
  }

  /// The job's last row must have been settled, if it trades.
  LOCKSTEP_FN void write_summary() const {
    EquityStats<double> stats = progress().stats;
    if (job().rows > job().warmup_rows) {
      const Valuation<double, warp_threads, false, true> valuation(job(), &progress().cash,
                                                                   positions());
      stats.record(valuation.equity(job().rows - 1));
      stats.end_day();
    }
    stats.drawdown.measure_fall();
    launch_.summaries[set_] =
        summary_of(stats, at_market() ? progress().accounts.totals : progress().account.totals, 0);
  }

 private:
  LOCKSTEP_FN const Job& job() const {
    return launch_.has_paths() ? *launch_.path_of(set_) : launch_.job;
  }
  LOCKSTEP_FN Ledger ledger() const {
    return {.lanes = 1,
            .spacing = warp_threads,
            .accounts = &progress().account,
            .slots = reinterpret_cast<PositionSlot*>(own_ + launch_.layout.slots),
            .due_lanes = &due_in(0),
            .cash = &progress().cash,
            .equity = &progress().equity,
            .positions = positions()};
  }

  LOCKSTEP_FN MarketSettlement<double, warp_threads> at_market(const Ledger& all, std::size_t row,
                                                               int count) const {
    return {
        all, job(), row, due_pairs(), count, &pending(0), progress().accounts, progress().equity};
  }
  LOCKSTEP_FN void fill_at_market(std::size_t row, int count) const {
    const Ledger all = ledger();
    at_market(all, row, count).fill_in_steps();
  }

  /// Only a partial exit reads the signal's `close`, and MarketFills leaves none pending.
  LOCKSTEP_OUT_OF_LINE static void revise(const Launch& launch, std::size_t set, int pair,
                                          double close) {
    const Books books(launch, set);
    const PendingOrders<double>& orders = books.pending(pair);
    revise_plans(books.ledger(), launch.job, pair, 1, orders.decisions,
                 {.time = orders.signal_time, .close = close, .volume = orders.volume},
                 orders.listed);
  }

  LOCKSTEP_OUT_OF_LINE static void stop_filling_at_market(const Launch& launch, std::size_t set) {
    const Books books(launch, set);
    books.progress().at_market = false;
    hand_over<double, warp_threads>(books.progress().accounts, books.ledger(), launch.job);
    for (int pair = 0; pair < launch.job.pairs; ++pair) {
      if (books.due_in(pair).due != 0) revise(launch, set, pair, undefined);
    }
  }

  const Launch& launch_;
  std::size_t set_;
  double* own_;
};

}  // namespace lockstep::inline backtester
