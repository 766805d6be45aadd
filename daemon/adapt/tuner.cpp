#include "daemon/adapt/tuner.hpp"

#include <algorithm>

#include <boost/asio/post.hpp>

#include "daemon/adapt/round_task.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/epochs/warm_up.hpp"
#include "daemon/journal/queries/rounds.hpp"
#include "daemon/workers/takeover.hpp"

namespace lockstep {
namespace {

std::string describe_weights(const PairWeights& weights) {
  std::vector<std::string> parts;
  for (const auto& [pair, weight] : weights) {
    parts.push_back(weight == 0 ? pair + " is dropped"
                                : fmt::format("{} has weight {}", pair, weight));
  }
  return parts.empty() ? "all pairs have their full weight again" : join(parts);
}

}  // namespace

Tuner::Tuner(const Config& config, Dependencies dependencies)
    : daemon_(std::move(dependencies)),
      latest_time_(config.policy.round_at(daemon_.reader.trading_start().value_or(0) - 1)),
      latest_(latest_round(daemon_.reader)) {
  configure(config);
}

void Tuner::configure(const Config& config) {
  policy_ = config.policy;
  configured_ = config.strategy;
  fixed_weights_ = config.pair_list.weights;
  compute_ = config.evaluation.compute;
  compute_.must_finish = true;
  calibrates_ = config.evaluation.calibrate;
  warmup_limit_ = config.warmup_limit;
  if (!latest_) return;
  latest_time_ = std::max(latest_time_, latest_->time);
  const bool has_lapsed = policy_.mode == AdaptMode::off || !still_applies(latest_->verdict);
  if (latest_->state == RoundState::proposed && has_lapsed) latest_->state = RoundState::expired;
  if (latest_->state == RoundState::scheduled && policy_.mode != AdaptMode::automatic) {
    latest_->state = has_lapsed ? RoundState::expired : RoundState::proposed;
  }
  keep(*latest_);
}

/// A challenger has beaten only the parameters that were in force, so its win lapses if they
/// change.
bool Tuner::still_applies(const RoundVerdict& verdict) const {
  const NamedParams live = named_params(daemon_.trader.engine().settings().strategy);
  return live == verdict.incumbent.params || (verdict.won && live == verdict.challenger.params);
}

void Tuner::reach(Millis now) {
  now_ = now;
  if (!daemon_.trader.engine().strategy_fault().empty() || !daemon_.trader.has_room()) return;
  take_effect_if_due();
  const Millis time = policy_.round_at(now);
  if (time <= latest_time_ || is_searching_) return;
  latest_time_ = time;
  daemon_.trader.flush();
  const Millis first = daemon_.reader.first_candle().value_or(time);
  if (policy_.can_search(time, first) || policy_.can_weigh(time, first)) start_round(time);
}

void Tuner::start_round(Millis time) {
  const auto hold = [task = RoundTask{daemon_.reader.folder(), time, policy_,
                                      daemon_.trader.engine().settings(), configured_.params,
                                      compute_, calibrates_}](const std::stop_token& stop) {
    try {
      return Outcome{hold_round_in_worker(task, stop)};
    } catch (const std::exception& error) {
      return Outcome{std::nullopt, error.what()};
    }
  };
  if (daemon_.can_wait && policy_.acts_alone()) {
    const Outcome outcome = hold(daemon_.stop);
    if (!daemon_.stop.stop_requested()) conclude(outcome);
    return;
  }
  is_searching_ = true;
  thread_ = std::jthread([this, hold](const std::stop_token& stop) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes the executor for an empty one.
    asio::post(daemon_.loop, [this, outcome = hold(stop)] {
      conclude(outcome);
      // The next round may have come due meanwhile, with no later bar to start it.
      reach(now_);
    });
  });
}

void Tuner::conclude(const Outcome& outcome) {
  is_searching_ = false;
  if (!daemon_.trader.has_room()) return;
  if (!outcome.round) {
    daemon_.on_change(
        {"round_failed", "the search for a challenger failed: " + outcome.failure, true});
    return;
  }
  if (latest_ && latest_->state == RoundState::proposed) {
    latest_->state = RoundState::expired;
    keep(*latest_);
  }
  RoundRecord round = *outcome.round;
  round.id = latest_ ? latest_->id + 1 : 1;
  round.due = round.time + policy_.lag;
  if (round.verdict.won) {
    round.state =
        policy_.mode == AdaptMode::automatic ? RoundState::scheduled : RoundState::proposed;
    if (!still_applies(round.verdict)) round.state = RoundState::expired;
  }
  latest_ = round;
  if (round.state == RoundState::proposed) {
    keep(round, "proposal",
         fmt::format("round {0} proposes {1}: {2}; `lockstep approve {0}` promotes it", round.id,
                     round.verdict.challenger.text, round.verdict.reason));
  } else {
    keep(round);
  }
  take_effect_if_due();
}

