#include "daemon/epochs/epoch_starter.hpp"

#include <utility>

#include "base/log.hpp"
#include "daemon/workers/hosted_strategies.hpp"

namespace lockstep {

std::optional<PlannedEpoch> EpochStarter::plan(const Settings& settings, Millis present,
                                               const Config& config) const {
  return plan_epoch_in_worker(*parts_.reader, settings, present, config.warmup_candles,
                              config.venue.has_hours);
}

/// The epoch begins even if the strategy fails, so that the positions are still managed.
Takeover EpochStarter::warm_up(const PlannedEpoch& planned, bool needs_sound_strategy) {
  try {
    Takeover takeover = planned.warm_up(*parts_.reader);
    if (planned.follows_fault) takeover.notices.push_back(recovery_notice());
    return takeover;
  } catch (const StrategyFault& fault) {
    if (needs_sound_strategy) throw InputError("{}", fault.what());
    failed_warm_up_ = fault.what();
    return {};
  }
}

Task<> EpochStarter::begin_at_start(Settings settings, Millis present, bool needs_sound_strategy) {
  std::optional<PlannedEpoch> planned = plan(settings, present, *parts_.config);
  if (!planned) co_return;
  co_await journal_warm_up(parts_, &*planned, present);
  const Epoch& epoch = planned->epoch;
  parts_.journal->restore_from(epoch.start - epoch.warmup);
  const auto prepare = [&](JournalReader&, const Epoch&) {
    return warm_up(*planned, needs_sound_strategy);
  };
  const Takeover takeover = journal_epoch(*parts_.journal, *parts_.reader, epoch, prepare);
  for (const Notice& notice : takeover.notices) {
    log_info("{}", notice.text);
    reporter_.note(notice);
  }
  if (epoch.id > 1 && !planned->is_retry) {
    log_info("the settings have changed: epoch {} starts with the candle of {}", epoch.id,
             format_time(epoch.start));
  }
}

std::unique_ptr<Strategies> EpochStarter::make_strategies(const Settings& settings,
                                                          std::span<const std::byte> saved) {
  if (!failed_warm_up_.empty()) throw StrategyFault(std::exchange(failed_warm_up_, {}));
  return strategies_in_worker(settings, saved);
}

std::optional<PlannedEpoch> EpochStarter::plan_after_adoption(const Trader& trader) {
  callbacks_.flush();
  const std::optional<Epoch> latest = parts_.reader->latest_epoch();
  if (!latest || trader.is_behind()) return std::nullopt;
  has_adopted_ = false;
  return plan(latest->settings, 0, *parts_.config);
}

Task<> EpochStarter::begin_after_adoption(Trader* trader) {
  is_rewarming_ = true;
  std::optional<PlannedEpoch> fetched = plan_after_adoption(*trader);
  if (fetched) co_await journal_warm_up(parts_, &*fetched, end_of_time);
  // The epoch is planned again, since candles may have been traded during the fetch.
  if (auto planned = plan_after_adoption(*trader)) {
    if (fetched) carry_warm_up(fetched->epoch, planned->epoch);
    keep_inputs(*parts_.journal, *parts_.reader, planned->epoch, *parts_.columns);
    trader->begin_epoch(*parts_.reader, planned->epoch,
                        [&](JournalReader&, const Epoch&) { return warm_up(*planned, false); });
    callbacks_.on_begun();
  }
  is_rewarming_ = false;
}

EpochStarter::Reload EpochStarter::prepare_reload(const Config& next) const {
  JournalReader& reader = *parts_.reader;
  const std::optional<Epoch> before = reader.latest_epoch();
  if (!before) return {};
  std::optional<PlannedEpoch> planned = plan(retuned(before->settings, next), 0, next);
  if (!planned) return {.fits_in_place = true};
  if (!fit_for_reload(reader, next, *planned)) return {};
  try {
    Takeover takeover = planned->warm_up(reader);
    return {.fits_in_place = true, .epoch = Prepared{planned->epoch, std::move(takeover)}};
  } catch (const StrategyFault& fault) {
    if (!planned->is_retry) throw InputError("{}", fault.what());
    // A strategy that is as broken as before does not hold up the rest of the reload.
    log_warning("still, {}", fault.what());
    return {.fits_in_place = true};
  }
}

}  // namespace lockstep
