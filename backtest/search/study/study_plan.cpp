#include "backtest/search/study/study_plan.hpp"

#include <algorithm>
#include <limits>

#include "base/json.hpp"

namespace lockstep {
namespace {

SearchPlan read_search(const std::string& text, std::span<const Param> params,
                       std::vector<Objective>& objectives) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) {
    throw InputError("{} is not a search; write sampler:objective, as in de:sharpe", excerpt(text));
  }
  const std::string_view sampler = trim(std::string_view(text).substr(0, colon));
  SearchPlan search{text,
                    sampler == outside_sampler ? SamplerKind::outside : blaming("sampler", [&] {
                      return from_name<SamplerKind>(sampler);
                    })};
  for (const std::string& part : split_objectives(text.substr(colon + 1))) {
    Objective objective = blaming("objective", [&] { return Objective(part, params); });
    const auto known = std::ranges::find(objectives, objective.name(), &Objective::name);
    search.objectives.push_back(known - objectives.begin());
    if (known == objectives.end()) objectives.push_back(std::move(objective));
  }
  if (search.sampler == SamplerKind::de && search.objectives.size() > 1) {
    throw InputError("de follows one objective; take nsga2 for several");
  }
  return search;
}

}  // namespace

Json SearchSettings::json() const {
  return {{"space", space},
          {"searches", searches},
          {"constraints", constraints},
          {"population", population},
          {"folds", folds},
          {"patience", patience},
          {"narrow", narrow},
          {"widen", widen},
          {"seed", seed},
          {"grid_levels", grid_levels},
          {"first_sets", first_sets},
          {"earlier_trials", earlier_trials},
          {"earlier_luck", earlier_luck},
          {"seen_until", seen_until}};
}

SearchSettings SearchSettings::from(const Json& json) {
  return {json.at("space"),        json.at("searches"),   json.at("constraints"),
          json.at("population"),   json.at("folds"),      json.at("patience"),
          json.at("narrow"),       json.at("widen"),      json.at("seed"),
          json.at("grid_levels"),  json.at("first_sets"), json.at("earlier_trials"),
          json.at("earlier_luck"), json.at("seen_until")};
}

StudyPlan::StudyPlan(SearchSettings given, const StrategyChoice& strategy)
    : settings(std::move(given)),
      space(blaming("--space", [&] { return Space(strategy, settings.space); })) {
  constexpr std::size_t largest_for_nsga2 = 16'384;
  const std::span<const Param> params = strategy.module->params;
  for (const std::string& text : settings.searches) {
    searches.push_back(read_search(text, params, objectives));
    if (searches.back().sampler == SamplerKind::outside && settings.proposer == nullptr) {
      throw InputError(
          "this search is driven by an optimiser in Python; go on with it there, with its sampler");
    }
    if (searches.back().sampler == SamplerKind::nsga2 && settings.population > largest_for_nsga2) {
      throw InputError(
          "nsga2 compares all of a population with each other; keep --population within {}",
          largest_for_nsga2);
    }
    if (searches.back().sampler == SamplerKind::grid && (settings.narrow || settings.widen)) {
      throw InputError(
          "a grid stays as it is; leave out --narrow and --widen, or take another sampler");
    }
  }
  if (settings.proposer != nullptr && (searches.size() > 1 || settings.narrow || settings.widen)) {
    throw InputError(
        "an optimiser from outside searches alone; leave out --search, --narrow and --widen");
  }
  for (const std::string& text : settings.constraints) {
    constraints.push_back(blaming("--constraint", [&] { return Formula(text, params); }));
  }
}

bool StudyPlan::needs_feedback() const {
  return settings.narrow || settings.widen ||
         std::ranges::any_of(searches, learns, &SearchPlan::sampler);
}

bool StudyPlan::needs_folds() const {
  return std::ranges::any_of(objectives, &Objective::needs_folds);
}

double StudyPlan::distinct_sets() const {
  const bool is_countable =
      !settings.widen && std::ranges::all_of(space.dimensions(), &Dimension::count);
  return is_countable ? space.grid_size(std::numeric_limits<std::size_t>::max())
                      : std::numeric_limits<double>::infinity();
}

bool StudyPlan::allows(std::span<const double> params) const {
  return std::ranges::all_of(constraints, [&](const Formula& constraint) {
    return constraint.reads_metrics() || constraint.holds(params);
  });
}

}  // namespace lockstep
