#include "daemon/adapt/tuner.hpp"

#include <algorithm>

#include <boost/asio/post.hpp>

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "daemon/adapt/round_task.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/epochs/warm_up.hpp"
#include "daemon/workers/takeover.hpp"

namespace lockstep {
namespace {

using NamedParams = std::map<std::string, double>;

const Json& params_of(const Json& result, const char* side) { return result.at(side).at("params"); }

/// With `live`, the latest that promoted those parameters.
std::optional<RoundRecord> latest_round(JournalReader& journal, const NamedParams* live = nullptr) {
  for (Rows rows = journal.database().query("SELECT id, time, state, due_time, result FROM rounds "
                                            "WHERE ? OR state = 'promoted' ORDER BY id DESC",
                                            live == nullptr);
       rows.next();) {
    if (live == nullptr ||
        params_of(Json::parse(rows.text(4)), "challenger").get<NamedParams>() == *live) {
      return RoundRecord{rows.integer(0), rows.integer(1), rows.text(2), rows.maybe_integer(3),
                         rows.text(4)};
    }
  }
  return std::nullopt;
}

std::string describe_weights(const PairWeights& weights) {
  std::vector<std::string> parts;
  for (const auto& [pair, weight] : weights) {
    parts.push_back(weight == 0 ? pair + " is dropped"
                                : fmt::format("{} has weight {}", pair, weight));
  }
  return parts.empty() ? "all pairs have their full weight again" : join(parts);
}

}  // namespace

Tuner::Tuner(const Config& config, Surroundings surroundings)
    : around_(std::move(surroundings)),
      latest_time_(config.policy.round_at(around_.reader.trading_start().value_or(0) - 1)),
      latest_(latest_round(around_.reader)) {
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
  const bool has_lapsed =
      policy_.mode == AdaptMode::off || !still_applies(Json::parse(latest_->result));
  if (latest_->state == "proposed" && has_lapsed) latest_->state = "expired";
  if (latest_->state == "scheduled" && policy_.mode != AdaptMode::automatic) {
    latest_->state = has_lapsed ? "expired" : "proposed";
  }
  keep(*latest_);
}

/// A challenger has beaten only the parameters that were in force.
bool Tuner::still_applies(const Json& result) const {
  const NamedParams live = named_params(around_.trader.engine().settings().strategy);
  return live == params_of(result, "incumbent").get<NamedParams>() ||
         (result.at("won") == true && live == params_of(result, "challenger").get<NamedParams>());
}

void Tuner::reach(Millis now) {
  now_ = now;
  if (!around_.trader.engine().strategy_fault().empty() || !around_.trader.has_room()) return;
  take_effect_if_due();
  const Millis time = policy_.round_at(now);
  if (time <= latest_time_ || is_searching_) return;
  latest_time_ = time;
  around_.trader.flush();
  const Millis first = around_.reader.first_candle().value_or(time);
  if (policy_.can_search(time, first) || policy_.can_weigh(time, first)) start_round(time);
}

void Tuner::start_round(Millis time) {
  const auto hold = [time, task = RoundTask{around_.reader.folder(), time, policy_,
                                            around_.trader.engine().settings(), configured_.params,
                                            compute_, calibrates_}](const std::stop_token& stop) {
    try {
      return Outcome{time, hold_round_in_worker(task, stop)};
    } catch (const std::exception& error) {
      return Outcome{time, {}, error.what()};
    }
  };
  if (around_.can_wait && policy_.acts_alone()) {
    const Outcome outcome = hold(around_.stop);
    if (!around_.stop.stop_requested()) conclude(outcome);
    return;
  }
  is_searching_ = true;
  waiter_ = std::jthread([this, hold](const std::stop_token& stop) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes the executor for an empty one.
    asio::post(around_.loop, [this, outcome = hold(stop)] {
      conclude(outcome);
      // The next round may have come due meanwhile, with no later bar to start it.
      reach(now_);
    });
  });
}

void Tuner::conclude(const Outcome& outcome) {
  is_searching_ = false;
  if (!around_.trader.has_room()) return;
  if (outcome.result.empty()) {
    around_.on_change(
        {"round_failed", "the search for a challenger failed: " + outcome.failure, true});
    return;
  }
  if (latest_ && latest_->state == "proposed") {
    latest_->state = "expired";
    keep(*latest_);
  }
  const Json result = Json::parse(outcome.result);
  RoundRecord round{latest_ ? latest_->id + 1 : 1, outcome.time, "kept", outcome.time + policy_.lag,
                    outcome.result};
  if (result.at("won") == true)
    round.state = policy_.mode == AdaptMode::automatic ? "scheduled" : "proposed";
  if (round.state != "kept" && !still_applies(result)) round.state = "expired";
  latest_ = round;
  if (round.state == "proposed") {
    keep(round, "proposal",
         fmt::format("round {0} proposes {1}: {2}; `lockstep approve {0}` promotes it", round.id,
                     describe_params(params_of(result, "challenger")),
                     result.at("reason").get<std::string>()));
  } else {
    keep(round);
  }
  take_effect_if_due();
}

