// The gap between live and backtest, in plain words.
#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "base/system/sqlite.hpp"

namespace lockstep {

/// Whether the two agree, from a status: a `level` (unknown, agree, explained or disagree) and a
/// `text`.
Json agreement_of(const Json& status);

/// With a `text`. `trade` is the id of a live trade, or b and the id of a match, and the answer has
/// its `match`. Without one it has the `alignment` and the `largest` of the recent differences.
/// Throws an InputError for a trade that is not there, or not yet explained.
Json explanation(Database& journal, const std::string& trade);

/// From an evaluation's `calibration`.
std::string describe_calibration(const Json& calibration);

}  // namespace lockstep
