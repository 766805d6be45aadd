#include "daemon/evaluation/evaluate.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/time/stopwatch.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/epochs/succession.hpp"
#include "daemon/evaluation/checkpoint.hpp"
#include "daemon/evaluation/neighbours.hpp"
#include "daemon/workers/takeover.hpp"
#include "daemon/workers/tracing.hpp"

namespace lockstep {
namespace {

std::set<Signal> united(std::set<Signal> one, std::set<Signal> other) {
  one.merge(other);
  return one;
}

class Evaluation {
 public:
  Evaluation(const std::filesystem::path& folder, const EvaluationConfig& config,
             std::stop_token stop, Omissions omissions)
      : config_(config),
        stop_(std::move(stop)),
        omissions_(std::move(omissions)),
        journal_(folder),
        revised_journal_(folder) {
    journal_.database().transact([&] { take_snapshot(); });
    prepare_strategies();
  }

  EvaluationRecord run(const PairCandles& refetched) {
    const Stopwatch running;
    const Settings& settings = epochs_.back().settings;
    const bool can_measure = can_measure_costs(settings);
    Calibrator costs(journal_, settings.timeframe, config_.calibrate && can_measure);
    const std::int64_t earlier_mismatches = state_.decisions.mismatches;
    record_.id = ++state_.evaluations;
    find_revisions(refetched);
    explain_trades(costs);
    record_.needed_from = needed_from();
    enter_stage(Stage::neighbours);
    const Json ranking = omissions_.neighbours ? no_ranking(settings.strategy, config_.compute)
                                               : rank_neighbours(journal_, epochs_.back(), end_,
                                                                 config_, state_.decisions, stop_);
    enter_stage(Stage::band);

    const DecisionCheck& decisions = state_.decisions;
    const Alignment totals = state_.attribution.totals();
    const Guards::Findings findings{decisions.mismatches - earlier_mismatches,
                                    decisions.first_mismatch, totals.unintended_gap()};
    Json result{
        {"id", record_.id},
        {"time", format_time(wall_time())},
        {"last_candle", format_time(end_ - settings.timeframe)},
        {"epoch", state_.followed.epoch},
        {"alignment", totals.json()},
        {"decisions",
         {{"checked", decisions.checked},
          {"mismatches", decisions.mismatches},
          {"first_mismatch", text_or_null(decisions.first_mismatch)}}},
        {"revised_candles", state_.revised_candles},
        {"calibration",
         (can_measure ? measure_costs(journal_, settings.timeframe, end_) : MeasuredCosts())
             .json()},
        {"guards", state_.guards.review(journal_, epochs_.back(), end_, findings, config_, stop_)}};
    result.update(ranking);
    record_.checkpoint = state_.save();
    result["seconds"] = running.seconds();
    record_.result = to_text(result);
    return std::move(record_);
  }

 private:
  /// The rest is read later: what concerns closed trades and candles no longer changes.
  void take_snapshot() {
    const auto last_bar = journal_.last_bar();
    if (!last_bar) throw std::logic_error("no candle has been traded yet");
    state_ = Checkpoint::load(journal_.shadow_checkpoint());
    std::int64_t oldest = state_.revised.epoch;
    for (const auto& [signal, own] : state_.attribution.cases) {
      if (own.anchor.epoch > 0) oldest = std::min(oldest, own.anchor.epoch);
    }
    epochs_ = journal_.epochs(oldest);
    for (Epoch& epoch : epochs_) {
      // An upgrade has made that module stale. What replaced it is the nearest thing.
      if (epoch.settings.strategy.module == nullptr)
        epoch.settings.strategy = epochs_.back().settings.strategy;
    }
    end_ = *last_bar + epochs_.back().settings.timeframe;
    live_trades_ = journal_.trades(state_.last_live_trade);
    live_signals_ = journal_.open_signals();
  }

  /// A strategy that has failed would fail on the same candle again, long after its repair.
  void prepare_strategies() {
    const auto has_failed = [&](const StrategyChoice& strategy) {
      const std::pair name(std::string(strategy.module->code_id),
                           describe_set(*strategy.module, strategy.params.data()));
      return std::ranges::count(omissions_.failed_strategies, name) > 0;
    };
    for (Epoch& epoch : epochs_)
      epoch.settings.strategy.module = &traced(*epoch.settings.strategy.module);
    const StrategyChoice& present = epochs_.back().settings.strategy;
    if (has_failed(present)) return;
    // Under an id of its own it is warmed up afresh, even where only its parameters differ.
    stand_in_id_ = fmt::format("that of epoch {}", epochs_.back().id);
    stand_in_ = *present.module;
    stand_in_.code_id = stand_in_id_;
    for (Epoch& epoch : epochs_) {
      if (!has_failed(epoch.settings.strategy)) continue;
      epoch.settings.strategy = {&stand_in_, present.params};
      epoch.settings.code_id.clear();
    }
  }

