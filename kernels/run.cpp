#include "kernels/run.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <future>

#include "kernels/cuda/gpus.hpp"
#include "kernels/loop/equity_stats.hpp"
#include "kernels/loop/paths.hpp"
#include "kernels/states.hpp"

namespace lockstep {
namespace {

/// Runs blocks of one job, and owns the memory that they need. Each thread has its own.
class BlockRunner {
 public:
  BlockRunner(const Kernel& kernel, const Job& job) : kernel_(&kernel), job_(&job) {
    states_.assign(kernel.state_size * job.pairs / sizeof(double), 0);
  }

  /// `first` is the number of the block's first set.
  void run(Block block, std::size_t first, TradeLog* log = nullptr) {
    Job job = *job_;
    if (job.paths.model != PathModel::real) {
      path_.resize(PathMaker::room_for(job) * sizeof(double));
      job = PathMaker(*job_, first, path_.data()).draw();
    }
    const std::size_t slots = kernel_->window_slots(block, job.timeframe);
    arena_.assign(slots * job.pairs * kernel_->lanes, undefined);
    block.ledger = &ledger_.open(job, kernel_->lanes, log, job.is_one_plain_pair());
    block.states = states_.data();
    block.arena = arena_.data();
    (job.is_one_plain_pair() ? kernel_->one_pair : kernel_->portfolio)(job, block);
  }

  void run_by_day(Block block, std::size_t first, DailyReturns& daily) {
    const std::size_t lanes = kernel_->lanes;
    days_.assign(daily.days * lanes, 0);
    block.daily_returns = days_.data();
    run(block, first);
    for (int lane = 0; lane < block.sets; ++lane) {
      for (std::size_t day = 0; day < daily.days; ++day) {
        daily.values[(first + lane) * daily.days + day] = block.daily_returns[day * lanes + lane];
      }
    }
  }

 private:
  const Kernel* kernel_;
  const Job* job_;
  LedgerStore ledger_;
  AlignedDoubles states_;
  AlignedDoubles arena_;
  AlignedDoubles days_;
  std::vector<std::byte> path_;
};

std::vector<Summary> run_on_cpu(const Backend& backend, const Job& job, const ParamSets& sets,
                                const Supervision& supervision, DailyReturns* daily) {
  // Lanes share their candles, so each random path needs a block of its own.
  const std::size_t lanes = job.paths.model == PathModel::real ? backend.kernel->lanes : 1;
  std::vector<Summary> summaries(sets.size());
  std::vector<BlockRunner> runners(backend.threads, BlockRunner(*backend.kernel, job));
  std::atomic<std::size_t> claimed = 0;
  std::atomic<std::size_t> done = 0;

  const auto run_next_block = [&](BlockRunner& runner) {
    const std::size_t first = claimed.fetch_add(lanes, std::memory_order_relaxed);
    if (first >= summaries.size() || supervision.stop.stop_requested()) return false;
    const std::size_t count = std::min(lanes, summaries.size() - first);
    const Block block{sets[first].data(), static_cast<int>(count), &summaries[first]};
    if (daily != nullptr) {
      runner.run_by_day(block, first, *daily);
    } else {
      runner.run(block, first);
    }
    done.fetch_add(count, std::memory_order_relaxed);
    return true;
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t index = 1; index < runners.size(); ++index) {
    helpers.push_back(std::async(std::launch::async, [&, index] {
      while (run_next_block(runners[index])) {
      }
    }));
  }
  while (run_next_block(runners.front())) {
    if (supervision.on_progress) supervision.on_progress(done.load(std::memory_order_relaxed));
  }
  for (std::future<void>& helper : helpers) helper.get();
  if (done != summaries.size()) throw Cancelled();
  return summaries;
}

/// The loop cannot allocate, so a run whose trades outgrow the first guess is made again.
template <class Attempt>
std::vector<Trade> collect_trades(const Attempt& attempt) {
  constexpr std::size_t first_guess = 4096;
  std::vector<Trade> trades(first_guess);
  for (;;) {
    TradeLog log{.trades = trades.data(), .capacity = trades.size()};
    attempt(log);
    trades.resize(log.count);
    if (log.count <= log.capacity) return trades;
  }
}

/// A ledger that records each change of a position after a row's fills.
struct HistoryLedger : Ledger {
  HistoryLedger(const Ledger& ledger, std::span<PositionHistory> of_pairs)
      : Ledger(ledger), histories(of_pairs), make_fills(std::exchange(settle, &settle_and_note)) {}

