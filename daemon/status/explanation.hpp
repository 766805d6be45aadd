// Puts the gap between live trading and the backtest into plain words.
#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "daemon/evaluation/summary.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(AgreementLevel, unknown, agree, explained, disagree);

/// Whether live trading and the backtest agree, and a sentence that says so.
struct Agreement {
  AgreementLevel level = AgreementLevel::unknown;
  std::string text;
};

/// `cash` is the account's capital, against which small amounts count as rounding.
Agreement agreement_of(const EvaluationSummary& evaluation, double cash);

/// The answer of `lockstep explain`, which always has a `text`. `trade` is the id of a live trade,
/// or b and the id of a match, and the answer then has that `match`. With no trade it has the
/// `alignment` and the `largest` of the recent differences. Throws an InputError for a trade that
/// is not there, or not yet explained.
Json explanation(JournalReader& journal, const std::string& trade);

/// Makes a table of an evaluation's `calibration`.
std::string describe_calibration(const Json& calibration);

}  // namespace lockstep