  Millis needed_from() const {
    // The guards judge one window by the one before.
    Millis first = std::min({end_ - 2 * config_.window, state_.backtest.next, state_.revised.next});
    for (const auto& [signal, own] : state_.attribution.cases) {
      if (own.steps.empty()) first = std::min(first, signal.second);
    }
    Millis lead = 0;
    for (const Epoch& epoch : epochs_) lead = std::max(lead, lead_of(epoch));
    return first - lead;
  }

  void find_revisions(const PairCandles& refetched) {
    Millis oldest = state_.revised.next;
    for (const Epoch& epoch : epochs_)
      oldest = std::min(oldest, state_.revised.next - epoch.warmup);
    Revisions revisions = journal_.revisions(oldest);
    Database& database = journal_.database();
    for (const auto& [pair, candle] : refetched) {
      if (candle.time >= end_ || candle.time < epochs_.front().start) continue;
      const auto known = revisions.find({pair, candle.time});
      const bool is_same = known != revisions.end()
                               ? known->second == candle
                               : database.integer(
                                     "SELECT (open, high, low, close, volume) = (?, ?, ?, ?, ?) "
                                     "FROM candles WHERE time = ? AND pair = ?",
                                     candle.open, candle.high, candle.low, candle.close,
                                     candle.volume, candle.time, pair) == 1;
      if (is_same) continue;
      revisions[{pair, candle.time}] = candle;
      record_.revisions.emplace_back(pair, candle);
      ++state_.revised_candles;
    }
    revised_journal_.see_instead(std::move(revisions));
  }

  void explain_trades(Calibrator& costs) {
    TradeAttribution& attribution = state_.attribution;
    attribution.file(&Case::live, live_trades_);
    if (!live_trades_.empty()) state_.last_live_trade = live_trades_.back().id;
    attribution.file(&Case::followed,
                     state_.followed.advance(journal_, epochs_, end_, costs, stop_).closed);

    const std::set<Signal> open = united(live_signals_, state_.followed.open_signals());
    std::set<Signal> signals = open;
    for (const auto& [signal, own] : attribution.cases) signals.insert(signal);
    for (auto& [signal, anchor] :
         state_.decisions.advance(journal_, epochs_, end_, signals, stop_)) {
      attribution.cases[signal].anchor = std::move(anchor);
    }

    std::vector<Epoch> punctual = epochs_;
    for (std::size_t index = 1; index < punctual.size(); ++index) {
      punctual[index].start = std::max(punctual[index].due, punctual[index - 1].start);
    }
    const Millis final_before = end_ - revisable_candles * epochs_.back().settings.timeframe;
    if (!state_.informed && journal_.has_late_values(state_.revised.next))
      state_.informed = state_.revised;
    std::set<Signal> open_elsewhere =
        trade_revised(&Case::revised, state_.revised, epochs_, final_before, costs);
    if (state_.informed) {
      revised_journal_.see_late_values(true);
      open_elsewhere.merge(
          trade_revised(&Case::informed, *state_.informed, epochs_, final_before, costs));
    } else {
      for (auto& [signal, own] : attribution.cases) own.informed = own.revised;
    }
    open_elsewhere.merge(
        trade_revised(&Case::backtest, state_.backtest, punctual, final_before, costs));
    record_.matches = attribution.settle({journal_, epochs_, costs, end_}, open, open_elsewhere);
    attribution.retire(final_before);
  }

  /// Moves `base` up to `final_before`, and trades a copy of it on from there. Returns what that
  /// has open at the end.
  std::set<Signal> trade_revised(TradeAttribution::Side side, ShadowBacktest& base,
                                 std::span<const Epoch> epochs, Millis final_before,
                                 Calibrator& costs) {
    state_.attribution.rewind(side, base.next);
    const auto advance = [&](ShadowBacktest& shadow, Millis end) {
      const ShadowBacktest::Stretch stretch =
          shadow.advance(revised_journal_, epochs, end, costs, stop_);
      state_.attribution.file(side, stretch.closed);
      if (side == &Case::backtest)
        std::ranges::copy(stretch.equity, std::back_inserter(record_.backtest_equity));
    };
    advance(base, final_before);
    ShadowBacktest provisional = base;
    advance(provisional, end_);
    return provisional.open_signals();
  }

  EvaluationConfig config_;
  std::stop_token stop_;
  Omissions omissions_;
  std::string stand_in_id_;
  StrategyModule stand_in_{};
  JournalReader journal_;
  JournalReader revised_journal_;
  Checkpoint state_;
  std::vector<Epoch> epochs_;  ///< From the oldest that is still needed.
  Millis end_ = 0;
  std::vector<NamedTrade> live_trades_;
  std::set<Signal> live_signals_;
  EvaluationRecord record_;
};

}  // namespace

EvaluationRecord evaluate(const std::filesystem::path& state_folder, const EvaluationConfig& config,
                          const PairCandles& refetched, const std::stop_token& stop,
                          const Omissions& omissions) {
  return Evaluation(state_folder, config, stop, omissions).run(refetched);
}

}  // namespace lockstep
