// All that it takes to make the field's figures again from the journal.
#pragma once

#include <filesystem>

#include "backtest/run/sweep.hpp"
#include "base/json_fwd.hpp"
#include "daemon/field/period.hpp"
#include "daemon/field/sets.hpp"

namespace lockstep {

struct FieldRecipe {
  std::int64_t epoch = 0;  ///< Its settings apply to the whole period.
  FieldPeriod period;
  FieldSpace space;
  std::size_t count = 0;  ///< What FieldSpace::draw() was asked for.

  Json json() const;
  /// Throws a Json::exception for what is no recipe.
  static FieldRecipe from(const Json& json);
};

/// Holds the latest `recipe`, and what the daemon has learnt of the field's speed.
std::filesystem::path field_file(const std::filesystem::path& state_folder);

/// That epoch, with the settings under which the field trades. Throws an InputError if the journal
/// has no such epoch.
Epoch field_epoch(JournalReader& journal, std::int64_t id);

/// The figures that a field and its sweep both give: the live set's rank, the best set, and more.
Json field_ranking(const StrategyModule& strategy, const ParamSets& sets, const SweepResult& swept);

/// A daemon's field as one sweep.
struct FieldSweep {
  Settings settings;
  ParamSets sets;
  Market market;
  Millis since = 0;

  /// Takes the candles that open before `to`. Throws an InputError if the folder has no field.
  static FieldSweep read(const std::filesystem::path& state_folder, Millis to);

  Job job() const { return market.job(settings.terms, market.row_from(since), market.rows()); }
};

}  // namespace lockstep
