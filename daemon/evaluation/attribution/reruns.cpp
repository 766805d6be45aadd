#include "daemon/evaluation/attribution/reruns.hpp"

#include <algorithm>

#include "daemon/epochs/handover.hpp"
#include "daemon/evaluation/attribution/counterfactual_trade.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "kernels/states.hpp"

namespace lockstep {
namespace {

/// The part of a rerun that lies in one epoch.
struct EpochSegment {
  Epoch epoch;
  Market market;
  Successor successor;
  TierHistory tiers;
  std::optional<Market> past;  ///< The warm-up, where the strategy's state cannot go on.
};

/// The candles and epochs through which a signal's trade is made again.
struct RerunPath {
  std::vector<EpochSegment> segments;
  PositionHistory earlier;  ///< The positions up to the signal.
  bool is_cut_off = false;  ///< The pair was removed, so no more of its candles will come.
};

RerunPath path_of(const ReplayContext& context, const Signal& signal,
                  const SignalSnapshot& snapshot, Millis until) {
  RerunPath path;
  for (std::size_t index = 0; index < context.epochs.size(); ++index) {
    Epoch epoch = context.epochs[index];
    if (epoch.id < snapshot.epoch || epoch.start >= until) continue;
    path.is_cut_off = std::ranges::count(epoch.settings.pairs, signal.first) == 0;
    if (path.is_cut_off) break;
    epoch.settings = epoch.settings.alone(signal.first);
    const Millis from = std::max(epoch.start, signal.second + 1);
    const Millis to = index + 1 < context.epochs.size()
                          ? std::min(until, context.epochs[index + 1].start)
                          : until;
    const Settings& settings = epoch.settings;
    const bool goes_on =
        path.segments.empty()
            ? epoch.id == snapshot.epoch && settings.strategy.module->code_id == snapshot.code_id
            : has_same_strategy(path.segments.back().epoch, epoch);
    EpochSegment& segment = path.segments.emplace_back(
        EpochSegment{epoch,
                     enriched_market(context.journal, settings, from, to),
                     {settings.strategy, settings.terms, from, epoch.warmup,
                      epoch.is_promotion && epoch.id != snapshot.epoch},
                     {context.journal, settings}});
    if (goes_on) continue;
    const Millis first = signal.second - epoch.warmup;
    segment.past = enriched_market(context.journal, settings, first, from);
    path.earlier.merge(
        context.journal.positions_held(signal.first, first, signal.second + 1, epoch.id));
  }
  return path;
}

/// Returns whether the counterfactual's trade came to its end.
bool run_counterfactual(CounterfactualTrade& counterfactual, Cause through, const RerunPath& path,
                        const SignalSnapshot& snapshot, Calibrator& costs) {
  Candle latest{snapshot.entry.signal_time};
  PositionHistory history = path.earlier;
  SavedState state = snapshot.state;
  for (const auto& [epoch, market, successor, tiers, past] : path.segments) {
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
      const AccountSettings& for_levels =
          through >= Cause::entry_slippage ? settings.terms : assumed;
      const Job job = market.job(assumed, 0, 0);
      const double spread = spread_under(assumed, job.eligibility_of(row, 0));
      CounterfactualTrade::Conditions conditions{assumed, for_levels, instrument, spread,
                                                 job.rate(row)};
      if (assumed.trades_perpetuals()) {
        conditions.contract = market.extras.contracts[row];
        conditions.tiers = tiers.at(0, candle.time);
      }
      counterfactual.trade(candle, latest.time, conditions);
      latest = candle;
      if (counterfactual.is_over(candle.time)) return true;
      const PositionState<double> held = counterfactual.held();
      if (!are_identical(held, held_at(history, candle.time))) history[candle.time] = held;
      counterfactual.revise(
          states.decide(0, context_at(market, strategy, row, 0), held, for_levels), candle,
          instrument);
    }
    state = states.save();
  }
  if (path.is_cut_off) counterfactual.close_at(latest);
  return path.is_cut_off;
}

/// What the trade set aside, in the account's currency.
double stake_of(const Trade& trade, const AccountSettings& terms, const RerunPath& path) {
  const double margin_rate = trade.leverage > 0 ? 1 / trade.leverage : terms.margin_rate();
  const bool has_rates =
      !path.segments.empty() && !path.segments.front().market.extras.rates.empty();
  return trade.quantity * trade.entry_price * margin_rate *
         (has_rates ? path.segments.front().market.extras.rates.front() : 1);
}

}  // namespace

std::vector<Rerun> rerun_trade(const ReplayContext& context, const Signal& signal,
                               const SignalSnapshot& snapshot,
                               const std::optional<NamedTrade>& followed, Millis closed) {
  std::vector<Rerun> reruns;
  for (auto cause = static_cast<int>(Cause::knock_on); cause <= static_cast<int>(Cause::conversion);
       ++cause) {
    reruns.push_back({static_cast<Cause>(cause)});
  }
  if (snapshot.entry.side == 0) return reruns;

  const Settings& settings = context.epochs.back().settings;
  const Millis timeframe = settings.timeframe;
  const bool shares_margin = std::ranges::any_of(context.epochs, [&](const Epoch& epoch) {
    return epoch.id >= snapshot.epoch && epoch.start <= closed && epoch.settings.terms.is_cross() &&
           epoch.settings.pairs.size() > 1;
  });
  for (Millis length = closed + 2 * timeframe - signal.second;; length *= 4) {
    const Millis until = std::min(context.end, signal.second + length);
    const RerunPath path = path_of(context, signal, snapshot, until);
    const Evidence evidence(context.journal, signal, until, context.last_payment);
    Entry entry = snapshot.entry;
    if (entry.limit > 0)
      entry.limit =
          path.segments.at(0).market.instruments().front().tick.toward(entry.side, entry.limit);
    const double stake = followed ? stake_of(followed->trade, settings.terms, path) : 0;
    const bool are_over = std::ranges::all_of(reruns, [&](Rerun& rerun) {
      CounterfactualTrade counterfactual(evidence, rerun.cause, entry, {stake, 1, stake});
      if (followed && followed->trade.reason == ExitReason::closeout)
        counterfactual.expect_closeout(followed->trade);
      if (shares_margin)
        counterfactual.share_margin({followed ? followed->trade : Trade(), context.liquidations});
      const bool is_over =
          run_counterfactual(counterfactual, rerun.cause, path, snapshot, context.costs);
      rerun = {rerun.cause, counterfactual.outcome(), counterfactual.remark()};
      return is_over;
    });
    if (are_over) return reruns;
    if (until == context.end) return {};
  }
}

}  // namespace lockstep
