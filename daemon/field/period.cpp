#include "daemon/field/period.hpp"

#include <algorithm>

namespace lockstep {

Millis field_stride(const Config& config, Millis timeframe) {
  constexpr Millis usual = 90 * millis_per_day;
  const Millis period = config.field.period.value_or(std::min(usual, config.keep.value_or(usual)));
  return std::max<Millis>(period / field_strides / timeframe, 1) * timeframe;
}

FieldPeriod field_period(JournalReader& journal, const Epoch& epoch, Millis stride, Millis end) {
  const Millis start = journal.trading_start().value_or(epoch.start);
  const auto steps_to = [&](Millis moment, Millis step) {
    return moment <= start ? 0 : (moment - start + step - 1) / step;
  };
  const Millis timeframe = epoch.settings.timeframe;
  // Candles that a shorter period once let go cannot be traded again. Of those that are left, the
  // first are needed to warm up on.
  constexpr Millis least_warmup = 1000;
  const Millis kept = journal.pruned_before() + std::min(epoch.warmup, least_warmup * timeframe);
  const Millis since = start + std::max(stride * (steps_to(end, stride) - field_strides),
                                        timeframe * steps_to(kept, timeframe));
  return {std::clamp(journal.first_candle().value_or(since), since - epoch.warmup, since), since};
}

}  // namespace lockstep
