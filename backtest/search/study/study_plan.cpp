#include "backtest/search/study/study_plan.hpp"

#include <algorithm>
#include <limits>

#include "base/json_members.hpp"
#include "base/option_name.hpp"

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

BOOST_DESCRIBE_STRUCT(SearchSettings, (),
                      (space, searches, constraints, population, folds, patience, narrow, widen,
                       seed, grid_levels, first_sets, earlier_trials, earlier_luck, seen_until))

Json SearchSettings::json() const { return members_json(*this); }

SearchSettings SearchSettings::from(const Json& json) {
  return members_from_json<SearchSettings>(json);
}

StudyPlan::StudyPlan(SearchSettings given, const StrategyChoice& strategy)
    : settings(std::move(given)),
      space(blaming("space"_option, [&] { return Space(strategy, settings.space); })) {
  constexpr std::size_t largest_for_nsga2 = 16'384;
  // A study has a column for each parameter, metric and objective, and SQLite allows 2,000.
  constexpr std::size_t most_params = 1900;
  const std::span<const Param> params = strategy.module->params;
  if (params.size() > most_params) {
    throw InputError(
        "{} has {} parameters, and one that is searched may have {}; make some constants",
        strategy.module->name, params.size(), most_params);
  }
  for (const std::string& text : settings.searches) {
    searches.push_back(read_search(text, params, objectives));
    if (searches.back().sampler == SamplerKind::outside && settings.proposer == nullptr) {
      throw InputError(
          "this search is driven by an optimiser in Python; go on with it there, with its sampler");
    }
    if (searches.back().sampler == SamplerKind::nsga2 && settings.population > largest_for_nsga2) {
      throw InputError("nsga2 compares all of a population with each other; keep {} within {}",
                       "population"_option, largest_for_nsga2);
    }
    if (searches.back().sampler == SamplerKind::grid && (settings.narrow || settings.widen)) {
      throw InputError("a grid stays as it is; leave out {} and {}, or take another sampler",
                       "narrow"_option, "widen"_option);
    }
  }
  if (settings.proposer != nullptr && (searches.size() > 1 || settings.narrow || settings.widen)) {
    throw InputError("an optimiser from outside searches alone; leave out {}, {} and {}",
                     "search"_option, "narrow"_option, "widen"_option);
  }
  for (const std::string& text : settings.constraints) {
    constraints.push_back(blaming("constraint"_option, [&] { return Formula(text, params); }));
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
