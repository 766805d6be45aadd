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
  std::vector<double> stops;  ///< [pair]. If empty, the stops of the journalled plans are expected.
  bool has_gaps = false;      ///< The journal may lack orders that ended with no fill.
  bool starts_late = false;   ///< The journal may lack the trades that had closed before it began.
};

Decimal amount(const Json& object, const char* key);
/// All of a pair's allOrders or myTrades.
std::vector<Json> rows_of(const AskVenue& ask, std::string_view route, const std::string& pair);
bool is_open(const Json& order);
/// What a row of myTrades has added to the coins.
Decimal coins_of(const Json& trade, std::string_view asset);

/// What is wrong, in words: orders lost or doubled, books that differ in any decimal, and sellable
/// positions with no stop at the venue.
std::vector<std::string> audit(JournalReader& journal, const AskVenue& ask, const Known& known);

/// A journal with no gaps has each order before the venue does.
void check_adoptions(JournalReader& journal, const Known& known, std::vector<std::string>& faults);

/// The rows of these tables, as text.
std::string dump(JournalReader& journal, const std::vector<std::string>& tables);

}  // namespace lockstep::test