void Tuner::take_effect_if_due() {
  if (!latest_ || !latest_->due || now_ < *latest_->due) return;
  if (!daemon_.trader.engine().strategy_fault().empty()) return;
  RoundRecord& round = *latest_;
  const RoundVerdict& verdict = round.verdict;
  const Settings& settings = daemon_.trader.engine().settings();
  bool promotes = round.state == RoundState::scheduled && still_applies(verdict);
  PairWeights weights = fixed_weights_;
  if (policy_.feedback.window > 0) weights.insert(verdict.weights.begin(), verdict.weights.end());
  bool reweighs = weights != settings.pair_list.weights;
  // The epoch is journalled before the round's new state. After a crash between the two, this runs
  // again and finds the epoch already there.
  try {
    begin_epoch(promotes ? verdict.challenger.params : named_params(settings.strategy), weights,
                *round.due);
  } catch (const InputError& error) {
    promotes = reweighs = false;
    daemon_.on_change({"round_failed",
                       fmt::format("round {} takes no effect: {}", round.id, error.what()), true});
  }
  round.due.reset();
  if (round.state == RoundState::scheduled)
    round.state = promotes ? RoundState::promoted : RoundState::expired;
  if (promotes) {
    keep(round, "promotion",
         fmt::format("promoted {}: {}", verdict.challenger.text, verdict.reason));
  } else {
    keep(round);
  }
  if (reweighs)
    daemon_.on_change({"weights", "by their trailing backtests, " + describe_weights(weights)});
}

void Tuner::begin_epoch(const NamedParams& params, const PairWeights& weights, Millis due) {
  daemon_.trader.flush();
  const std::optional<Epoch> before = daemon_.reader.latest_epoch();
  const std::optional<Millis> next = daemon_.reader.next_candle();
  if (!before || !next) return;
  Settings settings = before->settings;
  if (params == named_params(settings.strategy) && weights == settings.pair_list.weights) return;
  for (const auto& [name, value] : params) settings.strategy.set_text(name, value);
  settings.pair_list.weights = weights;
  const bool is_promoted = params != named_params(configured_);
  settings.configured = is_promoted ? named_params(configured_) : NamedParams();
  settings.promoted = is_promoted ? params : NamedParams();
  const Millis start = std::max(*next, due);
  Epoch epoch{before->id + 1,
              start,
              0,
              settings,
              due > 0 ? due : start,
              params != named_params(before->settings.strategy)};
  try {
    epoch.warmup = warmup_for_late_fills(
        daemon_.reader, start, measure_in_worker(settings.strategy, settings.timeframe).at_takeover,
        settings.timeframe);
    fit_warm_up(daemon_.reader, epoch, warmup_limit_);
    daemon_.trader.begin_epoch(daemon_.reader, epoch,
                               [](JournalReader& journal, const Epoch& whole) {
                                 return warm_up_in_worker(journal, whole);
                               });
  } catch (const StrategyFault& fault) {
    throw InputError("{}", fault.what());
  }
}

std::string Tuner::approve(std::optional<std::int64_t> round) {
  if (!latest_) throw InputError("no challenger is proposed, as no round has been held yet");
  if (latest_->state != RoundState::proposed)
    throw InputError("no challenger is proposed; the latest round, {}, is {}", latest_->id,
                     name_of(latest_->state));
  if (round.value_or(latest_->id) != latest_->id) {
    throw InputError("round {} is not the one that is proposed; that is round {}",
                     round.value_or(0), latest_->id);
  }
  const Contestant& challenger = latest_->verdict.challenger;
  begin_epoch(challenger.params, PairWeights(daemon_.trader.engine().settings().pair_list.weights),
              0);
  latest_->state = RoundState::promoted;
  std::string done =
      fmt::format("promoted {}, as an operator approved round {}", challenger.text, latest_->id);
  keep(*latest_, "promotion", done);
  return done;
}

std::string Tuner::roll_back() {
  const Settings& settings = daemon_.trader.engine().settings();
  std::optional<RoundRecord> round =
      round_that_promoted(daemon_.reader, named_params(settings.strategy));
  if (!round)
    throw InputError("the live parameters come from no promotion, so there is none to roll back");
  const Contestant& incumbent = round->verdict.incumbent;
  begin_epoch(incumbent.params, PairWeights(settings.pair_list.weights), 0);
  round->state = RoundState::rolled_back;
  if (latest_ && latest_->id == round->id) {
    latest_ = round;
  } else if (latest_ &&
             (latest_->state == RoundState::proposed || latest_->state == RoundState::scheduled)) {
    latest_->state = RoundState::expired;
    keep(*latest_);
  }
  std::string done = fmt::format("rolled round {} back to {}", round->id, incumbent.text);
  keep(*round, "promotion", done);
  return done;
}

void Tuner::keep(const RoundRecord& round, const std::string& kind, const std::string& text) {
  daemon_.journal.keep_round(round);
  daemon_.on_change({kind, text});
}

}  // namespace lockstep
