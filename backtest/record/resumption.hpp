// What a study must have in common with the command that continues it, or that it seeds.
#pragma once

#include "backtest/api/requests.hpp"
#include "backtest/search/study/study.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

/// Returns the request that made a study. Its files are sought where they were, and then beside it.
ExperimentRequest recorded_request(const Json& manifest, const std::filesystem::path& study_file);

/// The study's file, and every place at which it would look for its candles and its strategy.
std::vector<std::filesystem::path> files_of_study(Study& study, const std::filesystem::path& file);

/// Throws an InputError that names each difference between two manifests, or two sets of settings.
void refuse_differences(const Json& stored, const Json& now);

/// Throws an InputError if `account` differs from the one in the `stored` manifest.
void refuse_other_account(const Json& stored, const AccountSettings& account);

/// Has a search start from the best of an earlier study, whose trials then count as its own.
/// `unseen_from` is the start of its hold-out, if it has one.
void seed_from(const std::filesystem::path& earlier, const StrategyChoice& strategy,
               std::optional<Millis> unseen_from, SearchSettings& settings);

}  // namespace lockstep
