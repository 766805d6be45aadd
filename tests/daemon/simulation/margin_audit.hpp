#pragma once

#include "daemon/simulation/audit.hpp"

namespace lockstep::test {

/// As audit(), for an account at OANDA. `ask` is given what follows the account's path.
std::vector<std::string> audit_margin(JournalReader& journal, const AskVenue& ask,
                                      const Known& known);

/// All of that account's transactions.
std::vector<Json> transactions_of(const AskVenue& ask);

}  // namespace lockstep::test
