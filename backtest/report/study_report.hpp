// A study's result as JSON, and as the chapters of its report.
#pragma once

#include "backtest/report/html/document.hpp"
#include "backtest/validation/assessment.hpp"

namespace lockstep {

/// Returns the keys `trial`, `search`, `params`, `objectives`, `metrics` and `failure`.
Json trial_json(const Study& study, const Trial& trial);
/// Makes a row for each element of `trials`, an array of trial_json().
TextRows trial_table(const Json& trials, double cash);

Json study_json(Study& study, const StudyPlan& plan, const Survey& survey,
                const Assessment& assessment);
/// Makes the chapters that need only study_json()'s `result`. The verdict is not among them.
std::vector<Chapter> study_chapters(const Json& result, double cash);

Chapter heat_map_chapter(const StudyPlan& plan, const Survey& survey);
Chapter scatter_chapter(const Assessment& assessment);

}  // namespace lockstep
