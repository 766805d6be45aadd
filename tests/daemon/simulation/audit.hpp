// Holds a journal against what the venue's own API shows.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep::test {

/// Makes a signed GET, such as "allOrders?symbol=AB".
using AskVenue = std::function<Json(const std::string&)>;

struct Known {
  std::map<std::string, Decimal> own;  ///< What the account held beside the daemon's cash.
  std::vector<double> stops;           ///< [pair]. Without them, those of the journalled plans.
};

/// What is wrong, in words: orders lost or doubled, books that differ in any decimal, and sellable
/// positions with no stop at the venue.
std::vector<std::string> audit(JournalReader& journal, const AskVenue& ask, const Known& known);

/// The rows of these tables, as text.
std::string dump(JournalReader& journal, const std::vector<std::string>& tables);

}  // namespace lockstep::test
