#include "simulator/replay/replay_clock.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace lockstep {
namespace {

using WallMillis = std::chrono::duration<double, std::milli>;

}  // namespace

ReplayClock::ReplayClock(Executor executor, Replay& replay, double speed,
                         std::function<void(Replay::Event)> on_event)
    : executor_(std::move(executor)),
      replay_(&replay),
      speed_(speed),
      on_event_(std::move(on_event)) {}

/// A replay makes at most about one quote a wall millisecond, and one a market second.
int ReplayClock::quotes_a_leg(Millis timeframe, double speed) {
  constexpr double fewest = 4;
  constexpr double most = 100;
  const double wall_millis = speed == 0 ? 0 : static_cast<double>(timeframe) / speed;
  const double wanted = std::min(wall_millis, static_cast<double>(timeframe) / millis_per_second);
  return static_cast<int>(std::clamp(wanted / 3, fewest, most));
}

sim::ReplayTime ReplayClock::clock() const {
  Millis now = stepped() && replay_->quotes_made() == 0 ? replay_->next_due() : replay_->reached();
  if (started_ && replay_->next_due() > now) {
    // The time never passes an event that is still to be sent, or REST and the streams would
    // disagree.
    const double elapsed = WallMillis(running_time() - *started_).count() * speed_;
    now = static_cast<Millis>(std::clamp(static_cast<double>(origin_) + elapsed,
                                         static_cast<double>(now),
                                         static_cast<double>(replay_->next_due() - 1)));
  }
  return {.now = now, .speed = speed_};
}

void ReplayClock::start() {
  if (stepped() || started_) return;
  started_ = running_time();
  origin_ = replay_->reached();
  if (!frozen_at_) spawn(executor_, play_by_the_clock(++player_));
}

void ReplayClock::resume() {
  const auto frozen_at = std::exchange(frozen_at_, std::nullopt);
  if (!frozen_at || !started_) return;
  *started_ += SteadyClock::now() - *frozen_at;
  spawn(executor_, play_by_the_clock(++player_));
}

Task<> ReplayClock::play_by_the_clock(std::size_t player) {
  while (!replay_->finished()) {
    const WallMillis due(static_cast<double>(replay_->next_due() - origin_) / speed_);
    co_await sleep_until(*started_ + duration_cast<SteadyClock::duration>(due));
    if (frozen_at_ || player != player_) co_return;
    play_event();
  }
}

void ReplayClock::play_from(Millis acknowledged) {
  if (!stepped() || frozen_at_ || replay_->finished() || acknowledged < clock().now) return;
  while (play_event() != Replay::Event::close) {
    if (pauses_at_opens_ && replay_->quotes_made() == 1) break;
  }
}

Replay::Event ReplayClock::play_event() {
  const Replay::Event event = replay_->advance();
  on_event_(event);
  if (replay_->finished()) log_info("exchange: the replay has reached its end");
  return event;
}

}  // namespace lockstep
