#pragma once

#include "backtest/report/html/document.hpp"
#include "backtest/search/study/study.hpp"
#include "base/json.hpp"

namespace lockstep {

/// What `optimize` printed, as its study keeps it.
struct StudyResult {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
  Json json;
  std::vector<Fact> facts;

  /// None if there have been trials since.
  static std::optional<StudyResult> stored_in(Study& study);
  void store_in(Study& study) const;
  /// The benchmark and the verdict come last.
  Document document() const;
};

/// All of them, as `study export` does.
void write_trials_csv(std::ostream& out, const std::filesystem::path& study);

/// An empty path stands for no output.
void write_params(const std::filesystem::path& file, Study& study, const Trial& trial);

}  // namespace lockstep
