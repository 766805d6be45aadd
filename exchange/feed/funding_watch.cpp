#include "exchange/feed/funding_watch.hpp"

#include <algorithm>

#include "exchange/feed/mark_candles.hpp"

namespace lockstep {
namespace {

// These count from the time at which a settlement was due.
constexpr Millis usually_published_after = 15 * millis_per_second;
constexpr Millis bars_wait_for = 3 * millis_per_minute;
constexpr Millis sought_for = 15 * millis_per_minute;

}  // namespace

Millis FundingWatch::first_unknown() const {
  if (is_replay_) return unknown_from_;
  return candle_open(unknown_from_ + millis_per_hour - 1, millis_per_hour);
}

bool FundingWatch::hear(const MarkPrice& mark) {
  // The last marks before an hour tell whether it has a settlement.
  if (const Millis hour = first_unknown();
      mark.time < hour && mark.time + longest_mark_silence >= hour)
    unknown_from_ = hour + 1;
  if (mark.next_funding == announced_) return false;
  // A time that changes before it has come belongs to an interval that was changed.
  if (announced_ > mark.time + longest_mark_silence) due_.erase(announced_);
  announced_ = mark.next_funding;
  if (announced_ >= wanted_from_) due_.insert(announced_);
  return true;
}

void FundingWatch::add_fetched(std::span<const FundingRate> settlements, Millis asked_at) {
  // An hour that the stream did not tell of may have a settlement that is still to be published.
  const Millis hour = candle_open(asked_at, millis_per_hour);
  if (!is_replay_ && hour >= first_unknown() && hour + bars_wait_for > asked_at) due_.insert(hour);
  unknown_from_ = std::max(unknown_from_, is_replay_ ? asked_at : hour + 1);
  asked_at_ = asked_at;
  for (const FundingRate& settled : settlements) {
    if (settled.time < wanted_from_) continue;
    fetched_.push_back(settled);
    wanted_from_ = settled.time + millis_per_second;
  }
  std::erase_if(due_,
                [&](Millis due) { return due < wanted_from_ || due + sought_for <= asked_at; });
}

Millis FundingWatch::waits_until(Millis due, Millis close) const {
  return std::min(due + bars_wait_for, close + timeframe_);
}

bool FundingWatch::is_known_to(Millis close) const {
  return first_unknown() >= close && std::ranges::none_of(due_, [&](Millis due) {
           return due < close && asked_at_ < waits_until(due, close);
         });
}

std::optional<Millis> FundingWatch::next_ask(std::optional<Millis> waiting) const {
  if (waiting && first_unknown() < *waiting) return waiting;
  if (is_replay_) return std::nullopt;
  Millis next = first_unknown() + usually_published_after;
  for (const Millis due : due_) {
    next = std::min(next, due + std::max(usually_published_after, 2 * (asked_at_ - due)));
    if (waiting && due < *waiting && asked_at_ < waits_until(due, *waiting))
      next = std::min({next, asked_at_ + between_asks_, waits_until(due, *waiting)});
  }
  return next;
}

std::vector<FundingRate> FundingWatch::take(Millis close) {
  const auto end = std::ranges::lower_bound(fetched_, close, {}, &FundingRate::time);
  std::vector<FundingRate> taken(fetched_.begin(), end);
  fetched_.erase(fetched_.begin(), end);
  return taken;
}

std::vector<FundingRate> FundingWatch::announce(Millis close) {
  std::vector<FundingRate> fresh;
  for (const FundingRate& settled : fetched_) {
    if (settled.time < told_to_ || settled.time >= close) continue;
    fresh.push_back(settled);
    told_to_ = settled.time + 1;
  }
  return fresh;
}

}  // namespace lockstep
