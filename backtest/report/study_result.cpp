#include "backtest/report/study_result.hpp"

#include <ostream>

#include "backtest/param_file.hpp"
#include "backtest/report/luck_report.hpp"
#include "backtest/report/output.hpp"
#include "backtest/report/study_report.hpp"
#include "base/system/output_file.hpp"

namespace lockstep {

std::optional<StudyResult> StudyResult::stored_in(Study& study) {
  const Json stored = study.note("result");
  if (stored.is_null()) return std::nullopt;
  StudyResult result{stored.at("json")};
  for (const Json& fact : stored.at("facts")) result.facts.push_back({fact.at(0), fact.at(1)});
  return result;
}

void StudyResult::store_in(Study& study) const {
  Json lines = Json::array();
  for (const Fact& fact : facts) lines.push_back(Json::array({fact.label, fact.text}));
  study.set_note("result", {{"json", json}, {"facts", lines}});
}

Document StudyResult::document() const {
  // Going through text turns undefined figures into nulls, as they are in a stored result.
  const Json plain = parse_json(to_text(json));
  Document made{"A study of " + plain.at("strategy").get<std::string>(), facts,
                study_chapters(plain, plain.at("terms").at("cash"))};
  // A result that an earlier version stored may lack the warnings and the benchmark.
  made.warnings = plain.value("warnings", made.warnings);
  if (plain.contains("benchmark"))
    made.chapters.push_back(benchmark_chapter(plain.at("benchmark"), "winner"));
  made.chapters.push_back(verdict_chapter(plain.at("verdict"), "The winner"));
  return made;
}

Json trial_as_param_file(Study& study, const Trial& trial) {
  Json json = param_file_json(study.strategy_name(), params_json(study.params(), trial.params));
  json.update({{"trial", trial.number},
               {"searched", study.note("experiment").at("searched")},
               {"metrics", metrics_json(trial.metrics)}});
  return json;
}

void write_params(const std::filesystem::path& file, Study& study, const Trial& trial) {
  write_output(file, [&](std::ostream& out) {
    out << to_text(trial_as_param_file(study, trial), 2) << '\n';
  });
}

}  // namespace lockstep
