#pragma once

#include <functional>

#include "exchange/core/venue.hpp"

namespace lockstep {

/// Reads a venue's rules again and again, since it announces neither halts nor new filters.
class RulesWatch {
 public:
  using Listener = std::function<void(const VenueRules&)>;

  RulesWatch(Venue& venue, Listener listener) : venue_(venue), listener_(std::move(listener)) {}

  /// Never returns. `rules` have just been read.
  Task<> run(VenueRules rules);
  /// Call this when something has happened that a change of the rules would explain.
  void look_soon() { suspicious_ = true; }

 private:
  Venue& venue_;
  Listener listener_;
  bool suspicious_ = false;
};

}  // namespace lockstep
