// Plans and journals epochs. An epoch is a period traded under one set of settings, so a new one
// begins whenever the daemon continues a journal with other settings.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "daemon/journal/journal.hpp"
#include "data/store/spans.hpp"

namespace lockstep {

/// Adds the pairs that the configuration has dropped while the journal still has a position or an
/// order in them. They may make no entry.
Config with_held_pairs(Config config);

/// Throws an InputError for a change that no new epoch can absorb: another mode, timeframe or quote
/// currency, or the withdrawal of more cash than is free.
void check_continuity(JournalReader& journal, const Config& config);

/// Gives the settings to trade under. A pair that the venue has dropped keeps the steps that it
/// had. Throws an InputError for one that was never there, and for a replay that real orders cannot
/// keep up with.
Settings settings_for(const Config& config, JournalReader& journal, const VenueRules& rules,
                      const MarketClock& clock);

/// Gives `before` with the configuration's strategy and pair list. Nothing else may differ.
Settings retuned(const Settings& before, const Config& config);

/// Gives the epoch to begin, or nothing when the latest one has these settings. `present` is where
/// trading starts in an empty journal.
std::optional<Epoch> plan_epoch(JournalReader& journal, const Settings& settings, Millis present,
                                std::size_t warmup_candles, bool has_hours = false);

/// Gives an epoch of the same strategy the warm-up that was found for the one before. Returns
/// whether every pair's state goes on, so that none is warmed up.
bool carry_warm_up(const Epoch& before, Epoch& epoch);

/// Lengthens `warmup` to reach any signal before `start` whose position the strategy has not been
/// shown. That happens when an entry's fill is learnt of late, or races its cancellation.
Millis warmup_for_late_fills(JournalReader& journal, Millis start, Millis warmup, Millis timeframe);

/// How far back from any of the epoch's candles a backtest of it may read.
Millis lead_of(const Epoch& epoch);

/// The span of candles that the journal should have when the epoch begins, for one of feed_pairs().
TimeSpan warmup_span(JournalReader& journal, const Epoch& epoch, const std::string& pair);

/// Gives the strategy states and plans that the epoch would start with. Where a pair's saved state
/// cannot go on, its strategy is warmed up on the journal's candles.
Takeover prepare_takeover(JournalReader& journal, const Epoch& epoch);

using PrepareTakeover = std::function<Takeover(JournalReader&, const Epoch&)>;

/// Journals the epoch together with the takeover that `prepare` makes, and returns that takeover.
Takeover journal_epoch(Journal& journal, JournalReader& reader, const Epoch& epoch,
                       const PrepareTakeover& prepare = prepare_takeover);

/// Keeps what the epoch needs beside candles: its module, and the columns of its warm-up.
void keep_inputs(Journal& journal, JournalReader& reader, const Epoch& epoch, ColumnFiles& columns);

}  // namespace lockstep