  static void settle_and_note(const Ledger& ledger, const Job& job, std::size_t row,
                              bool liquidate) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): no other ledger calls this
    const auto& own = static_cast<const HistoryLedger&>(ledger);
    own.make_fills(ledger, job, row, liquidate);
    const Millis time = job.candles[row * job.pairs].time;
    for (int pair = 0; pair < job.pairs; ++pair) {
      const PositionState<double>& held = ledger.slot(pair, 0).trip.held;
      PositionHistory& history = own.histories[pair];
      if (!are_identical(held,
                         history.empty() ? PositionState<double>() : history.rbegin()->second))
        history[time] = held;
    }
  }

  std::span<PositionHistory> histories;
  decltype(settle) make_fills;
};

}  // namespace

bool same_bits(const Summary& one, const Summary& other) {
  using Figures = std::array<double, sizeof(Summary) / sizeof(double)>;
  return std::ranges::equal(
      std::bit_cast<Figures>(one), std::bit_cast<Figures>(other), [](double left, double right) {
        return std::bit_cast<std::uint64_t>(left) == std::bit_cast<std::uint64_t>(right) ||
               (!is_defined(left) && !is_defined(right));
      });
}

std::size_t richest(std::span<const Summary> summaries) {
  return std::ranges::max_element(summaries, {}, &Summary::final_equity) - summaries.begin();
}

std::vector<Summary> run_sets(const Backend& backend, const Job& job, const ParamSets& sets,
                              const Supervision& supervision) {
  if (const auto& gpu = backend.gpu) {
    return gpu->gpus->run(*gpu->strategy, gpu->code, job, sets, supervision);
  }
  return run_on_cpu(backend, job, sets, supervision, nullptr);
}

DailyReturns daily_returns(const Backend& backend, const Job& job, const ParamSets& sets,
                           const Supervision& supervision) {
  DailyReturns daily;
  Millis day_end = 0;
  for (std::size_t row = job.warmup_rows; row < job.rows; ++row) {
    const Millis time = job.candles[row * job.pairs].time;
    if (daily.days > 0 && time < day_end) continue;
    day_end = end_of_day(time);
    ++daily.days;
  }
  daily.values.resize(daily.days * sets.size());
  run_on_cpu(backend, job, sets, supervision, &daily);
  return daily;
}

Run run_set(const Backend& backend, const Job& job, std::span<const double> params) {
  BlockRunner runner(*backend.kernel, job);
  Run run;
  run.trades = collect_trades([&](TradeLog& log) {
    runner.run({.params = params.data(), .sets = 1, .summaries = &run.summary}, 0, &log);
    run.departures = log.departures;
  });
  if (backend.gpu) {
    run.summary = run_sets(backend, job, {params.size(), {params.begin(), params.end()}}).front();
  }
  return run;
}

Curves record(const StrategyModule& strategy, const Job& job, std::span<const double> params,
              bool with_traces) {
  const std::size_t rows = job.rows - job.warmup_rows;
  Curves curves;
  curves.equity.resize(rows);
  if (with_traces) curves.traces.assign(rows * job.pairs * strategy.traces.size(), undefined);
  LedgerStore store;
  StrategyStates(strategy, params, job.timeframe, job.pairs, {}, job.is_live)
      .run(job, store.open(job, 1, nullptr),
           {curves.equity.data(), curves.traces.empty() ? nullptr : curves.traces.data()}, true);
  return curves;
}

std::vector<Trade> resume(const StrategyModule& strategy, const Job& job,
                          std::span<const double> params, Progress& progress,
                          std::vector<double>* equity) {
  if (std::ssize(progress.books) != job.pairs) {
    throw std::invalid_argument("a saved backtest does not fit its pairs");
  }
  Recording recording;
  if (equity != nullptr) {
    const std::size_t earlier = equity->size();
    equity->resize(earlier + job.rows - job.warmup_rows);
    recording.equity = equity->data() + earlier;
  }
  const Progress before = progress;
  return collect_trades([&](TradeLog& log) {
    progress.histories = before.histories;
    LedgerStore store;
    const HistoryLedger ledger(store.reopen(job, before.books, before.cash, before.equity, &log),
                               progress.histories);
    StrategyStates states(strategy, params, job.timeframe, job.pairs, before.states);
    states.run(job, ledger, recording, false);
    progress.cash = *ledger.cash;
    progress.equity = *ledger.equity;
    progress.books.assign(ledger.slots, ledger.slots + job.pairs);
    progress.states = states.save();
  });
}

PositionState<double> held_at(const PositionHistory& history, Millis time) {
  const auto after = history.upper_bound(time);
  return after == history.begin() ? PositionState<double>() : std::prev(after)->second;
}

bool are_identical(const PositionState<double>& one, const PositionState<double>& other) {
  using Words = std::array<std::uint64_t, Ledger::position_fields>;
  return std::bit_cast<Words>(one) == std::bit_cast<Words>(other);
}

}  // namespace lockstep
