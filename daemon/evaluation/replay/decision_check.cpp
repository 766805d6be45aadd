#include "daemon/evaluation/replay/decision_check.hpp"

#include <algorithm>

#include "backtest/market/inputs.hpp"
#include "daemon/engine/decisions/decision.hpp"
#include "daemon/epochs/handover.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "daemon/journal/queries/performance.hpp"
#include "kernels/states.hpp"

namespace lockstep {
namespace {

/// Takes the place of the fill simulator. It shows the candle loop the daemon's position, and
/// collects the plans that the strategy makes.
struct ImposedLedger : Ledger {
  std::span<const PositionState<double>> held;  ///< [row]
  std::span<Plan> plans;

  static void impose(const Ledger& ledger, const Job& job, std::size_t row, bool /*liquidate*/) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): no other ledger calls this
    const auto& own = static_cast<const ImposedLedger&>(ledger);
    PositionSlot& slot = ledger.slot(0, 0);
    if (row > job.warmup_rows) own.plans[row - 1] = slot.plan;
    slot.plan = {};
    slot.trip.held = own.held[row];
    ledger.publish(0, 0, job.terms);
    // As with a resting order, the loop then revises the plan at every close.
    ledger.due_in(0).resting = 1;
  }
};

/// Replays one pair's candles of one slice of time.
class PairReplay {
 public:
  PairReplay(JournalReader& journal, const Settings& settings, Market market,
             std::span<const std::byte> saved)
      : strategy_(settings.strategy),
        terms_(settings.terms),
        market_(std::move(market)),
        states_(*settings.strategy.module, settings.strategy.params, settings.timeframe, 1, saved),
        plans_(market_.rows()) {
    if (market_.rows() == 0) return;
    const PositionHistory shown = journal.positions_shown(market_.pairs().front(), market_.time(0),
                                                          market_.time(market_.rows() - 1) + 1);
    for (std::size_t row = 0; row < market_.rows(); ++row)
      held_.push_back(held_at(shown, market_.time(row)));
  }

  void run(std::size_t first, std::size_t end) {
    if (first == end) return;
    const Instrument unrounded;
    Job job = market_.job(terms_, first, end);
    job.first_row = first;
    job.instruments = &unrounded;
    ImposedLedger ledger{store_.open(job, 1, nullptr), held_, plans_};
    ledger.settle = &ImposedLedger::impose;
    states_.run(job, ledger, {}, false);
    plans_[end - 1] = ledger.slot(0, 0).plan;
  }

  const Market& market() const { return market_; }
  const Plan& decision(std::size_t row) const { return plans_[row]; }
  std::vector<std::byte> save() const { return states_.save(); }

  /// Runs one row, and returns the entry of the new position that it asks for. Asking again for an
  /// entry that rests already opens nothing, unless an exit calls that one off.
  Entry run_signal(std::size_t row) {
    const double resting_side = held_[row].waiting != 0 && !asks_exit(row) ? held_[row].waiting : 0;
    run(row, row + 1);
    const Entry& entry = plans_[row].entry;
    return entry.adds || entry.side == resting_side ? Entry() : entry;
  }

 private:
  /// A plan notes no exit while there is no position, so a copy of the strategy is asked.
  bool asks_exit(std::size_t row) const {
    const StrategyModule& code = *strategy_.module;
    StrategyStates copy(code, strategy_.params, market_.timeframe(), 1, save());
    return copy.decide(0, context_at(market_, code, row, 0), held_[row], terms_).exit;
  }

  StrategyChoice strategy_;
  AccountSettings terms_;
  Market market_;
  StrategyStates states_;
  LedgerStore store_;
  std::vector<PositionState<double>> held_;
  std::vector<Plan> plans_;
};

