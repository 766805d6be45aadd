#pragma once

#include <algorithm>
#include <functional>
#include <stop_token>

#include "cli/search_flags.hpp"

namespace lockstep {

struct OptimizeFlags : ExperimentFlags {
  SearchFlags search;
  std::filesystem::path study;
  bool resume = false;
  std::optional<std::string> holdout;
  std::filesystem::path seed_from;
  std::filesystem::path out;
  std::filesystem::path report;
  std::vector<std::string> given;

  void declare(Command& command);
  bool gave(std::string_view flag) const { return std::ranges::count(given, flag) > 0; }
};

/// `listen` is called once the candles are loaded, and gives what stops the search.
Printout run_optimize(const OptimizeFlags& options, const std::function<std::stop_token()>& listen,
                      const RemoteEvaluator& remote = {});

}  // namespace lockstep
