#pragma once

#include <memory>

#include "exchange/venues.hpp"

namespace lockstep::binance {

void use_host(VenueConfig& config, std::string_view name);
void check_settings(const VenueConfig& config);

/// The market-data adapter for Binance Spot. It needs no key.
std::shared_ptr<Venue> make_spot(const VenueConfig& config);

}  // namespace lockstep::binance
