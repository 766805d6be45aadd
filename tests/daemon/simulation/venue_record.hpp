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
  std::vector<std::string> client_ids;  ///< Of the orders that have traded or are open.
  /// The operator's coins sold or pledged, and positions opened twice.
  std::vector<std::string> faults;
};

/// `least_value` is the venue's minimum for an order, and 0 where positions may be opened twice.
VenueRecord record_of(const AskVenue& ask, const std::string& pair, bool on_margin,
                      double least_value);

/// Empty when they have the same candles and prices, and quantities that differ by no more than a
/// change of fee or the loss of some dust can explain.
std::string compare_deals(const std::vector<Deal>& deals, const std::vector<Deal>& unbroken,
                          double lot);

}  // namespace lockstep::test
