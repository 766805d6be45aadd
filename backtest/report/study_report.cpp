#include "backtest/report/study_report.hpp"

#include <cmath>

#include "backtest/report/html/plots.hpp"
#include "backtest/report/output.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

Json searches_json(Study& study, const StudyPlan& plan, const Survey& survey,
                   const Assessment& assessment) {
  constexpr std::size_t largest_front = 200;
  const Json checkpoint = study.note("checkpoint");
  Json list = Json::array();
  for (std::size_t number = 0; number < plan.searches.size(); ++number) {
    const SearchSurvey& search = survey.searches[number];
    const auto& unseen = assessment.searches[number];
    Json front = Json::array();
    const std::size_t shown = std::min(search.front.size(), largest_front);
    for (std::size_t place = 0; place < shown; ++place) {
      front.push_back(
          trial_json(study, search.front[spread_index(place, shown, search.front.size())]));
    }
    list.push_back(
        {{"name", plan.searches[number].name},
         {"trials", search.trials},
         {"restarts", checkpoint.at("searches").at(number).at("restarts")},
         {"best", search.leader.exists() ? trial_json(study, search.leader.trial) : Json()},
         {"holdout", unseen ? Json{{"metrics", metrics_json(unseen->metrics)},
                                   {"percentile", unseen->percentile}}
                            : Json()},
         {"front_size", search.front.size()},
         {"front", front}});
  }
  return list;
}

Json luck_json(const Assessment& assessment) {
  const Significance& deflation = assessment.edge.plain;
  const Neighbours& neighbours = assessment.neighbours;
  const auto& overfitting = assessment.overfitting;
  return {{"deflated_sharpe", deflation.confidence},
          {"luck_sharpe", deflation.bar},
          {"needed_sharpe", deflation.needed},
          {"luck_errors", deflation.bar_in_errors},
          {"trials", static_cast<std::size_t>(assessment.trials)},
          {"independent_trials", assessment.independent},
          {"correlation", assessment.correlation},
          {"days_needed", std::ceil(deflation.days_needed)},
          {"overfitting_probability", overfitting ? overfitting->probability : undefined},
          {"loss_probability", overfitting ? overfitting->loss_probability : undefined},
          {"sample", assessment.sample_size},
          {"neighbours",
           {{"sets", neighbours.sets},
            {"median_sharpe", neighbours.median_sharpe},
            {"worst_sharpe", neighbours.worst_sharpe},
            {"profitable", neighbours.profitable}}}};
}

Chapter winner_chapter(const Json& result, double cash) {
  const Json& best = result.at("best");
  Chapter chapter{fmt::format("Winner: {}", describe_params(best.at("params")))};
  const auto objective = best.at("objectives").begin();
  chapter.paragraphs.push_back(fmt::format("Trial {}, with {} {:.6g}.",
                                           best.at("trial").get<std::size_t>(), objective.key(),
                                           objective->get<double>()));
  chapter.table = {headline_names({"period"}),
                   headline_cells({"searched"}, best.at("metrics"), cash)};
  if (const Json& holdout = result.at("holdout"); !holdout.is_null()) {
    chapter.table.push_back(headline_cells({"hold-out"}, holdout.at("metrics"), cash));
  }
  return chapter;
}

Chapter searches_chapter(const Json& result, double cash) {
  Chapter chapter{"Searches"};
  const bool has_holdout = !result.at("holdout").is_null();
  chapter.paragraphs.emplace_back(
      has_holdout ? "Their objectives differ, so each one's best is judged by its Sharpe ratio on "
                    "the hold-out, and by the share of other sets that it beats there."
                  : "Without --holdout there is nothing unseen to compare them on.");
  chapter.table = {{"search", "trials", "restarts", "best trial", "sharpe", "hold-out sharpe",
                    "hold-out return", "beats"}};
  for (const Json& search : result.at("searches")) {
    const auto cell = [&](const char* path, Unit unit) {
      const Json::json_pointer pointer(path);
      return describe_figure(search.contains(pointer) ? figure_in(search.at(pointer)) : undefined,
                             unit, cash);
    };
    chapter.table.push_back({search.at("name"), cell("/trials", Unit::count),
                             cell("/restarts", Unit::count), cell("/best/trial", Unit::count),
                             cell("/best/metrics/sharpe", Unit::ratio),
                             cell("/holdout/metrics/sharpe", Unit::ratio),
                             cell("/holdout/metrics/total_return", Unit::fraction),
                             cell("/holdout/percentile", Unit::fraction)});
  }
  return chapter;
}

Chapter front_chapter(const Json& search, double cash) {
  const Json& front = search.at("front");
  const std::size_t shown = std::min<std::size_t>(front.size(), 10);
  Json some = Json::array();
  for (std::size_t place = 0; place < shown; ++place) {
    some.push_back(front.at(spread_index(place, shown, front.size())));
  }
  return {.title = fmt::format("Trade-offs of {}", search.at("name").get<std::string>()),
          .paragraphs = {fmt::format("{} of the {} trials that no other beats on every objective.",
                                     shown, search.at("front_size").get<std::size_t>())},
          .table = trial_table(some, cash)};
}

}  // namespace

