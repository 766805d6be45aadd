// Starting on a journal that may have been written under other settings.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "daemon/journal/journal.hpp"
#include "data/store/spans.hpp"

namespace lockstep {

/// With the pairs that it has dropped while its journal still holds them. They may make no entry.
Config with_held_pairs(Config config);

/// Throws an InputError for a change that no new epoch can absorb: another mode, timeframe or quote
/// currency, or the withdrawal of more cash than is free.
void check_continuity(JournalReader& journal, const Config& config);

/// The settings to trade under. A pair that the venue has dropped keeps the steps that it had.
/// Throws an InputError for one that was never there, and for a replay that real orders cannot keep
/// up with.
Settings settings_for(const Config& config, JournalReader& journal, const VenueRules& rules,
                      const MarketClock& clock);

/// `before`, with the parameters and the pair list of a configuration that differs in no more.
Settings retuned(const Settings& before, const Config& config);

/// The epoch to begin, or nothing when the latest one has these settings. `present` is where
/// trading starts in an empty journal.
std::optional<Epoch> plan_epoch(JournalReader& journal, const Settings& settings, Millis present,
                                std::size_t warmup_candles, bool has_hours = false);

/// Gives an epoch of the same strategy the warm-up that was found for the one before. Returns
/// whether every pair's state goes on, so that none is warmed up.
bool carry_warm_up(const Epoch& before, Epoch& epoch);

/// `warmup`, or longer where the strategy has yet to be shown that a signal before `start` has led
/// to a position, or still may: the entry's fill is learnt of late, or races its cancellation.
Millis warmup_for_late_fills(JournalReader& journal, Millis start, Millis warmup, Millis timeframe);

/// How long before any of its candles those begin that are read along with it.
Millis lead_of(const Epoch& epoch);

/// The candles that the journal should have of the `pair` of feed_pairs() when the epoch begins.
TimeSpan warmup_span(JournalReader& journal, const Epoch& epoch, const std::string& pair);

/// What the epoch would start with. The strategies that do not go on as they are are warmed on the
/// kept candles.
Takeover prepare_takeover(JournalReader& journal, const Epoch& epoch);

using PrepareTakeover = std::function<Takeover(JournalReader&, const Epoch&)>;

/// Journals the epoch with that.
Takeover journal_epoch(Journal& journal, JournalReader& reader, const Epoch& epoch,
                       const PrepareTakeover& prepare = prepare_takeover);

/// Keeps what the epoch needs beside candles: its module, and the columns of its warm-up.
void keep_inputs(Journal& journal, JournalReader& reader, const Epoch& epoch, ColumnFiles& columns);

}  // namespace lockstep
