#include "daemon/evaluation/evaluate.hpp"

#include <algorithm>
#include <chrono>

#include "backtest/grid.hpp"
#include "backtest/output.hpp"
#include "base/json.hpp"
#include "daemon/briefing.hpp"
#include "daemon/evaluation/shadow.hpp"

namespace lockstep {
namespace {

struct Snapshot {
  Shadow shadow;
  std::vector<Epoch> epochs;  ///< From the shadow's own.
  Millis trading_start = 0;
  Millis last_bar = 0;
  std::vector<NamedTrade> new_trades;
  std::set<Signal> open_signals;
};

/// Candles are read later: those up to the last bar no longer change.
Snapshot take_snapshot(JournalReader& journal) {
  Snapshot snapshot;
  journal.database().transact([&] {
    const auto last_bar = journal.last_bar();
    if (!last_bar) throw std::logic_error("no candle has been traded yet");
    snapshot.last_bar = *last_bar;
    snapshot.shadow = load_shadow(journal.shadow_checkpoint());
    snapshot.epochs = journal.epochs(snapshot.shadow.epoch);
    snapshot.trading_start = journal.trading_start().value_or(0);
    snapshot.new_trades = journal.trades(snapshot.shadow.last_live_trade);
    snapshot.open_signals = journal.open_signals();
  });
  return snapshot;
}

/// Adds `backend`, `digest` and `neighbours` to the result.
void rank_neighbours(JournalReader& journal, const Snapshot& snapshot,
                     const EvaluationConfig& config, const std::stop_token& stop, Json& result) {
  constexpr std::size_t most_candles = 1'000'000;
  const Epoch& epoch = snapshot.epochs.back();
  const Settings& settings = epoch.settings;
  const StrategyModule& strategy = *settings.strategy.module;
  const Millis end = snapshot.last_bar + settings.timeframe;
  const Millis longest =
      settings.timeframe * static_cast<Millis>(most_candles / settings.pairs.size());
  const Millis from = std::max(snapshot.trading_start,
                               end - std::clamp(config.window, settings.timeframe, longest));

  const Market market =
      briefed_market(journal, settings, from - std::min(epoch.warmup, longest), end);
  const std::size_t first = market.row_from(from);
  const ParamSets sets = neighbourhood(settings.strategy);
  Compute compute = config.compute;
  compute.must_finish = true;
  if (first == market.rows()) {
    // Every pair is new, and none has a candle in the window.
    result["backend"] = backend_json(choose_backend(strategy, compute, sets.size()));
    result["digest"] = result["neighbours"] = nullptr;
    return;
  }
  const MetricField& objective = metric_named("total_return");
  const SweepResult swept = sweep(strategy, sets, market.job(settings.terms, first, market.rows()),
                                  compute, objective, {.stop = stop});

  result["backend"] = backend_json(swept.backend);
  result["digest"] = swept.digest;
  result["neighbours"] = {
      {"from", format_time(market.time(first))},
      {"objective", objective.name},
      {"sets", sets.size()},
      {"rank", rank_of(swept, objective, 0)},
      {"live", set_json(strategy, sets, swept, 0)},
      {"best", set_json(strategy, sets, swept, best_sets(swept, objective, 1).front())}};
}

}  // namespace

EvaluationRecord evaluate(const std::filesystem::path& state_folder, const EvaluationConfig& config,
                          const std::stop_token& stop) {
  const auto started = std::chrono::steady_clock::now();
  JournalReader journal(state_folder);
  Snapshot snapshot = take_snapshot(journal);
  Shadow& shadow = snapshot.shadow;

  const Millis end = snapshot.last_bar + snapshot.epochs.back().settings.timeframe;
  const std::vector<NamedTrade> backtest = shadow.advance(journal, snapshot.epochs, end, stop);
  EvaluationRecord record{.id = ++shadow.evaluations};
  for (const Match& match : shadow.matcher.update(snapshot.new_trades, backtest,
                                                  snapshot.open_signals, shadow.open_signals())) {
    record.matches.push_back(to_text(match_json(match)));
  }
  if (!snapshot.new_trades.empty()) shadow.last_live_trade = snapshot.new_trades.back().id;
  record.shadow = save_shadow(shadow);

  Json result{{"id", record.id},
              {"time", format_time(wall_time())},
              {"last_candle", format_time(snapshot.last_bar)},
              {"epoch", shadow.epoch},
              {"alignment", alignment_json(shadow.matcher)}};
  rank_neighbours(journal, snapshot, config, stop, result);
  result["seconds"] =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  record.result = to_text(result);
  return record;
}

}  // namespace lockstep
