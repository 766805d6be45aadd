#include "backtest/api/search_plan.hpp"

#include <algorithm>

#include "backtest/report/output.hpp"
#include "backtest/run/grid.hpp"
#include "backtest/search/groups.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/option_name.hpp"

namespace lockstep {
namespace {

bool is_grid_alone(const StudyPlan& plan) {
  return std::ranges::all_of(
      plan.searches, [](const SearchPlan& search) { return search.sampler == SamplerKind::grid; });
}

/// Adds the groups' parameters, except those that are set or that have a range of the user's.
void add_groups(SearchSettings& settings, const SearchRequest& search,
                const TradingRequest& trading) {
  const std::vector<std::string> names = params_in_groups(*trading.strategy.module, search.groups);
  settings.space = search.space;
  for (const std::string& name : names) {
    const auto gives_it = [&](const std::string& text) {
      return trim(split(text, '=').front()) == name;
    };
    if (!trading.fixed.contains(name) && std::ranges::none_of(search.space, gives_it))
      settings.space.push_back(name);
  }
  for (const std::string& constraint : constraints_among(names)) {
    if (std::ranges::count(settings.constraints, constraint) == 0)
      settings.constraints.push_back(constraint);
  }
}

std::vector<std::string> default_space(const TradingRequest& trading) {
  const StrategyModule& strategy = *trading.strategy.module;
  if (!strategy.params.empty() && std::ranges::none_of(strategy.params, is_searched_by_default)) {
    throw InputError(
        "{} has no parameter that is searched unasked; name some with {}, or groups of them with "
        "{}, such as all",
        strategy.name, "space"_option, "spaces"_option);
  }
  if (!trading.params_file.empty() &&
      std::ranges::all_of(strategy.params, is_searched_by_default)) {
    throw InputError(
        "{} gives what is not searched, and all is; name what to search with {}, or start from a "
        "study with {}",
        "params"_option, "space"_option, "seed_from"_option);
  }
  std::vector<std::string> space;
  for (const Param& param : strategy.params) {
    if (is_searched_by_default(param) && !trading.fixed.contains(param.name))
      space.emplace_back(param.name);
  }
  return space;
}

/// Writes the values that a parameter's bare name stands for.
std::string describe_values(const Dimension& dimension) {
  if (!dimension.is_listed())
    return fmt::format("{}:{}", dimension.value_at(0), dimension.value_at(1));
  std::vector<std::string> values;
  for (const double value : dimension.choices())
    values.push_back(value_text(dimension.param(), value));
  return join(values, ",");
}

}  // namespace

SearchSettings override_settings(SearchSettings settings, const SearchRequest& search,
                                 const TradingRequest& trading) {
  if (!search.space.empty()) settings.space = search.space;
  if (!search.constraints.empty()) settings.constraints = search.constraints;
  if (!search.groups.empty())
    blaming("spaces"_option, [&] { add_groups(settings, search, trading); });
  if (!search.searches.empty()) settings.searches = search.searches;
  if (search.sampler || search.objective) {
    const std::string before = settings.searches.front();
    const std::size_t colon = before.find(':');
    settings.searches = {search.sampler.value_or(before.substr(0, colon)) + ':' +
                         search.objective.value_or(before.substr(colon + 1))};
  }
  settings.proposer = search.proposer;
  if (search.proposer != nullptr) {
    std::string& first = settings.searches.front();
    first.replace(0, first.find(':'), outside_sampler);
  }
  settings.population = search.population.value_or(settings.population);
  settings.folds = search.folds.value_or(settings.folds);
  settings.patience = search.patience.value_or(settings.patience);
  settings.narrow = settings.narrow || search.narrow;
  settings.widen = settings.widen || search.widen;
  return settings;
}

StudyPlan plan_search(const SearchRequest& search, const ExperimentRequest& request,
                      std::size_t default_trials) {
  const TradingRequest& trading = request.trading;
  const bool has_several = search.objective && split_objectives(*search.objective).size() > 1;
  SearchSettings settings{.searches = {has_several ? "nsga2:sharpe" : "sobol:sharpe"},
                          .seed = request.data.seed};
  if (search.space.empty() && search.groups.empty()) settings.space = default_space(trading);
  StudyPlan plan(override_settings(std::move(settings), search, trading), trading.strategy);
  for (const Dimension& dimension : plan.space.dimensions()) {
    if (trading.fixed.contains(dimension.name())) {
      throw InputError("{} is both in {} and in {}; keep one", dimension.name(), "set"_option,
                       "space"_option);
    }
  }
  if (std::ranges::count(plan.searches, SamplerKind::grid, &SearchPlan::sampler) == 0) {
    if (plan.distinct_sets() < static_cast<double>(search.trials.value_or(default_trials))) {
      log_warning(
          "the space has fewer sets ({}) than there are trials; {} grid would try each once",
          plan.distinct_sets(), "sampler"_option);
    }
    return plan;
  }

  const bool takes_all = !search.trials && is_grid_alone(plan) && plan.distinct_sets() <= most_sets;
  const std::size_t share =
      takes_all ? most_sets : search.trials.value_or(default_trials) / plan.searches.size();
  plan.settings.grid_levels = plan.space.levels_within(share);
  if (const double size = plan.space.grid_size(plan.settings.grid_levels);
      size > static_cast<double>(share)) {
    if (!search.trials)
      throw InputError(
          "the grid has {:.6g} sets; take larger steps, or say how many to try with {}", size,
          "trials"_option);
    log_warning("the grid has {:.6g} sets, and {} reaches only its first corner", size,
                "trials"_option);
  }
  return plan;
}

std::size_t trials_for(const SearchRequest& search, const StudyPlan& plan, std::size_t by_default) {
  if (search.trials || !is_grid_alone(plan)) return search.trials.value_or(by_default);
  return plan.searches.size() *
         (static_cast<std::size_t>(plan.space.grid_size(plan.settings.grid_levels)) +
          plan.settings.first_sets.size());
}

Json fixed_params(const StudyPlan& plan, const StrategyChoice& strategy) {
  Json fixed = params_json(*strategy.module, strategy.params);
  for (const Dimension& dimension : plan.space.dimensions()) fixed.erase(dimension.name());
  return fixed;
}

std::vector<Fact> plan_facts(const StudyPlan& plan) {
  const SearchSettings& settings = plan.settings;
  std::vector<std::string> ranges;
  for (const Dimension& dimension : plan.space.dimensions()) {
    const std::string& text = settings.space[ranges.size()];
    ranges.push_back(text.find('=') != std::string::npos
                         ? text
                         : fmt::format("{}={}", dimension.name(), describe_values(dimension)));
  }
  std::vector<Fact> facts{
      {"Space", fmt::format("{}{}{}", join(ranges, " "), settings.narrow ? "; it narrows" : "",
                            settings.widen ? "; it widens" : "")},
      {"Search",
       fmt::format("{}; seed {}{}", join(settings.searches, " and "), settings.seed,
                   settings.earlier_trials > 0 ? fmt::format("; from the best of {} earlier trials",
                                                             settings.earlier_trials)
                                               : "")}};
  if (const double size = plan.space.grid_size(settings.grid_levels);
      is_grid_alone(plan) && size < plan.distinct_sets()) {
    facts.front().text += fmt::format("; ranges are cut into {} levels", settings.grid_levels);
  }
  if (!settings.constraints.empty())
    facts.push_back({"Only if", join(settings.constraints, " and ")});
  return facts;
}

Warnings check_warmup(const Experiment& experiment, const StudyPlan& plan) {
  const StrategyModule& strategy = *experiment.trading().strategy.module;
  const std::vector<double> corner = plan.space.params_at(Point(plan.space.size(), 1));
  return experiment.check_warmup(
      strategy.stepper.warmup(corner.data(), experiment.market().timeframe()));
}

}  // namespace lockstep
