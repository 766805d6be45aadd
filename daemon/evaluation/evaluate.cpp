#include "daemon/evaluation/evaluate.hpp"

#include <algorithm>

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/time/stopwatch.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/epochs/handover.hpp"
#include "daemon/evaluation/checkpoint.hpp"
#include "daemon/evaluation/neighbours.hpp"
#include "daemon/journal/queries/contracts.hpp"
#include "daemon/workers/takeover.hpp"
#include "daemon/workers/tracing.hpp"

namespace lockstep {
namespace {

std::set<Signal> united(std::set<Signal> one, std::set<Signal> other) {
  one.merge(other);
  return one;
}

/// One evaluation, from the checkpoint that the previous one left.
class Evaluation {
 public:
  Evaluation(const std::filesystem::path& folder, const EvaluationConfig& config,
             std::stop_token stop, SkippedParts skipped)
      : config_(config),
        stop_(std::move(stop)),
        skipped_(std::move(skipped)),
        journal_(folder),
        revised_journal_(folder) {
    journal_.in_one_snapshot([&] { take_snapshot(); });
    prepare_strategies();
  }

  EvaluationResult run(const PairCandles& refetched) {
    const Stopwatch running;
    const Settings& settings = epochs_.back().settings;
    const bool can_measure = can_measure_costs(settings);
    Calibrator costs(journal_, settings.timeframe, config_.calibrate && can_measure);
    const std::int64_t earlier_mismatches = state_.decisions.mismatches;
    record_.id = ++state_.evaluations;
    find_revisions(refetched);
    const Millis final_before = checked_until(refetched) - revisable_candles * settings.timeframe;
    explain_trades(costs, final_before);
    const Millis first_needed = needed_from();
    enter_phase(EvaluationPhase::neighbours);
    const NeighbourRanking ranking =
        skipped_.neighbours
            ? no_ranking(settings.strategy, config_.compute)
            : rank_neighbours(journal_, epochs_.back(), end_, config_, state_.decisions, stop_);
    enter_phase(EvaluationPhase::band);

    const DecisionCheck& decisions = state_.decisions;
    EvaluationSummary summary{.id = record_.id,
                              .last_candle = end_ - settings.timeframe,
                              .alignment = state_.attribution.totals(),
                              .decisions_checked = decisions.checked,
                              .mismatches = decisions.mismatches,
                              .revised_candles = state_.revised_candles,
                              .backend_name = ranking.backend.name};
    const Guards::Findings findings{decisions.mismatches - earlier_mismatches,
                                    decisions.first_mismatch, summary.alignment.unintended_gap()};
    summary.guards = state_.guards.review(journal_, epochs_.back(), end_, findings, config_, stop_);
    const MeasuredCosts measured =
        can_measure ? measure_costs(journal_, settings.timeframe, end_) : MeasuredCosts();
    record_.checkpoint = state_.save();
    record_.result = to_text(result_json(summary, measured, ranking, running.seconds()));
    return {std::move(record_), std::move(summary), first_needed, final_before};
  }

 private:
  Json result_json(const EvaluationSummary& summary, const MeasuredCosts& measured,
                   const NeighbourRanking& ranking, double seconds) const {
    return {{"id", summary.id},
            {"time", format_time(wall_time())},
            {"last_candle", format_time(summary.last_candle)},
            {"epoch", state_.followed.epoch},
            {"alignment", summary.alignment.json(state_.attribution.waiting())},
            {"decisions",
             {{"checked", summary.decisions_checked},
              {"mismatches", summary.mismatches},
              {"first_mismatch", text_or_null(state_.decisions.first_mismatch)}}},
            {"revised_candles", summary.revised_candles},
            {"calibration", measured.json()},
            {"guards", guards_json(summary.guards)},
            {"backend", backend_json(ranking.backend)},
            {"digest", text_or_null(ranking.digest)},
            {"neighbours", ranking.table},
            {"seconds", seconds}};
  }