Json trial_json(const Study& study, const Trial& trial) {
  Json objectives = Json::object();
  for (std::size_t index = 0; index < trial.scores.size(); ++index) {
    const Objective& objective = study.objectives()[index];
    objectives[objective.name()] =
        figure_json(objective.value_of(trial.scores[index]), Unit::ratio);
  }
  return {{"trial", trial.number},
          {"search", study.searches()[trial.search]},
          {"params", params_json(study.params(), trial.params)},
          {"objectives", objectives},
          {"metrics", metrics_json(trial.metrics)},
          {"failure", text_or_null(trial.failure)}};
}

TextRows trial_table(const Json& trials, double cash) {
  const bool any_failed =
      std::ranges::any_of(trials, [](const Json& trial) { return !trial.at("failure").is_null(); });
  const std::vector<std::string> shown_anyway = headline_names({});
  TextRows rows(1);
  for (const Json& trial : trials) {
    std::vector<std::string> names{"trial"};
    std::vector<std::string> cells{to_text(trial.at("trial"))};
    for (const auto& [name, value] : trial.at("params").get_ref<const Json::object_t&>()) {
      names.push_back(name);
      cells.push_back(text_of_value(value));
    }
    for (const auto& [name, value] : trial.at("objectives").get_ref<const Json::object_t&>()) {
      if (name == "return" || std::ranges::count(shown_anyway, name) > 0) continue;
      names.push_back(name);
      cells.push_back(value.is_null() ? "-" : fmt::format("{:.4g}", value.get<double>()));
    }
    rows.front() = headline_names(names);
    rows.push_back(headline_cells(cells, trial.at("metrics"), cash));
    if (!any_failed) continue;
    rows.front().emplace_back("failure");
    rows.back().push_back(trial.at("failure").is_null() ? "" : trial.at("failure"));
  }
  return rows;
}

Json study_json(Study& study, const StudyPlan& plan, const Survey& survey,
                const Assessment& assessment) {
  std::size_t failed = 0;
  for (const auto& [reason, count] : survey.failures) failed += count;
  return {{"trials", survey.trials},
          {"failed", failed},
          {"failures", survey.failures},
          {"objective", plan.objectives.front().name()},
          {"best", trial_json(study, survey.leader.trial)},
          {"holdout",
           assessment.held_out ? Json{{"metrics", metrics_json(*assessment.held_out)}} : Json()},
          {"searches", searches_json(study, plan, survey, assessment)},
          {"luck", luck_json(assessment)},
          {"verdict", assessment.verdict.json()},
          {"digest", survey.digest}};
}

std::vector<Chapter> study_chapters(const Json& result, double cash) {
  std::vector<Chapter> chapters{winner_chapter(result, cash)};
  for (const auto& [reason, count] : result.at("failures").get_ref<const Json::object_t&>()) {
    chapters.front().paragraphs.push_back(fmt::format("Failed because {}: {} of {} trials.", reason,
                                                      to_text(count),
                                                      to_text(result.at("trials"))));
  }
  if (result.at("searches").size() > 1) chapters.push_back(searches_chapter(result, cash));
  for (const Json& search : result.at("searches")) {
    if (!search.at("front").empty()) chapters.push_back(front_chapter(search, cash));
  }
  return chapters;
}

Chapter heat_map_chapter(const StudyPlan& plan, const Survey& survey) {
  Chapter chapter{
      "Parameters",
      {fmt::format(
          "The best {} in each cell, whatever the other parameters are. The ring is the winner: "
          "trust one in a broad light area, and not a lone spot.",
          plan.objectives.front().name())}};
  for (const HeatMap& map : survey.heat_maps) {
    chapter.charts.push_back(heat_map_svg(map, plan.space, plan.objectives.front(),
                                          plan.space.point_of(survey.leader.trial.params)));
  }
  return chapter;
}

Chapter scatter_chapter(const Assessment& assessment) {
  Chapter chapter{"In sample against out of sample"};
  if (assessment.sharpes_in.empty()) {
    chapter.paragraphs.emplace_back("There are too few days or trials for this.");
    return chapter;
  }
  const bool has_holdout = assessment.held_out.has_value();
  chapter.paragraphs.push_back(fmt::format(
      "Each dot is one of {} parameter sets. Where the dots rise to the right, what did better "
      "went on doing better.{}",
      assessment.sharpes_in.size(),
      has_holdout ? "" : " There is no hold-out, so the halves of the searched period stand in."));
  chapter.charts.push_back(
      scatter_svg(assessment.sharpes_in, assessment.sharpes_out,
                  has_holdout ? "Sharpe ratio, searched" : "Sharpe ratio, first half",
                  has_holdout ? "Sharpe ratio, hold-out" : "Sharpe ratio, second half"));
  return chapter;
}

}  // namespace lockstep
