#pragma once

#include <functional>
#include <optional>

#include "exchange/transport/async.hpp"
#include "simulator/replay/replay.hpp"

namespace lockstep {

/// Plays a replay by the wall clock, or at speed 0 a candle for each acknowledgement.
class ReplayClock {
 public:
  /// `on_event` is told of each event, once the replay has made it.
  ReplayClock(Executor executor, Replay& replay, double speed,
              std::function<void(Replay::Event)> on_event);

  /// How many quotes a Replay should make on each leg of a candle at that speed.
  static int quotes_a_leg(Millis timeframe, double speed);

  bool stepped() const { return speed_ == 0; }
  sim::ReplayTime clock() const;

  /// At speed 0, each candle's first quote becomes a step of its own, for orders to fill at.
  void pause_at_opens() { pauses_at_opens_ = true; }

  /// Does nothing a second time.
  void start();
  void freeze() { frozen_at_ = running_time(); }
  void resume();

  /// A client takes part in the pacing from its first acknowledgement. With none, the replay waits.
  template <class Clients, class Acknowledged>
  void play_if_acknowledged(const Clients& clients, const Acknowledged& acknowledged) {
    std::optional<Millis> slowest;
    for (const auto& client : clients) {
      if (const std::optional<Millis> time = std::invoke(acknowledged, client))
        slowest = std::min(*time, slowest.value_or(*time));
    }
    if (slowest) play_from(*slowest);
  }

 private:
  /// The wall clock, which stands still while the market is frozen.
  SteadyClock::time_point running_time() const { return frozen_at_.value_or(SteadyClock::now()); }
  Task<> play_by_the_clock(std::size_t player);
  void play_from(Millis acknowledged);
  Replay::Event play_event();

  Executor executor_;
  Replay* replay_;
  double speed_;
  std::function<void(Replay::Event)> on_event_;
  std::optional<SteadyClock::time_point> started_;
  std::optional<SteadyClock::time_point> frozen_at_;
  /// Numbers the playing coroutines, as one from before a freeze may still be asleep.
  std::size_t player_ = 0;
  Millis origin_ = 0;
  bool pauses_at_opens_ = false;
};

}  // namespace lockstep