  /// Reads what the daemon may still change. Closed trades and past candles can be read later.
  void take_snapshot() {
    const auto last_bar = journal_.last_bar();
    if (!last_bar) throw std::logic_error("no candle has been traded yet");
    state_ = Checkpoint::load(journal_.shadow_checkpoint());
    std::int64_t oldest = state_.revised.epoch;
    for (const auto& [signal, comparison] : state_.attribution.cases) {
      if (comparison.anchor.epoch > 0) oldest = std::min(oldest, comparison.anchor.epoch);
    }
    epochs_ = journal_.epochs(oldest);
    for (Epoch& epoch : epochs_) {
      // After an upgrade the epoch's module no longer loads, and the present one is the best guess.
      if (epoch.settings.strategy.module == nullptr)
        epoch.settings.strategy = epochs_.back().settings.strategy;
    }
    end_ = *last_bar + epochs_.back().settings.timeframe;
    live_trades_ = journal_.trades(state_.last_live_trade);
    last_payment_ = last_payment(journal_);
    if (last_payment_ > 0) {
      const std::int64_t first = state_.attribution.first_live_trade(state_.last_live_trade + 1);
      for (const NamedTrade& live : journal_.trades(first - 1)) state_.attribution.amend(live);
    }
    live_signals_ = journal_.open_signals();
  }

  /// Replaces each epoch's strategy that has failed with the present one. Otherwise it would fail
  /// on the same candle in every evaluation, long after its repair.
  void prepare_strategies() {
    const auto has_failed = [&](const StrategyChoice& strategy) {
      const std::pair name(std::string(strategy.module->code_id),
                           describe_set(*strategy.module, strategy.params.data()));
      return std::ranges::count(skipped_.failed_strategies, name) > 0;
    };
    for (Epoch& epoch : epochs_)
      epoch.settings.strategy.module = &traced(*epoch.settings.strategy.module);
    const StrategyChoice& present = epochs_.back().settings.strategy;
    if (has_failed(present)) return;
    // Under an id of its own the substitute is warmed up afresh, even where only its parameters
    // differ.
    substitute_id_ = fmt::format("that of epoch {}", epochs_.back().id);
    substitute_ = *present.module;
    substitute_.code_id = substitute_id_;
    for (Epoch& epoch : epochs_) {
      if (!has_failed(epoch.settings.strategy)) continue;
      epoch.settings.strategy = {&substitute_, present.params};
      epoch.settings.code_id.clear();
    }
  }

  Millis needed_from() const {
    // The guards judge one window by the one before.
    Millis first = std::min({end_ - 2 * config_.window, state_.backtest.next, state_.revised.next});
    for (const auto& [signal, comparison] : state_.attribution.cases) {
      if (comparison.steps.empty()) first = std::min(first, signal.second);
    }
    Millis lead = 0;
    for (const Epoch& epoch : epochs_) lead = std::max(lead, lead_of(epoch));
    return first - lead;
  }

  /// The daemon trades on while candles are fetched and this evaluation starts, so the journal may
  /// end long after them. Candles that nobody has compared with the venue's must not become final.
  Millis checked_until(const PairCandles& refetched) const {
    if (refetched.empty()) return end_;
    Millis last = 0;
    for (const auto& [pair, candle] : refetched) last = std::max(last, candle.time);
    return std::min(end_, last + epochs_.back().settings.timeframe);
  }

  void find_revisions(const PairCandles& refetched) {
    Millis oldest = state_.revised.next;
    for (const Epoch& epoch : epochs_)
      oldest = std::min(oldest, state_.revised.next - epoch.warmup);
    Revisions revisions = journal_.revisions(oldest);

    // Earlier candles are final, and may have been pruned.
    const Millis first = std::max(epochs_.front().start, state_.revised.next);
    for (const auto& [pair, candle] : refetched) {
      if (candle.time >= end_ || candle.time < first) continue;
      const auto known = revisions.find({pair, candle.time});
      const bool is_same =
          known != revisions.end() ? known->second == candle : journal_.has_candle(pair, candle);
      if (is_same) continue;
      revisions[{pair, candle.time}] = candle;
      record_.revisions.emplace_back(pair, candle);
      ++state_.revised_candles;
    }
    revised_journal_.see_instead(std::move(revisions));
  }

