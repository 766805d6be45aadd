// A study's result as JSON, and the chapters that tell of it.
#pragma once

#include "backtest/report/html/document.hpp"
#include "backtest/validation/assessment.hpp"

namespace lockstep {

/// Its `trial`, `search`, `params`, `objectives`, `metrics` and `failure`.
Json trial_json(const Study& study, const Trial& trial);
/// A row for each of those.
TextRows trial_table(const Json& trials, double cash);

Json study_json(Study& study, const StudyPlan& plan, const Survey& survey,
                const Assessment& assessment);
/// From that JSON alone, with no verdict.
std::vector<Chapter> study_chapters(const Json& result, double cash);

Chapter heat_map_chapter(const StudyPlan& plan, const Survey& survey);
Chapter scatter_chapter(const Assessment& assessment);

}  // namespace lockstep
