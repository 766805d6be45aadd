#include "kernels/run.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace lockstep {
namespace {

/// Runs blocks of one job, with the memory that a portfolio needs. One for each thread.
class BlockRunner {
 public:
  BlockRunner(const Kernel& kernel, const Job& job)
      : kernel_(&kernel),
        job_(job),
        workspace_(kernel.workspace_per_pair * job.pairs / sizeof(Line) + 1) {}

  void run(Block block) {
    block.workspace = workspace_.data();
    (job_.pairs == 1 ? kernel_->one_pair : kernel_->portfolio)(job_, block);
  }

 private:
  struct alignas(workspace_alignment) Line {};

  const Kernel* kernel_;
  Job job_;
  std::vector<Line> workspace_;
};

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

}  // namespace

std::vector<Summary> run_sets(const Backend& backend, const Job& job, const ParamSets& sets,
                              const Supervision& supervision) {
  const std::size_t lanes = backend.kernel->lanes;
  std::vector<Summary> summaries(sets.size());
  std::vector<BlockRunner> runners(backend.threads, BlockRunner(*backend.kernel, job));
  std::atomic<std::size_t> claimed = 0;
  std::atomic<std::size_t> done = 0;

  const auto run_next_block = [&](BlockRunner& runner) {
    const std::size_t first = claimed.fetch_add(lanes, std::memory_order_relaxed);
    if (first >= summaries.size() || supervision.stop.stop_requested()) return false;
    const std::size_t count = std::min(lanes, summaries.size() - first);
    runner.run({.params = sets[first].data(),
                .sets = static_cast<int>(count),
                .summaries = &summaries[first]});
    done.fetch_add(count, std::memory_order_relaxed);
    return true;
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t index = 1; index < runners.size(); ++index) {
      helpers.emplace_back([&, index] {
        while (run_next_block(runners[index])) {
        }
      });
    }
    while (run_next_block(runners.front())) {
      if (supervision.on_progress) supervision.on_progress(done.load(std::memory_order_relaxed));
    }
  }
  if (done != summaries.size()) throw Cancelled();
  return summaries;
}

Run run_set(const Backend& backend, const Job& job, std::span<const double> params) {
  BlockRunner runner(*backend.kernel, job);
  Run run;
  run.trades = collect_trades([&](TradeLog& log) {
    runner.run({.params = params.data(), .sets = 1, .summaries = &run.summary, .log = &log});
  });
  return run;
}

std::vector<std::byte> fresh_states(const StrategyModule& strategy, std::span<const double> params,
                                    std::size_t pairs) {
  const std::size_t size = strategy.stepper.state_size;
  std::vector<std::byte> states(size * pairs);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    strategy.stepper.start(&states[pair * size], params.data());
  }
  return states;
}

std::vector<Trade> resume(const StrategyModule& strategy, const Job& job, Progress& progress) {
  const std::size_t pairs = job.pairs;
  if (progress.books.size() != pairs ||
      progress.states.size() != pairs * strategy.stepper.state_size) {
    throw std::invalid_argument("a saved backtest does not fit its strategy and pairs");
  }
  const Progress before = progress;
  return collect_trades([&](TradeLog& log) {
    progress = before;
    Account<double> account(progress.cash);
    for (const Book<double>& book : progress.books) {
      if (book.position.is_open()) account.open_positions += 1;
    }
    strategy.stepper.resume(job, progress.states.data(), progress.books.data(), account, &log);
    progress.cash = account.cash;
  });
}

}  // namespace lockstep
