#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "backtest/adapt/policy.hpp"
#include "daemon/config/config.hpp"
#include "daemon/runtime/trader.hpp"
#include "exchange/transport/async.hpp"

namespace lockstep {

/// Follows a policy in the daemon: holds its rounds in a low-priority worker, and has their results
/// take effect between two candles. Its methods and callbacks all run on the loop.
class Tuner {
 public:
  struct Dependencies {
    Executor loop;
    Journal& journal;
    JournalReader& reader;
    Trader& trader;
    /// True for a replay that can stand still during each round, which is then never late.
    bool can_wait = false;
    /// Called after each change has been journalled. The notice's kind is empty when there is
    /// nothing to tell the operator.
    std::function<void(const Notice&)> on_change;
    std::stop_token stop;  ///< Ends a round that a replay waits for.
  };

  Tuner(const Config& config, Dependencies dependencies);

  /// A round that is under way ends as it began.
  void configure(const Config& config);

  /// Starts the round that is due by `now`, and puts a result that is due into effect. Call it
  /// before each bar with the bar's open, and after it with its close.
  void reach(Millis now);

  /// These two return a sentence that says what was done, and throw an InputError to refuse.
  std::string approve(std::optional<std::int64_t> round);
  std::string roll_back();

 private:
  struct Outcome {
    std::optional<RoundRecord> round;  ///< It is empty after a failure.
    std::string failure;
  };

  void start_round(Millis time);
  void conclude(const Outcome& outcome);
  void take_effect_if_due();
  /// Throws an InputError, with nothing changed, when the strategy fails with these parameters.
  void begin_epoch(const NamedParams& params, const PairWeights& weights, Millis due);
  bool still_applies(const RoundVerdict& verdict) const;
  void keep(const RoundRecord& round, const std::string& kind = {}, const std::string& text = {});

  Policy policy_;
  StrategyChoice configured_;
  PairWeights fixed_weights_;  ///< Feedback never changes these configured weights.
  Compute compute_;
  bool calibrates_ = true;
  std::size_t warmup_limit_ = 0;
  Dependencies daemon_;
  Millis now_ = 0;
  Millis latest_time_;                 ///< When the latest round was held, or was skipped.
  std::optional<RoundRecord> latest_;  ///< No earlier round can still take effect.
  bool is_searching_ = false;
  std::jthread thread_;
};

}  // namespace lockstep
