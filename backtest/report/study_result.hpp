// What is kept of a finished study: its result, and its winner's parameter file.
#pragma once

#include <filesystem>
#include <optional>

#include "backtest/report/html/document.hpp"
#include "backtest/search/study/study.hpp"
#include "base/json.hpp"

namespace lockstep {

/// The result of a search, as its study stores it so that it can be shown again.
struct StudyResult {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
  Json json;
  std::vector<Fact> facts;

  /// Returns nothing if the study has no result, or has had more trials since.
  static std::optional<StudyResult> stored_in(Study& study);
  void store_in(Study& study) const;
  /// The benchmark and the verdict are the last two chapters.
  Document document() const;
};

Json trial_as_param_file(Study& study, const Trial& trial);
/// Does nothing for an empty path.
void write_params(const std::filesystem::path& file, Study& study, const Trial& trial);

}  // namespace lockstep
