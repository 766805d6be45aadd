// What the venue's API alone says that the daemons have done, whatever their journals say.
#pragma once

#include "daemon/simulation/audit.hpp"

namespace lockstep::test {

/// One order's fills in one candle at one price, or a stop that rests.
struct Deal {
  Millis candle = 0;
  double quantity = 0;  ///< Negative for a sale.
  double price = 0;
};

struct VenueRecord {
  std::vector<Deal> deals;
  std::vector<Deal> stops;
  std::vector<std::string> client_ids;  ///< The ids of the orders that have traded or are open.
  Decimal without_stop;  ///< Coins that no order rests on, or that an open order may yet buy.
  /// The operator's coins sold or pledged, and positions opened twice.
  std::vector<std::string> faults;
};

/// `shared` is given where two daemons ran: each may then open a position, and sell those coins.
VenueRecord record_of(const AskVenue& ask, const std::string& pair, bool on_margin,
                      const std::optional<Decimal>& shared = std::nullopt);

/// Returns an empty text when both lists have the same candles and prices, and quantities that
/// differ by no more than a change of fee or the loss of some dust can explain.
std::string compare_deals(const std::vector<Deal>& made, const std::vector<Deal>& expected,
                          double lot);

}  // namespace lockstep::test