  void explain_trades(Calibrator& costs, Millis final_before) {
    TradeAttribution& attribution = state_.attribution;
    attribution.file(&TradeComparison::live, live_trades_);
    if (!live_trades_.empty()) state_.last_live_trade = live_trades_.back().id;
    attribution.file(&TradeComparison::followed,
                     state_.followed.advance(journal_, epochs_, end_, costs, stop_).closed);

    const std::set<Signal> open = united(live_signals_, state_.followed.open_signals());
    std::set<Signal> signals = open;
    for (const auto& [signal, comparison] : attribution.cases) signals.insert(signal);
    for (auto& [signal, snapshot] :
         state_.decisions.advance(journal_, epochs_, end_, signals, stop_)) {
      attribution.cases[signal].anchor = std::move(snapshot);
    }

    std::vector<Epoch> punctual = epochs_;
    for (std::size_t index = 1; index < punctual.size(); ++index) {
      punctual[index].start = std::max(punctual[index].due, punctual[index - 1].start);
    }
    if (!state_.informed && journal_.has_late_values(state_.revised.next))
      state_.informed = state_.revised;
    std::set<Signal> open_elsewhere =
        trade_revised(&TradeComparison::revised, state_.revised, epochs_, final_before, costs);
    if (state_.informed) {
      revised_journal_.see_late_values(true);
      open_elsewhere.merge(trade_revised(&TradeComparison::informed, *state_.informed, epochs_,
                                         final_before, costs));
    } else {
      for (auto& [signal, comparison] : attribution.cases) comparison.informed = comparison.revised;
    }
    open_elsewhere.merge(
        trade_revised(&TradeComparison::backtest, state_.backtest, punctual, final_before, costs));
    const ReplayContext context{journal_, epochs_,       costs,
                                end_,     last_payment_, attribution.followed_liquidations()};
    record_.matches = attribution.settle(context, open, open_elsewhere);
    attribution.retire(final_before);
  }

  /// Moves `base` up to `final_before`, and trades a copy of it on from there. Returns the signals
  /// that the copy has open at the end.
  std::set<Signal> trade_revised(TradeAttribution::Side side, ShadowBacktest& base,
                                 std::span<const Epoch> epochs, Millis final_before,
                                 Calibrator& costs) {
    state_.attribution.rewind(side, base.next);
    const auto advance = [&](ShadowBacktest& shadow, Millis end) {
      const ShadowBacktest::Stretch stretch =
          shadow.advance(revised_journal_, epochs, end, costs, stop_);
      state_.attribution.file(side, stretch.closed);
      if (side == &TradeComparison::backtest)
        std::ranges::copy(stretch.equity, std::back_inserter(record_.backtest_equity));
    };
    advance(base, final_before);
    ShadowBacktest provisional = base;
    advance(provisional, end_);
    return provisional.open_signals();
  }

  EvaluationConfig config_;
  std::stop_token stop_;
  SkippedParts skipped_;
  std::string substitute_id_;
  StrategyModule substitute_{};
  JournalReader journal_;
  JournalReader revised_journal_;
  Checkpoint state_;
  std::vector<Epoch> epochs_;  ///< They start with the oldest that is still needed.
  Millis end_ = 0;
  std::vector<NamedTrade> live_trades_;
  std::int64_t last_payment_ = 0;
  std::set<Signal> live_signals_;
  EvaluationRecord record_;
};

}  // namespace

EvaluationResult evaluate(const std::filesystem::path& state_folder, const EvaluationConfig& config,
                          const PairCandles& refetched, const std::stop_token& stop,
                          const SkippedParts& skipped) {
  return Evaluation(state_folder, config, stop, skipped).run(refetched);
}

}  // namespace lockstep
