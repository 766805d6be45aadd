#include "daemon/engine/orders/entry_queue.hpp"

#include <algorithm>

namespace lockstep::engine {

bool EntryQueue::must_wait(int pair) const {
  constexpr Millis patience = 10 * millis_per_second;
  if (broker_.fills_by_candle || markets_.delay() >= std::min(patience, markets_.timeframe() / 2))
    return false;
  bool is_earlier = true;
  return std::ranges::any_of(turns_, [&](int other) {
    is_earlier = is_earlier && other != pair;
    const Plan& plan = plans_[other];
    const PairMarket& market = markets_[other];
    const bool can_act = other != pair && !market.in_hole && !market.is_closed &&
                         market.listing.trades() && !refusals_[other].any_refusal();
    return can_act && (plan.exit || (is_earlier && plan.entry.side != 0 && !plan.entry.placed));
  });
}

void EntryQueue::hold_back(const ExecutableQuote& quote) {
  if (!std::exchange(held_back_[quote.pair], quote)) ++count_;
}

void EntryQueue::remove(int pair) {
  if (std::exchange(held_back_[pair], std::nullopt)) --count_;
}

void EntryQueue::clear() {
  std::ranges::fill(held_back_, std::nullopt);
  count_ = 0;
}

}  // namespace lockstep::engine
