#include "daemon/field/recipe.hpp"

#include <algorithm>

#include "backtest/report/output.hpp"
#include "base/error.hpp"
#include "base/json_members.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "daemon/runtime/state_file.hpp"

namespace lockstep {

BOOST_DESCRIBE_STRUCT(FieldPeriod, (), (warm_from, since))
BOOST_DESCRIBE_STRUCT(FieldSpace, (), (ranges, constraints, seed))
BOOST_DESCRIBE_STRUCT(FieldRecipe, (), (epoch, period, space, count))

Json FieldRecipe::json() const { return members_json(*this); }

FieldRecipe FieldRecipe::from(const Json& json) { return members_from_json<FieldRecipe>(json); }

std::filesystem::path field_file(const std::filesystem::path& state_folder) {
  return state_folder / "field.json";
}

Epoch field_epoch(JournalReader& journal, std::int64_t id) {
  std::vector<Epoch> epochs = journal.epochs(id);
  if (epochs.empty()) throw InputError("the journal has no epoch {}", id);
  // Pairs are weighted by how they have done, which the start of the period could not know.
  epochs.front().settings.pair_list.weights.clear();
  return std::move(epochs.front());
}

Json field_ranking(const StrategyModule& strategy, const ParamSets& sets,
                   const SweepResult& swept) {
  const MetricField& objective = metric_named("total_return");
  return {{"sets", sets.size()},
          {"objective", objective.name},
          {"rank", rank_of(swept, objective, 0)},
          {"live", set_json(strategy, sets, swept, 0)},
          {"best", set_json(strategy, sets, swept, best_sets(swept, objective, 1).front())},
          {"digest", swept.digest}};
}

FieldSweep FieldSweep::read(const std::filesystem::path& state_folder, Millis to) {
  JournalReader journal = JournalReader::open_existing(state_folder);
  std::optional<FieldRecipe> recipe;
  StateFile(field_file(state_folder)).read([&](const Json& json) {
    if (json.contains("recipe")) recipe = FieldRecipe::from(json.at("recipe"));
  });
  if (!recipe || recipe->count > most_field_sets) {
    throw InputError("{} has no standing field; `lockstep status` says why", state_folder.string());
  }
  const Millis warm_from = recipe->period.warm_from;
  const Millis since = recipe->period.since;
  const Settings settings = field_epoch(journal, recipe->epoch).settings;
  if (settings.strategy.module == nullptr) {
    throw InputError("the field's strategy cannot be loaded; run this as the daemon's user");
  }
  std::optional<Market> market;
  journal.in_one_snapshot([&] {
    if (journal.pruned_before() > warm_from)
      throw InputError("the field's first candles have been pruned; wait until it is rebuilt");
    journal.see_instead(journal.revisions(warm_from));
    market = enriched_market(journal, settings, warm_from,
                             std::min(to, journal.next_candle().value_or(0)));
  });
  if (market->row_from(since) == market->rows())
    throw InputError("the field trades from {}, so that leaves it no candle", format_time(since));
  return {settings, recipe->space.draw(settings.strategy, recipe->count), std::move(*market),
          since};
}

}  // namespace lockstep
