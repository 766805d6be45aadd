// The venues that Lockstep knows, by name. This is all that the daemon sees of them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "exchange/transport/address.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

class Venue;

struct VenueConfig {
  std::string name;
  Url rest;
  Url stream;
  std::filesystem::path ca_file;  ///< Empty for the system's authorities.
  std::vector<std::string> pairs;
  Millis timeframe = 0;

  /// With the venue's public data hosts. Throws an InputError for an unknown name.
  static VenueConfig named(std::string_view name);
};

inline constexpr std::string_view default_venue = "binance";

/// Throws an InputError for settings that the venue is known not to serve. Connects to nothing.
void check_venue(const VenueConfig& config);

std::shared_ptr<Venue> make_venue(const VenueConfig& config);

}  // namespace lockstep
