#include "cli/search_flags.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "backtest/report/output.hpp"
#include "backtest/run/grid.hpp"

namespace lockstep {
namespace {

constexpr Param trials_range = int_param("trials", 1, 1, 2'000'000'000);

bool is_grid_alone(const StudyPlan& plan) {
  return std::ranges::all_of(
      plan.searches, [](const SearchPlan& search) { return search.sampler == SamplerKind::grid; });
}

}  // namespace

void SearchFlags::declare(Command& command, const std::string& trials_help) {
  const auto into = [](std::vector<std::string>& texts) {
    return [&texts](const std::string& text) { texts.push_back(text); };
  };
  const auto count_into = [](std::optional<std::size_t>& count) {
    return [&count](double value) { count = static_cast<std::size_t>(value); };
  };
  command.text({.name = "--space",
                .value = "NAME[=VALUES]",
                .help = "A parameter to search: LOW:HIGH, LOW:HIGH:log, FIRST:LAST:STEP or A,B,C "
                        "(default: all that --set leaves, over their declared ranges)",
                .repeatable = true},
               into(space_));
  command.text({"--sampler", "NAME",
                "sobol (default), random, grid, de, or nsga2 (default for several objectives)"},
               [this](const auto& name) { sampler_ = name_of(from_name<SamplerKind>(name)); });
  command.text({"--objective", "FORMULA",
                "A metric (default sharpe), a formula of them, worst(...) or median(...) across "
                "folds, or several with commas"},
               [this](const auto& text) { objective_ = text; });
  command.text(
      {.name = "--search",
       .value = "SAMPLER:OBJECTIVE",
       .help = "One of several searches that run side by side",
       .repeatable = true},
      [this](const auto& text) {
        if (sampler_ || objective_)
          throw InputError("it takes the place of --sampler and --objective; keep one way");
        searches_.push_back(text);
      });
  command.text({"--trials", "N", trials_help}, [this](const auto& text) {
    given_trials = static_cast<std::size_t>(number_in(trials_range, text));
  });
  command.text({.name = "--constraint",
                .value = "FORMULA",
                .help = "What must hold, such as 'fast < slow' or 'max_drawdown < 0.3'",
                .repeatable = true},
               into(constraints_));
  command.number(
      int_param("min_trades", 1, 0, 1'000'000'000), "A trial with fewer trades fails",
      [this](double count) { constraints_.push_back(fmt::format("trades >= {}", count)); });
  command.number(folds_range, "Time folds of worst() and median()", count_into(folds_));
  command.number(population_range, "Trials of a search in each round", count_into(population_));
  command.number(patience_range, "Rounds with no gain, after which a search restarts",
                 count_into(patience_));
  command.toggle("--narrow", "Close in on the best trials as the search runs", narrow_);
  command.toggle("--widen", "Go beyond a range whose edge the best trial presses against", widen_);
}

SearchSettings SearchFlags::applied_to(SearchSettings settings) const {
  if (!space_.empty()) settings.space = space_;
  if (!constraints_.empty()) settings.constraints = constraints_;
  if (!searches_.empty()) settings.searches = searches_;
  if (sampler_ || objective_) {
    const std::string before = settings.searches.front();
    const std::size_t colon = before.find(':');
    settings.searches = {sampler_.value_or(before.substr(0, colon)) + ':' +
                         objective_.value_or(before.substr(colon + 1))};
  }
  settings.proposer = proposer;
  if (proposer != nullptr) {
    std::string& search = settings.searches.front();
    search.replace(0, search.find(':'), outside_sampler);
  }
  settings.population = population_.value_or(settings.population);
  settings.folds = folds_.value_or(settings.folds);
  settings.patience = patience_.value_or(settings.patience);
  settings.narrow = settings.narrow || narrow_;
  settings.widen = settings.widen || widen_;
  return settings;
}

StudyPlan SearchFlags::plan(const ExperimentFlags& flags, std::size_t default_trials) const {
  const TradingFlags& trading = flags.trading;
  const bool has_several = objective_ && split_objectives(*objective_).size() > 1;
  SearchSettings settings{.searches = {has_several ? "nsga2:sharpe" : "sobol:sharpe"},
                          .seed = flags.data.seed};
  for (const Param& param : trading.strategy.module->params) {
    if (!trading.fixed.contains(param.name)) settings.space.emplace_back(param.name);
  }
  StudyPlan plan(applied_to(std::move(settings)), trading.strategy);
  for (const Dimension& dimension : plan.space.dimensions()) {
    if (trading.fixed.contains(dimension.name())) {
      throw InputError("{} is both in --set and in --space; keep one", dimension.name());
    }
  }
  if (!trading.params_file.empty() && space_.empty()) {
    throw InputError(
        "--params gives what is not searched, and all is; name what to search with --space, or "
        "start from a study with --seed-from");
  }
  if (std::ranges::count(plan.searches, SamplerKind::grid, &SearchPlan::sampler) == 0) {
    if (plan.distinct_sets() < static_cast<double>(given_trials.value_or(default_trials))) {
      spdlog::warn(
          "the space has fewer sets ({}) than there are trials; --sampler grid would try each once",
          plan.distinct_sets());
    }
    return plan;
  }

  const bool takes_all = !given_trials && is_grid_alone(plan) && plan.distinct_sets() <= most_sets;
  const std::size_t share =
      takes_all ? most_sets : given_trials.value_or(default_trials) / plan.searches.size();
  plan.settings.grid_levels = plan.space.levels_within(share);
  if (const double size = plan.space.grid_size(plan.settings.grid_levels);
      size > static_cast<double>(share)) {
    if (!given_trials)
      throw InputError(
          "the grid has {:.6g} sets; take larger steps, or say how many to try with --trials",
          size);
    spdlog::warn("the grid has {:.6g} sets, and --trials reaches only its first corner", size);
  }
  return plan;
}

std::size_t SearchFlags::trials(const StudyPlan& plan, std::size_t by_default) const {
  if (given_trials || !is_grid_alone(plan)) return given_trials.value_or(by_default);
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
                         : fmt::format("{}={}:{}", dimension.name(), dimension.value_at(0),
                                       dimension.value_at(1)));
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

void check_warmup(const Experiment& experiment, const StudyPlan& plan,
                  const StrategyModule& strategy) {
  const std::vector<double> corner = plan.space.params_at(Point(plan.space.size(), 1));
  experiment.check_warmup(strategy.stepper.warmup(corner.data(), experiment.market().timeframe()));
}

}  // namespace lockstep