std::string describe_decision(const Plan& plan) {
  std::vector<std::string> intents;
  if (plan.exit) intents.emplace_back("an exit");
  if (plan.entry.side != 0) intents.emplace_back(plan.entry.adds ? "an addition" : "an entry");
  if (plan.levels.stop > 0) intents.push_back(fmt::format("a stop at {}", plan.levels.stop));
  if (plan.levels.target > 0) intents.push_back(fmt::format("a target at {}", plan.levels.target));
  return intents.empty() ? "nothing" : join(intents);
}

struct SliceCheck {
  DecisionCheck& check;
  const Epoch& epoch;
  const DecisionFingerprints& fingerprints;
  const std::set<Signal>& signals;
  std::map<Signal, SignalSnapshot>& snapshots;

  void replay_pair(PairReplay& replay, std::size_t pair) const {
    const Market& market = replay.market();
    const std::string& name = epoch.settings.pairs[pair];
    std::size_t first = 0;
    for (std::size_t row = 0; row < market.rows(); ++row) {
      const Signal signal{name, market.time(row)};
      if (fingerprints.at(signal.second, pair) == 0) {
        // The daemon never decided on this candle: a later warm-up put it into a hole.
        replay.run(std::exchange(first, row + 1), row);
      } else if (signals.contains(signal)) {
        replay.run(std::exchange(first, row + 1), row);
        const Entry opening = replay.run_signal(row);
        snapshots[signal] = {epoch.id, check.code_id, replay.save(), opening};
      }
    }
    replay.run(first, market.rows());
  }

  void compare(const PairReplay& replay, std::size_t pair) const {
    // After an upgrade, the code that decided is gone.
    if (check.code_id != epoch.settings.code_id) return;
    for (std::size_t row = 0; row < replay.market().rows(); ++row) {
      const Millis time = replay.market().time(row);
      const std::uint32_t live = fingerprints.at(time, pair);
      if (live == 0) continue;
      ++check.checked;
      if (live == fingerprint_of(replay.decision(row))) continue;
      check.note_mismatch(fmt::format(
          "{}: on the candle of {} the backtest asks for {}, and the daemon decided otherwise",
          epoch.settings.pairs[pair], format_time(time), describe_decision(replay.decision(row))));
    }
  }
};

}  // namespace

void DecisionCheck::note_mismatch(std::string text) {
  ++mismatches;
  if (first_mismatch.empty()) first_mismatch = std::move(text);
}

std::map<Signal, SignalSnapshot> DecisionCheck::advance(JournalReader& journal,
                                                        std::span<const Epoch> epochs, Millis end,
                                                        const std::set<Signal>& signals,
                                                        const std::stop_token& stop) {
  const auto adopt = [&](const Change& change) {
    const std::vector<std::string>& pairs = change.epoch.settings.pairs;
    std::erase_if(states, [&](const auto& entry) {
      return !change.states_fit || change.epoch.adopted.contains(entry.first) ||
             std::ranges::count(pairs, entry.first) == 0;
    });
    StrategyHandover handover(journal, change.epoch, next, false);
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      if (states.contains(pairs[pair])) continue;
      Plan plan;
      states[pairs[pair]] = handover.take_over(pair, handover.live_history(pair), {}, plan);
    }
  };
  std::map<Signal, SignalSnapshot> snapshots;
  follow(epochs, end, stop, adopt, [&](const Epoch& current, Millis from, Millis to) {
    const Settings& settings = current.settings;
    const Market market = enriched_market(journal, settings, from, to);
    const DecisionFingerprints fingerprints(journal, from, to);
    const SliceCheck slice{*this, current, fingerprints, signals, snapshots};
    for (std::size_t pair = 0; pair < settings.pairs.size(); ++pair) {
      std::vector<std::byte>& state = states[settings.pairs[pair]];
      PairReplay replay(journal, settings, pair_alone(market, pair), state);
      slice.replay_pair(replay, pair);
      slice.compare(replay, pair);
      state = replay.save();
    }
  });
  return snapshots;
}

}  // namespace lockstep
