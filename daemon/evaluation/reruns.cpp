#include "daemon/evaluation/reruns.hpp"

#include <algorithm>

#include "daemon/epochs/succession.hpp"
#include "daemon/evaluation/attribution/counterfactual_trade.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "kernels/states.hpp"

namespace lockstep {
namespace {

/// The pair's candles in one epoch.
struct Leg {
  Epoch epoch;
  Market market;
  Successor successor;
  std::optional<Market> past;  ///< Unless the strategy's state goes on.
};

struct Course {
  std::vector<Leg> legs;
  PositionHistory earlier;  ///< Up to the signal.
  bool is_cut_off = false;  ///< The pair was removed, so no more of its candles will come.
};

Course course_of(const ReplayContext& bench, const Signal& signal, const Anchor& anchor,
                 Millis until) {
  Course course;
  for (std::size_t index = 0; index < bench.epochs.size(); ++index) {
    Epoch epoch = bench.epochs[index];
    if (epoch.id < anchor.epoch || epoch.start >= until) continue;
    course.is_cut_off = std::ranges::count(epoch.settings.pairs, signal.first) == 0;
    if (course.is_cut_off) break;
    epoch.settings = epoch.settings.alone(signal.first);
    const Millis from = std::max(epoch.start, signal.second + 1);
    const Millis to =
        index + 1 < bench.epochs.size() ? std::min(until, bench.epochs[index + 1].start) : until;
    const Settings& settings = epoch.settings;
    const bool goes_on =
        course.legs.empty()
            ? epoch.id == anchor.epoch && settings.strategy.module->code_id == anchor.code_id
            : has_same_strategy(course.legs.back().epoch, epoch);
    Leg& leg = course.legs.emplace_back(Leg{epoch,
                                            briefed_market(bench.journal, settings, from, to),
                                            {settings.strategy, settings.terms, from, epoch.warmup,
                                             epoch.is_promotion && epoch.id != anchor.epoch}});
    if (goes_on) continue;
    const Millis first = signal.second - epoch.warmup;
    leg.past = briefed_market(bench.journal, settings, first, from);
    course.earlier.merge(
        bench.journal.positions_held(signal.first, first, signal.second + 1, epoch.id));
  }
  return course;
}

/// Returns whether the counterfactual's trade came to its end.
bool play_out(CounterfactualTrade& counterfactual, Cause through, const Course& course,
              const Anchor& anchor, Calibrator& costs) {
  Candle latest{anchor.entry.signal_time};
  PositionHistory history = course.earlier;
  SavedState state = anchor.state;
  for (const auto& [epoch, market, successor, past] : course.legs) {
    const Settings& settings = epoch.settings;
    const StrategyModule& strategy = *settings.strategy.module;
    const Instrument& instrument = settings.instruments.front();
    if (past)
      state = successor.take_over(*past, history, counterfactual.held(), counterfactual.plan());
    StrategyStates states(strategy, settings.strategy.params, settings.timeframe, 1, state);
    for (std::size_t row = 0; row < market.rows(); ++row) {
      const Candle& candle = market.row(row).front();
      const AccountSettings assumed = costs.terms_at(settings.terms, candle.time);
      // The daemon sets its levels by the configured costs, whatever they have turned out to be.
      const AccountSettings& reckoned = through >= Cause::entry_slippage ? settings.terms : assumed;
      const Job job = market.job(assumed, 0, 0);
      const double spread = spread_under(assumed, job.outlook(row, 0));
      counterfactual.trade(candle, latest.time,
                           {assumed, reckoned, instrument, spread, job.rate(row)});
      latest = candle;
      if (counterfactual.is_over(candle.time)) return true;
      const PositionState<double> held = counterfactual.held();
      if (!are_identical(held, held_at(history, candle.time))) history[candle.time] = held;
      counterfactual.revise(states.decide(0, context_at(market, strategy, row, 0), held, reckoned),
                            candle, instrument);
    }
    state = states.save();
  }
  if (course.is_cut_off) counterfactual.close_at(latest);
  return course.is_cut_off;
}

}  // namespace

std::vector<Rerun> rerun_trade(const ReplayContext& bench, const Signal& signal,
                               const Anchor& anchor, const std::optional<NamedTrade>& followed,
                               Millis closed) {
  std::vector<Rerun> reruns;
  for (auto cause = static_cast<int>(Cause::knock_on); cause <= static_cast<int>(Cause::conversion);
       ++cause) {
    reruns.push_back({static_cast<Cause>(cause)});
  }
  if (anchor.entry.side == 0) return reruns;

  const Millis timeframe = bench.epochs.back().settings.timeframe;
  const double value = followed ? followed->trade.quantity * followed->trade.entry_price : 0;
  for (Millis length = closed + 2 * timeframe - signal.second;; length *= 4) {
    const Millis until = std::min(bench.end, signal.second + length);
    const Course course = course_of(bench, signal, anchor, until);
    const Evidence evidence(bench.journal, signal, until);
    Entry entry = anchor.entry;
    if (entry.limit > 0)
      entry.limit =
          course.legs.at(0).market.instruments().front().tick.toward(entry.side, entry.limit);
    const bool has_rates = !course.legs.empty() && !course.legs.front().market.extras.rates.empty();
    const double stake = value * bench.epochs.back().settings.terms.margin_rate() *
                         (has_rates ? course.legs.front().market.extras.rates.front() : 1);
    const bool are_over = std::ranges::all_of(reruns, [&](Rerun& rerun) {
      CounterfactualTrade counterfactual(evidence, rerun.cause, entry, {stake, 1, stake});
      if (followed && followed->trade.reason == ExitReason::closeout)
        counterfactual.expect_closeout(followed->trade);
      const bool is_over = play_out(counterfactual, rerun.cause, course, anchor, bench.costs);
      rerun = {rerun.cause, counterfactual.outcome(), counterfactual.remark()};
      return is_over;
    });
    if (are_over) return reruns;
    if (until == bench.end) return {};
  }
}

}  // namespace lockstep
