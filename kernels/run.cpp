#include "kernels/run.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

#include "kernels/cuda/gpus.hpp"
#include "kernels/loop/equity_stats.hpp"
#include "kernels/loop/paths.hpp"
#include "kernels/states.hpp"
#include "kernels/sweep/set_group.hpp"
#include "kernels/sweep/set_order.hpp"

namespace lockstep {
namespace {

/// Runs the sets at these indexes as one group, or as several if one would take too much memory.
void run_group(const Kernel& kernel, const Job& job, const ParamSets& sets,
               std::span<const std::size_t> indexes, std::span<Summary> summaries,
               DailyReturns* daily, Tally& tally) {
  constexpr std::size_t most_bytes = std::size_t{48} << 20U;
  SetGroup group(kernel, job, sets.at(indexes));
  const std::size_t blocks = (indexes.size() + kernel.lanes - 1) / kernel.lanes;
  if (blocks > 1 && group.bytes() > most_bytes) {
    const std::size_t half = blocks / 2 * kernel.lanes;
    run_group(kernel, job, sets, indexes.first(half), summaries, daily, tally);
    run_group(kernel, job, sets, indexes.subspan(half), summaries, daily, tally);
    return;
  }
  group.start(job, daily != nullptr ? daily->days : 0);
  group.advance(job, &tally);
  put_in_place(group.summaries(job), indexes, summaries);
  for (std::size_t set = 0; daily != nullptr && set < indexes.size(); ++set) {
    for (std::size_t day = 0; day < daily->days; ++day)
      daily->values[indexes[set] * daily->days + day] = group.daily_return(set, day);
  }
}

/// The job itself, or else its random path for that set, which is drawn into `room`.
Job job_of_set(const Backend& backend, const Job& job, std::size_t set,
               std::vector<std::byte>& room) {
  if (job.paths.model == PathModel::real) return job;
  room.resize(room_for_path(job) * sizeof(double));
  const LaneCode& code =
      backend.draws_in ? lane_code_of(*backend.draws_in) : lane_code_of(*backend.kernel);
  return code.draw_path(job, set, room.data());
}

std::vector<Summary> run_on_cpu(const Backend& backend, const Job& job, const ParamSets& sets,
                                const Supervision& supervision, DailyReturns* daily) {
  const std::size_t group = sets_in_a_group(backend, job, sets.size());
  const std::vector<std::size_t> order = order_of_sets(backend, job, sets);
  std::vector<Summary> summaries(sets.size());
  std::vector<std::vector<std::byte>> rooms(backend.threads);
  Tally tally(job, supervision);
  share_out((sets.size() + group - 1) / group, backend.threads, [&](std::size_t index, int thread) {
    const auto rest = std::span(order).subspan(index * group);
    run_group(*backend.kernel, job_of_set(backend, job, rest.front(), rooms[thread]), sets,
              rest.first(std::min(group, rest.size())), summaries, daily, tally);
  });
  return summaries;
}

std::vector<Summary> run_on_gpus(const Backend& backend, const Job& job, const ParamSets& sets,
                                 const Supervision& supervision) {
  const GpuChoice& gpu = *backend.gpu;
  const std::vector<std::size_t> order = order_of_sets(backend, job, sets);
  const auto as_given = [&](std::span<const Summary> ordered) {
    std::vector<Summary> summaries(ordered.size());
    put_in_place(ordered, order, summaries);
    return summaries;
  };
  Supervision own = supervision;
  own.winner = [&](std::span<const Summary> ordered) -> std::size_t {
    return std::ranges::find(order, supervision.winner(as_given(ordered))) - order.begin();
  };
  return as_given(gpu.gpus->run(*gpu.strategy, gpu.code, job, sets.at(order), own));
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

ParamSets ParamSets::at(std::span<const std::size_t> indexes) const {
  ParamSets chosen{.params = params, .empty_sets = indexes.size()};
  for (const std::size_t index : indexes) chosen.add((*this)[index]);
  return chosen;
}

bool same_bits(const Summary& one, const Summary& other) {
  using Figures = std::array<double, sizeof(Summary) / sizeof(double)>;
  return std::ranges::equal(
      std::bit_cast<Figures>(one), std::bit_cast<Figures>(other), [](double left, double right) {
        return std::bit_cast<std::uint64_t>(left) == std::bit_cast<std::uint64_t>(right) ||
               (!is_defined(left) && !is_defined(right));
      });
}

void demand_same_bits(const StrategyModule& strategy, std::span<const double> params,
                      const Summary& got, const Summary& expected) {
  if (same_bits(got, expected)) return;
  std::ostringstream text;
  text.precision(17);
  text << "the GPU's result for " << strategy.name << " differs from the CPU's:";
  for (std::size_t param = 0; param < params.size(); ++param)
    text << ' ' << strategy.params[param].name << '=' << params[param];
  text << " ends with equity " << got.final_equity << " against " << expected.final_equity
       << ". Either the GPU is faulty, or the strategy uses something that differs there, such "
          "as std::log or a member with no value";
  throw BitsDiffer(text.str());
}

std::size_t richest(std::span<const Summary> summaries) {
  return std::ranges::max_element(summaries, {}, &Summary::final_equity) - summaries.begin();
}

std::vector<Summary> run_sets(const Backend& backend, const Job& job, const ParamSets& sets,
                              const Supervision& supervision) {
  return backend.gpu ? run_on_gpus(backend, job, sets, supervision)
                     : run_on_cpu(backend, job, sets, supervision, nullptr);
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
  std::vector<std::byte> room;
  const Job own = job_of_set(backend, job, 0, room);
  Run run;
  run.trades = collect_trades([&](TradeLog& log) {
    SetGroup group(*backend.kernel, own, {params.size(), {params.begin(), params.end()}});
    group.start(own, 0, &log);
    group.advance(own);
    run.summary = group.summaries(own).front();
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
  using Words = std::array<std::uint64_t, sizeof(PositionState<double>) / sizeof(double)>;
  return std::bit_cast<Words>(one) == std::bit_cast<Words>(other);
}

}  // namespace lockstep
