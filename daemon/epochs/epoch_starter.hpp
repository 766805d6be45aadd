#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/epochs/warm_up.hpp"
#include "daemon/runtime/trader.hpp"
#include "daemon/status/reporter.hpp"

namespace lockstep {

/// Begins the epochs that a running daemon needs: at its start, after it has adopted a position,
/// and at a reload. The Tuner begins those of promotions.
class EpochStarter {
 public:
  struct Callbacks {
    std::function<void()> flush;     ///< Commits all that the trader holds back.
    std::function<void()> on_begun;  ///< Called once an adopted position has its epoch.
  };

  /// An epoch whose strategy has been warmed up, but which is not yet in the journal.
  struct Prepared {
    Epoch epoch;
    Takeover takeover;
  };

  struct Reload {
    bool fits_in_place = false;     ///< If not, only a new Daemon can fetch what it needs.
    std::optional<Prepared> epoch;  ///< It is empty when the latest epoch goes on.
  };

  EpochStarter(WarmUpParts parts, Reporter& reporter, Callbacks callbacks)
      : parts_(parts), reporter_(reporter), callbacks_(std::move(callbacks)) {}

  /// Journals a new epoch, unless the latest has these settings. With `needs_sound_strategy`, a
  /// strategy that fails in its warm-up throws an InputError.
  Task<> begin_at_start(Settings settings, Millis present, bool needs_sound_strategy);

  /// Starts the worker of the trading strategies. After a warm-up that failed, it throws that
  /// StrategyFault once, which is how the engine learns of it.
  std::unique_ptr<Strategies> make_strategies(const Settings& settings,
                                              std::span<const std::byte> saved);

  void note_adoption() { has_adopted_ = true; }
  /// Whether a position has been adopted, and begin_after_adoption() is not yet under way for it.
  bool is_adoption_waiting() const { return has_adopted_ && !is_rewarming_; }
  /// Begins an epoch in which the strategy has seen the adopted positions from before their
  /// signals.
  Task<> begin_after_adoption(Trader* trader);

  /// Changes nothing. Throws an InputError if the new strategy fails in its warm-up.
  Reload prepare_reload(const Config& next) const;

 private:
  std::optional<PlannedEpoch> plan(const Settings& settings, Millis present,
                                   const Config& config) const;
  std::optional<PlannedEpoch> plan_after_adoption(const Trader& trader);
  Takeover warm_up(const PlannedEpoch& planned, bool needs_sound_strategy);

  WarmUpParts parts_;
  Reporter& reporter_;
  Callbacks callbacks_;
  std::string failed_warm_up_;  ///< The strategy's fault, until the engine has been told of it.
  bool has_adopted_ = false;    ///< There is a position that the strategy has still to be shown.
  bool is_rewarming_ = false;
};

}  // namespace lockstep
