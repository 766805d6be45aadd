#include "exchange/feed/sequencer.hpp"

#include <algorithm>

namespace lockstep {

Sequencer::Sequencer(std::size_t pairs, Millis timeframe, Millis first)
    : dormant_(pairs), hours_(pairs), timeframe_(timeframe), next_(first), settled_(first) {}

bool Sequencer::add(int pair, const Candle& candle, bool recovered) {
  if (candle.time < next_) return false;
  Bar& bar = waiting_[candle.time];
  bar.time = candle.time;
  bar.candles.resize(dormant_.size());
  if (bar.candles[pair]) return false;
  bar.candles[pair] = candle;
  bar.recovered = bar.recovered || recovered;
  reopen_from(candle.time);
  return true;
}

void Sequencer::settle(Millis time) { settled_ = std::max(settled_, time); }

void Sequencer::settle_pause(Millis now) {
  const Millis long_enough = std::min(timeframe_, millis_per_minute);
  for (Millis close = awaited() + timeframe_; close <= now; close += timeframe_) {
    for (std::size_t pair = 0; pair < dormant_.size(); ++pair) {
      if (!dormant_[pair] && !hours_.was_closed(pair, close - long_enough, close)) return;
    }
    // One pair has a candle from before the pause, so the others' may be on their way.
    const auto begun = waiting_.find(close - timeframe_);
    if (begun != waiting_.end() && !is_whole(begun->second)) return;
    settle(close);
  }
}

void Sequencer::reopen_from(Millis time) { settled_ = std::min(settled_, time); }

bool Sequencer::is_whole(const Bar& bar) const {
  for (std::size_t pair = 0; pair < dormant_.size(); ++pair) {
    if (bar.candles[pair]) continue;
    const bool is_excused =
        dormant_[pair] || hours_.was_closed(pair, bar.time, bar.time + timeframe_);
    if (!is_excused || bar.time < fetching_to_) return false;
  }
  return true;
}

std::optional<Bar> Sequencer::pop() {
  if (waiting_.empty()) return std::nullopt;
  const Bar& first = waiting_.begin()->second;
  if (first.time >= settled_ && (first.time > awaited() || !is_whole(first))) return std::nullopt;
  next_ = first.time + timeframe_;
  return std::move(waiting_.extract(waiting_.begin()).mapped());
}

Millis Sequencer::awaited() const {
  const Millis settled_ahead = std::max<Millis>(0, settled_ - next_);
  return next_ + (settled_ahead + timeframe_ - 1) / timeframe_ * timeframe_;
}

bool Sequencer::lacks(int pair, Millis from, Millis to) const {
  for (Millis time = from; time < to; time += timeframe_) {
    const auto bar = waiting_.find(time);
    if (bar == waiting_.end() || !bar->second.candles[pair]) return true;
  }
  return false;
}

}  // namespace lockstep