void Tuner::take_effect_if_due() {
  if (!latest_ || !latest_->due || now_ < *latest_->due) return;
  if (!around_.trader.engine().strategy_fault().empty()) return;
  RoundRecord& round = *latest_;
  const Json result = Json::parse(round.result);
  const Settings& settings = around_.trader.engine().settings();
  bool promotes = round.state == "scheduled" && still_applies(result);
  PairWeights weights = fixed_weights_;
  if (policy_.feedback.window > 0) weights.merge(result.at("weights").get<PairWeights>());
  bool reweighs = weights != settings.pair_list.weights;
  // First, so that after a crash in between this is done again, and then changes nothing.
  try {
    begin_epoch(promotes ? params_of(result, "challenger").get<NamedParams>()
                         : named_params(settings.strategy),
                weights, *round.due);
  } catch (const InputError& error) {
    promotes = reweighs = false;
    around_.on_change({"round_failed",
                       fmt::format("round {} takes no effect: {}", round.id, error.what()), true});
  }
  round.due.reset();
  if (round.state == "scheduled") round.state = promotes ? "promoted" : "expired";
  if (promotes) {
    keep(round, "promotion",
         fmt::format("promoted {}: {}", describe_params(params_of(result, "challenger")),
                     result.at("reason").get<std::string>()));
  } else {
    keep(round);
  }
  if (reweighs)
    around_.on_change({"weights", "by their trailing backtests, " + describe_weights(weights)});
}

void Tuner::begin_epoch(const NamedParams& params, const PairWeights& weights, Millis due) {
  around_.trader.flush();
  const std::optional<Epoch> before = around_.reader.latest_epoch();
  const std::optional<Millis> next = around_.reader.next_candle();
  if (!before || !next) return;
  Settings settings = before->settings;
  if (params == named_params(settings.strategy) && weights == settings.pair_list.weights) return;
  for (const auto& [name, value] : params) settings.strategy.set(name, value);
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
        around_.reader, start, measure_in_worker(settings.strategy, settings.timeframe).at_takeover,
        settings.timeframe);
    fit_warm_up(around_.reader, epoch, warmup_limit_);
    around_.trader.begin_epoch(around_.reader, epoch,
                               [](JournalReader& journal, const Epoch& whole) {
                                 return warm_up_in_worker(journal, whole);
                               });
  } catch (const StrategyFault& fault) {
    throw InputError("{}", fault.what());
  }
}

std::string Tuner::approve(std::optional<std::int64_t> round) {
  if (!latest_) throw InputError("no challenger is proposed, as no round has been held yet");
  if (latest_->state != "proposed")
    throw InputError("no challenger is proposed; the latest round, {}, is {}", latest_->id,
                     latest_->state);
  if (round.value_or(latest_->id) != latest_->id) {
    throw InputError("round {} is not the one that is proposed; that is round {}",
                     round.value_or(0), latest_->id);
  }
  const Json result = Json::parse(latest_->result);
  const Json& params = params_of(result, "challenger");
  begin_epoch(params, PairWeights(around_.trader.engine().settings().pair_list.weights), 0);
  latest_->state = "promoted";
  std::string done = fmt::format("promoted {}, as an operator approved round {}",
                                 describe_params(params), latest_->id);
  keep(*latest_, "promotion", done);
  return done;
}

std::string Tuner::roll_back() {
  const Settings& settings = around_.trader.engine().settings();
  const NamedParams live = named_params(settings.strategy);
  std::optional<RoundRecord> round = latest_round(around_.reader, &live);
  if (!round)
    throw InputError("the live parameters come from no promotion, so there is none to roll back");
  const Json result = Json::parse(round->result);
  const Json& params = params_of(result, "incumbent");
  begin_epoch(params, PairWeights(settings.pair_list.weights), 0);
  round->state = "rolled_back";
  if (latest_ && latest_->id == round->id) {
    latest_ = round;
  } else if (latest_ && (latest_->state == "proposed" || latest_->state == "scheduled")) {
    latest_->state = "expired";
    keep(*latest_);
  }
  std::string done = fmt::format("rolled round {} back to {}", round->id, describe_params(params));
  keep(*round, "promotion", done);
  return done;
}

void Tuner::keep(const RoundRecord& round, const std::string& kind, const std::string& text) {
  around_.journal.keep_round(round);
  around_.on_change({kind, text});
}

}  // namespace lockstep
