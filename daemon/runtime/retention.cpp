#include "daemon/runtime/retention.hpp"

#include <algorithm>

#include "daemon/epochs/epochs.hpp"
#include "daemon/field/period.hpp"
#include "daemon/field/sets.hpp"

namespace lockstep {

Millis retention_horizon(const Config& config, const Epoch& epoch, Millis needed_from, Millis now) {
  if (!config.keep) return 0;
  const Millis for_rounds =
      config.policy.reach(config.strategy, epoch.settings.timeframe) + lead_of(epoch);
  const Millis for_field =
      why_no_field(config.field, config.strategy).empty()
          ? field_strides * field_stride(config, epoch.settings.timeframe) + lead_of(epoch)
          : 0;
  return std::min(needed_from, now - std::max({*config.keep, for_rounds, for_field}));
}

void Pruner::prune_before(Millis horizon) {
  horizon_ = horizon;
  if (!std::exchange(is_working_, true)) spawn(loop_, work());
}

Task<> Pruner::work() {
  while (journal_.has_room() && journal_.prune(horizon_))
    co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(5));
  is_working_ = false;
}

}  // namespace lockstep
