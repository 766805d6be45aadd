#pragma once

#include <optional>
#include <vector>

#include "daemon/engine/orders/converger.hpp"

namespace lockstep::engine {

/// Where exits can only reduce a position, one too many does no harm. So there the daemon does not
/// wait long for a stop that should have fired, or for leave to repeat an exit that was refused.
class OverdueExits {
 public:
  OverdueExits(const BrokerCapabilities& broker, const Markets& markets, Refusals& refusals,
               Stops& stops, Converger& converger)
      : broker_(broker),
        markets_(markets),
        refusals_(refusals),
        stops_(stops),
        converger_(converger),
        pairs_(markets.count()) {}

  void on_clock(Millis now);

 private:
  /// Times how long a condition has held without a break.
  class Timer {
   public:
    /// Returns true once it has held for `limit`, and then starts again.
    bool expires(bool holds, Millis now, Millis limit);

   private:
    std::optional<Millis> since_;
  };

  struct PairTimers {
    Timer beyond_stop;
    Timer exit_refused;
  };

  const BrokerCapabilities& broker_;
  const Markets& markets_;
  Refusals& refusals_;
  Stops& stops_;
  Converger& converger_;

  std::vector<PairTimers> pairs_;
};

}  // namespace lockstep::engine
