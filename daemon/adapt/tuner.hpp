#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "backtest/adapt/round.hpp"
#include "daemon/config/config.hpp"
#include "daemon/runtime/trader.hpp"
#include "exchange/transport/async.hpp"

namespace lockstep {

/// Follows a policy in the daemon: holds its rounds in a low-priority worker, and has their results
/// take effect between two candles. Its methods and callbacks all run on the loop.
class Tuner {
 public:
  struct Surroundings {
    Executor loop;
    Journal& journal;
    JournalReader& reader;
    Trader& trader;
    /// A replay that can stand still does so for each round, which is then never late.
    bool can_wait = false;
    /// Told of each change, after it is journalled. The kind is empty where there is nothing to
    /// say.
    std::function<void(const Notice&)> on_change;
    std::stop_token stop;  ///< Ends a round that a replay waits for.
  };

  Tuner(const Config& config, Surroundings surroundings);

  /// A round that is under way ends as it began.
  void configure(const Config& config);

  /// Call it before and after each bar, with its open and its close.
  void reach(Millis now);

  /// Both return what was done, and throw an InputError for what cannot be.
  std::string approve(std::optional<std::int64_t> round);
  std::string roll_back();

 private:
  struct Outcome {
    Millis time = 0;
    std::string result;  ///< JSON. Empty after a failure.
    std::string failure;
  };

  void start_round(Millis time);
  void conclude(const Outcome& outcome);
  void take_effect_if_due();
  /// Throws an InputError, with nothing changed, when the strategy fails with these parameters.
  void begin_epoch(const std::map<std::string, double>& params, const PairWeights& weights,
                   Millis due);
  bool still_applies(const Json& result) const;
  void keep(const RoundRecord& round, const std::string& kind = {}, const std::string& text = {});

  Policy policy_;
  StrategyChoice configured_;
  PairWeights fixed_weights_;  ///< No feedback moves these.
  Compute compute_;
  bool calibrates_ = true;
  std::size_t warmup_limit_ = 0;
  Surroundings around_;
  Millis now_ = 0;
  Millis latest_time_;                 ///< Of a round, held or passed over.
  std::optional<RoundRecord> latest_;  ///< Only this one can still be approved or take effect.
  bool is_searching_ = false;
  std::jthread waiter_;
};

}  // namespace lockstep
