#include "daemon/evaluation/replay/journal_cursor.hpp"

#include <algorithm>

#include "daemon/epochs/handover.hpp"

namespace lockstep {

void JournalCursor::follow(std::span<const Epoch> epochs, Millis end, const std::stop_token& stop,
                           const std::function<void(const Change&)>& adopt,
                           const std::function<void(const Epoch&, Millis, Millis)>& take) {
  constexpr std::size_t candles_at_once = 200'000;
  for (std::size_t index = 0; index < epochs.size(); ++index) {
    const Epoch& current = epochs[index];
    const Settings& settings = current.settings;
    if (current.id < epoch) continue;
    if (current.start >= end) return;
    if (current.id != epoch || code_id != settings.strategy.module->code_id) {
      next = std::max(next, current.start);
      const Epoch* const before =
          index > 0 && epochs[index - 1].id == epoch ? &epochs[index - 1] : nullptr;
      adopt({current, before,
             before != nullptr && code_id == settings.strategy.module->code_id &&
                 has_same_strategy(*before, current)});
      epoch = current.id;
      code_id = settings.strategy.module->code_id;
    }
    const Millis last = index + 1 < epochs.size() ? std::min(end, epochs[index + 1].start) : end;
    const Millis slice =
        settings.timeframe * static_cast<Millis>(candles_at_once / settings.pairs.size());
    while (next < last) {
      if (stop.stop_requested()) throw Cancelled();
      const Millis until = std::min(last, next + slice);
      take(current, next, until);
      next = until;
    }
  }
}

}  // namespace lockstep
