#pragma once

#include <memory>

#include "exchange/transport/async.hpp"
#include "kernels/model/market.hpp"
#include "simulator/options.hpp"

namespace lockstep {

namespace sim {
class VenueServer;
}

/// `lockstep exchange`: replays candles as a venue would send them,
/// and trades for one account if it is given one.
class Simulator {
 public:
  Simulator(const Executor& executor, Market market, Millis timeframe,
            const SimulatorOptions& options);
  ~Simulator();
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  /// VenueConfig::at() makes a daemon's settings from this.
  const VenueEndpoint& endpoint() const;

 private:
  std::unique_ptr<sim::VenueServer> server_;
};

}  // namespace lockstep
